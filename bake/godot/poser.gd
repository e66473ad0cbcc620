@tool
extends RefCounted
## From a packed recipe to some of a character's points: blends each joint as Godot does, then
## follows the chain of joints. It touches only the joints that its points hang from.

@warning_ignore_start("integer_division")

const RigJoints := preload("joints.gd")
const RigMoment := preload("moment.gd")
const RigUnits := preload("units.gd")
## A lone track's poses are kept at these times, which are those of a sweep at normal speed.
const _KEPT_EVERY := RigUnits.SUBTICKS / 16
const _SAME_SCALE := 1e-6

## For a sweep to keep what it has worked out from a window's poses.
var swept_bounds: Dictionary[Vector4i, AABB] = {}

var _joints: RigJoints
var _points: PackedInt32Array
var _chain := PackedInt32Array()
var _parts: Array[RigPart] = []
var _is_scaled := PackedByteArray()
var _kept: Dictionary[int, PackedVector3Array] = {}
# The last mix, and what it was of.
var _mixed := PackedVector3Array()
var _mixed_recipe := PackedFloat64Array()
var _mixed_aim_rad := 0.0


## The animated joints that lie in the same layers, and so get the same weights.
class RigPart:
	var layer_bits: int
	var moving := PackedInt32Array()
	var turning := PackedInt32Array()
	var growing := PackedInt32Array()


func _init(joints: RigJoints, points: PackedInt32Array) -> void:
	_joints = joints
	_points = points
	for point in points:
		var joint := joints.point_joints[point]
		while joint >= 0 and joint not in _chain:
			_chain.append(joint)
			joint = joints.parents[joint]
	_chain.sort()
	_is_scaled.resize(joints.parents.size())
	var parts: Dictionary[int, RigPart] = {}
	for joint in _chain:
		var part: RigPart = parts.get_or_add(joints.layer_bits[joint], RigPart.new())
		var channels := joints.channels[joint]
		part.layer_bits = joints.layer_bits[joint]
		if channels.x >= 0:
			part.moving.append(joint)
		if channels.y >= 0:
			part.turning.append(joint)
		if channels.z >= 0:
			part.growing.append(joint)
		var is_sized := joints.scales[joint].distance_to(Vector3.ONE) > _SAME_SCALE
		_is_scaled[joint] = int(is_sized or channels.z >= 0)
	_parts.assign(parts.values())


## Its points, in game metres from the feet. The array may be a kept one, so don't change it.
func pose(recipe: PackedFloat64Array, aim_pitch_rad: float) -> PackedVector3Array:
	if recipe.size() > RigMoment.SLOT_SIZE or aim_pitch_rad:
		# Hurtboxes, hitboxes and points are often asked for in a row.
		if recipe != _mixed_recipe or aim_pitch_rad != _mixed_aim_rad:
			_mixed = _mix(recipe, aim_pitch_rad)
			_mixed_recipe = recipe.duplicate()
			_mixed_aim_rad = aim_pitch_rad
		return _mixed
	return pose_track(int(recipe[0]), int(recipe[1]))


## As [method pose], for one track alone.
func pose_track(track: int, time: int) -> PackedVector3Array:
	var kept: Variant = _kept.get(track * RigUnits.MOST_TIME + time)
	if kept != null:
		return kept
	var last := (_joints.table.frame_counts[track] - 1) * RigUnits.SUBTICKS
	if time > last:
		return pose_track(track, last)
	var frame := time / RigUnits.SUBTICKS
	var is_baked := time % RigUnits.SUBTICKS == 0 and frame < _joints.bake.frame_counts[track]
	var found := _baked(track, frame) if is_baked else _mix([track, time, 1, 0], 0.0)
	if time % _KEPT_EVERY == 0:
		_kept[track * RigUnits.MOST_TIME + time] = found
	return found


