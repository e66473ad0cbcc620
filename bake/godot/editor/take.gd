@tool
extends RefCounted
## A state played through once, with the real playhead and arena: each tick's pose and place, the
## arcs that its hitboxes sweep, and where they hit the dummy.

const RigArena := preload("../arena.gd")
const RigCharacter := preload("../baked_character.gd")
const RigPlayhead := preload("../playhead.gd")
const RigShape := preload("../shape.gd")
const RigUnits := preload("../units.gd")
const _ARC_STEPS := 4

## For each tick, the playhead's bytes.
var playheads: Array[PackedByteArray] = []
## For each tick, where its root motion has taken it.
var bodies: Array[Transform3D] = []
## For each of the state's hitboxes, its two ends at each moment for which it is open.
var arcs: Array[PackedVector3Array] = []
## Each a [code]{tick, hit}[/code], with a [RigtoolHit]. [method try_on] fills it.
var landings: Array[Dictionary] = []

var _character: RigCharacter


## [param before] is the state that it fades from, and [param on_top] one of another layer that
## starts with it. Either may be "".
func _init(
	character: RigCharacter, state: String, before: String, on_top: String, blend: Vector2
) -> void:
	_character = character
	var playhead := character.playhead()
	playhead.blend = blend
	if before:
		var earlier := character.state(before)
		playhead.seek(before, earlier.ticks - 1 if earlier.loop == "none" else 0)
		playhead.play(state)
	else:
		playhead.seek(state, 0)
	if on_top:
		playhead.play(on_top)
	var hitboxes := character.rules.playable(state).hitboxes
	for _hitbox in hitboxes:
		arcs.append(PackedVector3Array())
	var body := Transform3D.IDENTITY
	for tick: int in character.state(state).ticks:
		if tick:
			playhead.advance()
			body = playhead.root_delta().applied(body)
		playheads.append(playhead.to_bytes())
		bodies.append(body)
		for hitbox in hitboxes:
			_extend_arc(hitbox, playhead, tick)


## Finds the hits on a dummy that stands in its first state.
func try_on(dummy: RigCharacter, place: Transform3D) -> void:
	landings = []
	var arena := RigArena.new()
	var attacker := _character.playhead()
	var target := dummy.playhead()
	for tick in playheads.size():
		attacker.restore(playheads[tick])
		arena.put(0, _character, attacker, bodies[tick].origin, bodies[tick].basis.get_euler().y)
		arena.put(1, dummy, target, place.origin, place.basis.get_euler().y)
		for hit in arena.find_hits():
			if hit.attacker == 0:
				landings.append({tick = tick, hit = hit})
		target.advance()


func _extend_arc(hitbox: RigShape, playhead: RigPlayhead, tick: int) -> void:
	if tick < hitbox.start or tick >= hitbox.start + hitbox.ticks:
		return
	for steps_back in range(_ARC_STEPS - 1 if tick > hitbox.start else 0, -1, -1):
		var share := float(steps_back) / _ARC_STEPS
		var points := _character.points(playhead.recipe(int(share * RigUnits.SUBTICKS)))
		var body := bodies[tick].interpolate_with(bodies[maxi(tick - 1, 0)], share)
		arcs[hitbox.index].append_array([body * points[hitbox.a], body * points[hitbox.b]])
