@tool
class_name RigtoolPlayhead
extends "moment.gd"
## What a character is playing. The Python and C# readers follow the same rules.
##
## Call [method advance] once a tick, then [method play] if a new state starts on that tick.
## [codeblock]
## var playhead := hero.playhead()
## playhead.advance()
## if playhead.can_play("roll"):
##     playhead.play("roll")
## var twin := hero.playhead(playhead.to_bytes())
## [/codeblock]

@warning_ignore_start("integer_division")

const RigCharacter := preload("baked_character.gd")
const RigEvent := preload("event.gd")
const RigMoment := preload("moment.gd")
const RigPacker := preload("packer.gd")
const RigRootDelta := preload("root_delta.gd")

## The base layer's state.
var state: String:
	get:
		return stacks[RigUnits.BASE].playable.name
## The whole ticks since [member state] started.
var tick: int:
	get:
		return (stacks[RigUnits.BASE].time + elapsed) / RigUnits.SUBTICKS
## From 0 to 16, for all the layers and their fades.
var speed: float:
	get:
		return float(speed_steps) / RigUnits.SUBTICKS
	set(value):
		speed_steps = RigUnits.to_steps(value, RigUnits.SUBTICKS, 0, RigUnits.MOST_SPEED)
## Bends the spine: up if positive, and by a right angle at most.
var aim_pitch_rad: float:
	get:
		return aim_steps / RigUnits.AIM_STEPS_PER_RAD
	set(value):
		var most := RigUnits.MOST_AIM_STEPS
		aim_steps = RigUnits.to_steps(value, RigUnits.AIM_STEPS_PER_RAD, -most, most)
## The position in the current blend space; in 1D, x alone counts.
var blend: Vector2:
	get:
		return blend_steps / rules.blend_steps_per_unit
	set(at):
		blend_steps = RigUnits.blend_steps(at.x, at.y, rules.blend_steps_per_unit)
## Whether a [method freeze] is still running.
var is_frozen: bool:
	get:
		return frozen > 0
## Those of the manifest's transitions, by name. An expression is named by its text.
var conditions := {}
## Those that the last [method advance] or [method play] crossed. Read them after each call.
var events: Array[RigEvent] = []

var _packer: RigPacker
# No hitbox is open before `elapsed` reaches this, nor from this on.
var _hits_from := 0
var _hits_until := 0
# Until `elapsed` reaches this, a tick has nothing to do but count.
var _calm := 0
# Nor, until it has reached this, does a tick have a fade to settle.
var _unsettled := 0
var _has_fresh_state := false
var _has_guards := false
# The base's moves in the last advance, from which the root delta is worked out if it is asked for:
# a stack, how long after its time the move ended, and the move's length.
var _moves: Array[Array] = []
var _moved_stack: RigStack
var _moved_blend := Vector2i.ZERO


## It starts on tick 0 of the first state.
func _init(character: RigCharacter) -> void:
	rules = character.rules
	_packer = character.packer
	for _layer in rules.layer_names:
		stacks.append(RigStack.new())
	stacks[RigUnits.BASE].playable = rules.states[rules.first_state]
	stacks[RigUnits.BASE].is_fresh = true
	for name in rules.condition_bits:
		conditions[name] = false
	_look_ahead()


## 128 at most. [method RigtoolCharacter.playhead] opens them, in any of the three languages.
func to_bytes() -> PackedByteArray:
	return _packer.pack(self, set_conditions())


## Goes back to what [method to_bytes] gave. Bad bytes are an error, and change nothing.
func restore(saved: PackedByteArray) -> bool:
	var read := RigMoment.new()
	var set_bits := _packer.unpack(saved, read)
	if set_bits < 0:
		return false
	stacks = read.stacks
	elapsed = 0
	speed_steps = read.speed_steps
	step = read.step
	frozen = read.frozen
	aim_steps = read.aim_steps
	blend_steps = read.blend_steps
	for name in rules.condition_bits:
		conditions[name] = set_bits & rules.condition_bits[name] != 0
	_forget_last_tick()
	_look_ahead()
	return true


## A layer's state: "" if it is empty, or fading out. The base layer is named "".
func state_on(layer: String) -> String:
	var index := rules.layer_index(layer)
	return stacks[index].playable.name if index >= 0 and stacks[index].playable else ""


## The whole ticks since a layer's state started.
func tick_on(layer: String) -> int:
	var index := rules.layer_index(layer)
	if index < 0 or stacks[index].is_idle():
		return 0
	return (stacks[index].time + elapsed) / RigUnits.SUBTICKS


## The travel and turn of the last [method advance]. Nothing after a seek or a restore.
func root_delta() -> RigRootDelta:
	if _moved_stack:
		_note_calm_move()
	var whole := RigRootDelta.new()
	for move in _moves:
		var part: RigRootDelta = move[0].root_delta(move[1], move[2], _moved_blend)
		whole.extend(part.travel, part.turn_rad)
	return whole