func _baked(track: int, frame: int) -> PackedVector3Array:
	var row := _joints.bake.frame(track, frame)
	var found := PackedVector3Array()
	for point in _points:
		found.append(row[point])
	return _joints.to_metres * found


func _mix(recipe: PackedFloat64Array, aim_pitch_rad: float) -> PackedVector3Array:
	var translations := _joints.translations.duplicate()
	var rotations: Array[Quaternion] = _joints.rotations.duplicate()
	var scales := _joints.scales.duplicate()
	for slot in range(0, recipe.size(), RigMoment.SLOT_SIZE):
		_add_slot(recipe, slot, translations, rotations, scales)

	var parents := _joints.parents
	var bent := _joints.aim_joints if aim_pitch_rad else PackedInt32Array()
	var placed: Array[Transform3D] = []
	placed.resize(parents.size() + 1)
	placed[-1] = _joints.to_metres  # a root's parent is -1
	for joint in _chain:
		var parent := placed[parents[joint]]
		if bent and joint in bent:
			var each_rad := aim_pitch_rad / bent.size()
			rotations[joint] = (
				RigJoints.bend(parent.basis, _joints.aim_axis, each_rad) * rotations[joint]
			)
		var own := parent * Transform3D(Basis(rotations[joint]), translations[joint])
		placed[joint] = own.scaled_local(scales[joint]) if _is_scaled[joint] else own

	var point_joints := _joints.point_joints
	var point_offsets := _joints.point_offsets
	var found := PackedVector3Array()
	for point in _points:
		found.append(placed[point_joints[point]] * point_offsets[point])
	return found


func _add_slot(
	recipe: PackedFloat64Array,
	slot: int,
	translations: PackedVector3Array,
	rotations: Array[Quaternion],
	scales: PackedVector3Array
) -> void:
	var track := int(recipe[slot])
	var time := mini(
		int(recipe[slot + 1]), (_joints.table.frame_counts[track] - 1) * RigUnits.SUBTICKS
	)
	var key := time / RigUnits.SUBTICKS
	var along := float(time % RigUnits.SUBTICKS) / RigUnits.SUBTICKS
	var turns := _joints.turns(track, key)
	var offsets := _joints.offsets(track, key)
	var next_turns := _joints.turns(track, key + 1) if along else turns
	var next_offsets := _joints.offsets(track, key + 1) if along else offsets
	var channels := _joints.channels
	var has_layers := recipe[-1] != RigUnits.BASE
	for part in _parts:
		var weight := _weight_in(part, recipe, slot) if has_layers else recipe[slot + 2]
		if weight <= 0.0:
			continue
		if along:
			for joint in part.turning:
				var turn := turns[joint].slerp(next_turns[joint], along)
				rotations[joint] *= Quaternion.IDENTITY.slerp(turn, weight)
		else:
			for joint in part.turning:
				rotations[joint] *= Quaternion.IDENTITY.slerp(turns[joint], weight)
		for joint in part.moving:
			var channel := channels[joint].x
			translations[joint] += offsets[channel].lerp(next_offsets[channel], along) * weight
		for joint in part.growing:
			var channel := channels[joint].z
			scales[joint] += offsets[channel].lerp(next_offsets[channel], along) * weight


# Each layer covers those before it, where its mask is.
static func _weight_in(part: RigPart, recipe: PackedFloat64Array, slot: int) -> float:
	var layer := int(recipe[slot + 3])
	if not part.layer_bits >> layer & 1:
		return 0.0
	var weight := recipe[slot + 2]
	var amount := 0.0
	for later in range(slot + RigMoment.SLOT_SIZE, recipe.size(), RigMoment.SLOT_SIZE):
		var later_layer := int(recipe[later + 3])
		if later_layer != int(recipe[later - 1]):
			weight *= 1.0 - amount
			amount = 0.0
		if later_layer != layer and part.layer_bits >> later_layer & 1:
			amount += recipe[later + 2]
	return weight * (1.0 - amount)
