@tool
extends RefCounted
## The hitboxes of one window, for the part of a fighter's last tick in which they were open.

@warning_ignore_start("integer_division")

const RigPlacement := preload("placement.gd")
const RigPlayable := preload("playable.gd")
const RigShape := preload("shape.gd")
const RigSwing := preload("swing.gd")
const RigUnits := preload("units.gd")

var playable: RigPlayable
var hitboxes: Array[RigShape]
## One opening of one window: the state, its serial, the lap, the window's start and its ticks.
var key: Array
## 0 is the tick before, and 1 is now.
var first: float
var last: float


## `earlier` is the tick before, if the fighter came from there in the ordinary way.
static func open_on(now: RigPlacement, earlier: RigPlacement) -> Array[RigSwing]:
	var swings: Array[RigSwing] = []
	for layer in now.stacks.size():
		var stack := now.stacks[layer]
		var then := earlier.stacks[layer] if earlier else null
		var goes_on := then != null and then.serial == stack.serial
		# At speed, a move can cross its last ticks and end within one step.
		if then and then.playable and not goes_on and not then.playable.loops:
			var end := then.time + earlier.elapsed + now.step
			if end >= then.playable.length:
				_add(swings, then.playable, then.serial, end, now.step, true)
		if stack.playable and stack.playable.windows:
			var is_swept := goes_on or (earlier != null and now.step > 0)
			_add(swings, stack.playable, stack.serial, stack.time + now.elapsed, now.step, is_swept)
	return swings


static func _add(
	swings: Array[RigSwing], state: RigPlayable, serial: int, time: int, step: int, is_swept: bool
) -> void:
	var since := time - step if is_swept else time
	var first_lap := maxi(since, 0) / state.length if state.loops else 0
	var last_lap := time / state.length if state.loops else 0
	for lap in range(first_lap, last_lap + 1):
		for window: Array[RigShape] in state.windows:
			var opens := lap * state.length + window[0].start * RigUnits.SUBTICKS
			var last_open := opens + (window[0].ticks - 1) * RigUnits.SUBTICKS
			var is_open := opens <= time and time < last_open + RigUnits.SUBTICKS
			var has_closed := since < last_open and last_open <= time
			if not (is_open or has_closed):
				continue
			var swing := RigSwing.new()
			swing.playable = state
			swing.hitboxes = window
			swing.key = [state.name, serial, lap, window[0].start, window[0].ticks]
			if time > since:
				swing.first = float(maxi(opens, since) - since) / step
				swing.last = float((time if is_open else last_open) - since) / step
			else:  # frozen, only the body moves
				swing.first = float(not is_swept)
				swing.last = 1.0
			swings.append(swing)