## The tracks that show now, or [param back] subticks ago within the last tick, each as
## [code]{track, time, weight, layer}[/code]. [method RigtoolCharacter.points] poses them.
func recipe(back := 0, at := blend) -> Array[Dictionary]:
	var packed := packed_recipe(back, RigUnits.blend_steps(at.x, at.y, rules.blend_steps_per_unit))
	var names := rules.tracks.keys()
	var slots: Array[Dictionary] = []
	for slot in range(0, packed.size(), SLOT_SIZE):
		var track: String = names[int(packed[slot])]
		var time := int(packed[slot + 1])
		slots.append(
			{track = track, time = time, weight = packed[slot + 2], layer = int(packed[slot + 3])}
		)
	return slots


## Whether the manifest's [code]from[/code], [code]combo[/code], [code]cancel[/code] and transitions
## lead there now. [method play] itself never refuses.
func can_play(name: String) -> bool:
	var wanted := rules.playable(name)
	var is_led_to := false
	for stack in stacks:
		var current := stack.playable
		if current == null or wanted == null:
			continue
		var is_own_layer := current.layer == wanted.layer
		var allows := current.allows(name, stack.time + elapsed)
		# A move holds its own layer, and keeps other moves off all of them.
		if current.is_move and (is_own_layer or wanted.is_move) and not allows:
			return false
		if is_own_layer or current.layer == RigUnits.BASE or current.is_move:
			is_led_to = is_led_to or allows
	return is_led_to


## Starts a state on its own layer, on this tick, fading in over whatever shows there.
## An unknown name is an error, and changes nothing.
func play(name: String) -> bool:
	var playable := rules.playable(name)
	if playable:
		events = []
		_own_stacks()
		_start(playable.layer, playable, _first_step())
		_look_ahead()
	return playable != null


## Fades a layer out.
func stop(layer: String) -> void:
	var index := rules.layer_index(layer)
	if index == RigUnits.BASE:
		push_error("The base layer can't be stopped: play another state.")
	elif index > 0 and stacks[index].playable:
		_own_stacks()
		_start(index, null, _first_step())
		_look_ahead()


## Puts a state's layer on that tick, with no fade, event, root motion or sweep.
func seek(name: String, to_tick: float) -> bool:
	var playable := rules.playable(name)
	if playable == null:
		return false
	_own_stacks()
	var old := stacks[playable.layer]
	var stack := RigStack.new()
	stack.playable = playable
	stack.time = RigUnits.to_steps(to_tick, RigUnits.SUBTICKS, 0, RigUnits.MOST_TIME - 1)
	stack.serial = old.serial if old.playable == playable else (old.serial + 1) % RigUnits.SERIALS
	stack.is_fresh = stack.time == 0
	stacks[playable.layer] = stack
	step = 0
	_make_room()
	_forget_last_tick()
	_look_ahead()
	return true


## Hitstop: stands still for that many ticks, or for longer if already frozen for longer.
func freeze(ticks: float) -> void:
	frozen = maxi(frozen, RigUnits.to_steps(ticks, RigUnits.SUBTICKS, 0, RigUnits.MOST_SPAN))


## Goes on by one tick. [param time_scale] is the whole game's, so it slows a freeze too.
func advance(time_scale := 1.0) -> void:
	if time_scale == 1.0 and frozen == 0:
		step = speed_steps
	else:
		var passed := RigUnits.to_steps(time_scale, RigUnits.SUBTICKS, 0, RigUnits.MOST_SPEED)
		var waited := mini(frozen, passed)
		frozen -= waited
		step = (passed - waited) * speed_steps / RigUnits.SUBTICKS
	var set_bits := set_conditions() if conditions else 0
	if _moves or events:
		_forget_last_tick()
	_moved_blend = blend_steps
	_moved_stack = null
	if elapsed >= _unsettled or (step == 0 and _has_fresh_state):
		_settle()
		_look_ahead()
	if elapsed + step < _calm and not (set_bits and _has_guards):
		elapsed += step
		_moved_stack = stacks[RigUnits.BASE]
	elif step:
		_settle()
		_run_layers(set_bits)
		_look_ahead()


## What a [RigtoolArena] keeps of its fighter on this tick. [code]note.gd[/code] names the places.
func note(hero: RigCharacter, feet: Vector3, yaw_rad: float, team: Variant) -> Array:
	return [
		hero,
		feet,
		yaw_rad,
		team,
		hero.girth_m(lone.tracks[0].index) if is_on_a_key() else hero.reach_m,
		elapsed - step < _hits_until,
		elapsed - step < _hits_until and elapsed >= _hits_from,
		stacks,
		elapsed,
		speed_steps,
		step,
		frozen,
		aim_steps,
		blend_steps,
		set_conditions() if conditions else 0,
		lone,
		null,
		null,
	]


## A bit for each of the [member conditions] that is set. An unknown name is an error.
func set_conditions() -> int:
	var set_bits := 0
	for name: String in conditions.keys():
		if not rules.condition_bits.has(name):
			rules.report_unknown("condition", name, rules.condition_bits.keys())
			conditions.erase(name)
		elif conditions[name]:
			set_bits |= rules.condition_bits[name]
	return set_bits


