@tool
extends RefCounted
## Finds a fighter's swings. A swing is the hitboxes of one window, for the part of the last tick
## in which they were open. As a note is, it is a plain Array, with these places.

@warning_ignore_start("integer_division")

enum {
	PLAYABLE,
	HITBOXES,
	## One opening of one window: the state, its serial, the lap, the window's start and its ticks.
	KEY,
	## Where it begins: 0 is the tick before, and 1 is now.
	FIRST,
	LAST,
}

const RigPlacement := preload("placement.gd")
const RigPlayable := preload("playable.gd")
const RigShape := preload("shape.gd")
const RigUnits := preload("units.gd")


## `earlier` is the tick before, if the fighter came from there in the ordinary way.
static func open_on(now: RigPlacement, earlier: RigPlacement) -> Array:
	var swings := []
	var step := now.step
	var stacks := now.stacks
	for layer in stacks.size():
		var stack := stacks[layer]
		var then := earlier.stacks[layer] if earlier else null
		var goes_on := then != null and then.serial == stack.serial
		# At speed, a move can cross its last ticks and end within one step.
		if then and not goes_on and then.playable and not then.playable.loops:
			var end := then.time + earlier.elapsed + step
			if end >= then.playable.length:
				_add(swings, then.playable, then.serial, end, step, true)
		if stack.playable:
			var is_swept := goes_on or (earlier != null and step > 0)
			_add(swings, stack.playable, stack.serial, stack.time + now.elapsed, step, is_swept)
	return swings


static func _add(
	swings: Array, state: RigPlayable, serial: int, time: int, step: int, is_swept: bool
) -> void:
	var since := time - step if is_swept else time
	var lap_length := state.length if state.loops else RigUnits.NEVER
	for lap in range(maxi(since, 0) / lap_length, time / lap_length + 1):
		for window: Array[RigShape] in state.windows:
			var start := window[0].start
			var ticks := window[0].ticks
			var opens := lap * lap_length + start * RigUnits.SUBTICKS
			var last_open := opens + (ticks - 1) * RigUnits.SUBTICKS
			var is_open := opens <= time and time < last_open + RigUnits.SUBTICKS
			var has_closed := since < last_open and last_open <= time
			if not (is_open or has_closed):
				continue
			var first := float(not is_swept)  # frozen, only the body moves
			var last := 1.0
			if time > since:
				first = float(maxi(opens, since) - since) / step
				last = float((time if is_open else last_open) - since) / step
			swings.append([state, window, [state.name, serial, lap, start, ticks], first, last])
