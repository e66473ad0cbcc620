@tool
extends "moment.gd"
## One fighter on one tick, as its note has it. It is posed only when asked.
##
## An arena keeps a few, and has them [method read] one note after another.

const RigCharacter := preload("baked_character.gd")
const RigNote := preload("note.gd")
const RigPlacement := preload("placement.gd")
const RigPoser := preload("poser.gd")
## A larger turn in one tick is a change of facing, and sweeps nothing.
const _MOST_TURN_RAD := 0.75 * PI

var hero: RigCharacter
var feet: Vector3
var yaw_rad: float

var _note: Array


func read(note: Array) -> RigPlacement:
	_note = note
	if not is_same(hero, note[RigNote.HERO]):
		hero = note[RigNote.HERO]
		rules = hero.rules
	feet = note[RigNote.FEET]
	yaw_rad = note[RigNote.YAW_RAD]
	stacks = note[RigNote.STACKS]
	elapsed = note[RigNote.ELAPSED]
	speed_steps = note[RigNote.SPEED_STEPS]
	step = note[RigNote.STEP]
	frozen = note[RigNote.FROZEN]
	aim_steps = note[RigNote.AIM_STEPS]
	blend_steps = note[RigNote.BLEND_STEPS]
	lone = note[RigNote.LONE]
	return self


## The two ends of each of the character's hurtboxes, in the world.
func hurtbox_ends() -> PackedVector3Array:
	if _note[RigNote.HURTBOX_ENDS] == null:
		_note[RigNote.HURTBOX_ENDS] = points(hero.hurtbox_poser)
	return _note[RigNote.HURTBOX_ENDS]


## As a snapshot holds it: the hash, playhead, feet, yaw and team.
func saved() -> Array:
	if _note[RigNote.PLAYHEAD_HEX] == null:
		var bytes := hero.packer.pack(self, _note[RigNote.CONDITION_BITS])
		_note[RigNote.PLAYHEAD_HEX] = bytes.hex_encode()
	var playhead_hex: String = _note[RigNote.PLAYHEAD_HEX]
	return [hero.hash, playhead_hex, [feet.x, feet.y, feet.z], yaw_rad, _note[RigNote.TEAM]]


## Whether it came from there by one ordinary tick, with no teleport, seek or restore.
func follows(earlier: RigPlacement, teleport_m: float) -> bool:
	if hero != earlier.hero and hero.hash != earlier.hero.hash:
		return false
	if feet.distance_to(earlier.feet) > teleport_m or absf(turn_rad(earlier)) > _MOST_TURN_RAD:
		return false
	if is_same(stacks, earlier.stacks):
		return elapsed == earlier.elapsed + step
	for layer in stacks.size():
		var now := stacks[layer]
		var then := earlier.stacks[layer]
		if now.playable == null:
			continue
		var time := now.time + elapsed
		if then.playable and now.serial == then.serial:
			var expected := then.time + earlier.elapsed + step
			if now.playable.number != then.playable.number or time != expected:
				return false
		elif now.outgoing.is_empty() or time > step:  # whatever has started since, was faded in
			return false
	return true


## A poser's points in the world.
func points(poser: RigPoser) -> PackedVector3Array:
	var own := poser.pose(packed_recipe(0, blend_steps), aim_steps / RigUnits.AIM_STEPS_PER_RAD)
	return Transform3D(Basis(Vector3.UP, yaw_rad), feet) * own


## The same at that share of the way from `earlier`, which it follows.
func points_since(earlier: RigPlacement, share: float, poser: RigPoser) -> PackedVector3Array:
	if earlier == null or share >= 1.0:
		return points(poser)
	var own: PackedVector3Array
	if lone and not (aim_steps or earlier.aim_steps):
		own = poser.pose_track(lone.tracks[0].index, lone_time(floori(step * (1.0 - share) + 0.5)))
	else:
		var recipe := recipe_since(earlier.blend_steps, share)
		own = poser.pose(recipe, aim_rad_since(earlier.aim_steps, share))
	var facing := Basis(Vector3.UP, earlier.yaw_rad + turn_rad(earlier) * share)
	return Transform3D(facing, earlier.feet.lerp(feet, share)) * own


## Since `earlier`, the short way round.
func turn_rad(earlier: RigPlacement) -> float:
	return fposmod(yaw_rad - earlier.yaw_rad + PI, TAU) - PI