func _forget_last_tick() -> void:
	events = []
	_moves = []
	_moved_stack = null


func _note_calm_move() -> void:
	_moves.append([_moved_stack, elapsed, step])
	_moved_stack = null


# Before any change: an arena may hold the stacks as they are. An empty one is left to _start().
func _own_stacks() -> void:
	if _moved_stack:
		_note_calm_move()
	stacks = stacks.duplicate()
	for layer in stacks.size():
		if stacks[layer].playable or stacks[layer].outgoing:
			stacks[layer] = stacks[layer].later(elapsed)
	elapsed = 0


func _settle() -> void:
	_own_stacks()
	for layer in stacks.size():
		if stacks[layer].playable or stacks[layer].outgoing:
			stacks[layer].settle()
		elif stacks[layer].unsettled() == 0:
			stacks[layer] = RigStack.new()


# After any change.
func _look_ahead() -> void:
	_calm = RigUnits.NEVER
	_unsettled = RigUnits.NEVER
	_has_fresh_state = false
	_has_guards = false
	_hits_from = RigUnits.NEVER
	_hits_until = -RigUnits.NEVER
	var base := stacks[RigUnits.BASE]
	var is_lone := base.playable.space == null
	for stack in stacks:
		_calm = mini(_calm, stack.calm())
		_unsettled = mini(_unsettled, stack.unsettled())
		_has_fresh_state = _has_fresh_state or stack.is_fresh
		var current := stack.playable
		if stack.outgoing or (current and stack != base):
			is_lone = false
		if current:
			_has_guards = _has_guards or not current.guards.is_empty()
			_hits_from = mini(_hits_from, current.hits_from - stack.time)
			_hits_until = maxi(_hits_until, current.hits_until - stack.time)
	lone = base.playable if is_lone else null


# A state's tick 0 already shows one step of its fade, as in Godot.
func _first_step() -> int:
	return step if step else speed_steps


func _run_layers(set_bits: int) -> void:
	if set_bits == 0:
		for layer in stacks.size():
			_run(layer, true)
		return
	var wanted: Array[RigPlayable] = []
	for stack in stacks:
		wanted.append(_guarded_target(stack, set_bits) if stack.playable else null)
	for layer in stacks.size():
		_run(layer, wanted[layer] == null or wanted[layer].layer != layer)
	for target in wanted:
		if target:
			_start(target.layer, target, step)


# Where a condition leads on the coming tick.
func _guarded_target(stack: RigStack, set_bits: int) -> RigPlayable:
	var current := stack.playable
	var lap_time := stack.time % current.length if current.loops else stack.time
	var ends := lap_time + step >= current.length
	for guard in current.guards:
		var target := rules.states[guard.to]
		var is_due := ends if guard.at_end else stacks[target.layer].playable != target
		if is_due and set_bits & guard.conditions == guard.conditions:
			return target
	return null


# Moves a layer by the step. If it `goes_on`, a state that ends hands over what is left.
func _run(layer: int, goes_on: bool) -> void:
	var left := step
	while not stacks[layer].is_idle():
		var stack := stacks[layer]
		var current := stack.playable
		if not (goes_on and current and current.leads_on and stack.time + left >= current.length):
			_move(layer, left)
			return
		var part := maxi(current.length - stack.time, 0)
		_move(layer, part)
		left -= part
		_start(layer, rules.states.get(current.next), step - left)


func _move(layer: int, subticks: int) -> void:
	if subticks == 0:
		return
	var stack := stacks[layer]
	stack.move(subticks)
	stack.is_fresh = false
	if stack.playable:
		events.append_array(
			stack.playable.crossed_events(blend_steps, stack.time - subticks, stack.time)
		)
	if layer == RigUnits.BASE:
		_moves.append([stack, 0, subticks])


# `lead` is how many subticks of the fade show at once.
func _start(layer: int, playable: RigPlayable, lead: int) -> void:
	var stack := stacks[layer].later(0)  # the old one may be an arena's, or among the moves
	stacks[layer] = stack
	if not stack.is_fresh:
		stack.retire(blend_steps, mini(lead, step))
	stack.start(rules, layer, playable)
	_make_room()
	stack = stacks[layer]
	stack.lead = mini(maxi(stack.lead, lead), stack.fade)
	if playable:
		events.append_array(playable.crossed_events(blend_steps, -1, 0))
		for other in stacks:
			if other.playable and playable.name in other.playable.ended_by:
				_start(other.playable.layer, null, lead)


# Drops the faintest outgoing states until the playhead is sure to fit its bytes.
func _make_room() -> void:
	while not _packer.has_room(stacks):
		var shown: Array[Vector3i] = []
		for layer in stacks.size():
			for index in stacks[layer].outgoing.size():
				shown.append(Vector3i(stacks[layer].shown_share(index), layer, index))
		var faintest: Vector3i = shown.min()
		stacks[faintest.y] = stacks[faintest.y].without(faintest.z)
