@tool
extends "moment.gd"
## One fighter on one tick. It never changes, and is posed only when asked.

const RigCharacter := preload("baked_character.gd")
const RigPlacement := preload("placement.gd")
const RigPlayhead := preload("playhead.gd")
const RigPoser := preload("poser.gd")
## A larger turn in one tick is a change of facing, and sweeps nothing.
const _MOST_TURN_RAD := 0.75 * PI

var hero: RigCharacter
var feet: Vector3
var yaw_rad: float
var team: Variant

var _conditions: int
var _hurtbox_ends: PackedVector3Array
var _packed: String


## What a placement is made from. Most fighters are near no hitbox, and never need more than this.
static func note(
	of: RigCharacter, playhead: RigPlayhead, at: Vector3, yaw: float, side: Variant
) -> Array:
	return [
		of,
		at,
		yaw,
		side,
		playhead.stacks,
		playhead.elapsed,
		playhead.speed_steps,
		playhead.step,
		playhead.frozen,
		playhead.aim_steps,
		playhead.blend_steps,
		playhead.set_conditions() if playhead.conditions else 0,
		playhead.lone,
	]


func _init(noted: Array) -> void:
	hero = noted[0]
	feet = noted[1]
	yaw_rad = noted[2]
	team = noted[3]
	stacks = noted[4]
	elapsed = noted[5]
	speed_steps = noted[6]
	step = noted[7]
	frozen = noted[8]
	aim_steps = noted[9]
	blend_steps = noted[10]
	_conditions = noted[11]
	lone = noted[12]
	rules = hero.rules


## The two ends of each of the character's hurtboxes, in the world.
func hurtbox_ends() -> PackedVector3Array:
	if _hurtbox_ends.is_empty():
		_hurtbox_ends = points(hero.hurtbox_poser)
	return _hurtbox_ends


## As a snapshot holds it: the hash, playhead, feet, yaw and team.
func saved() -> Array:
	if _packed.is_empty():
		_packed = hero.packer.pack(self, _conditions).hex_encode()
	return [hero.hash, _packed, [feet.x, feet.y, feet.z], yaw_rad, team]


## Whether it came from there by one ordinary tick, with no teleport, seek or restore.
func follows(earlier: RigPlacement, teleport_m: float) -> bool:
	if hero != earlier.hero and hero.hash != earlier.hero.hash:
		return false
	if feet.distance_to(earlier.feet) > teleport_m or absf(_turn_rad(earlier)) > _MOST_TURN_RAD:
		return false
	for layer in stacks.size():
		var now := stacks[layer]
		var then := earlier.stacks[layer]
		if now.playable == null:
			continue
		var time := now.time + elapsed
		if then.playable and now.serial == then.serial:
			if (
				now.playable.number != then.playable.number
				or time != then.time + earlier.elapsed + step
			):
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
	var facing := Basis(Vector3.UP, earlier.yaw_rad + _turn_rad(earlier) * share)
	return Transform3D(facing, earlier.feet.lerp(feet, share)) * own


# The short way round.
func _turn_rad(earlier: RigPlacement) -> float:
	return fposmod(yaw_rad - earlier.yaw_rad + PI, TAU) - PI
