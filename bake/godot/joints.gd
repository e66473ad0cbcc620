@tool
extends RefCounted
## A character's joints at rest, and the keys of their tracks. Its posers share it.

const RigSkel := preload("skel.gd")
const RigUnits := preload("units.gd")

var parents := PackedInt32Array()
## Where the joints file has each joint's translation, rotation and scale; -1 if never animated.
var channels: Array[Vector3i] = []
var translations := PackedVector3Array()
var rotations: Array[Quaternion] = []
var scales := PackedVector3Array()
## For each joint, a bit for each layer that holds it.
var layer_bits := PackedInt64Array()
var aim_axis := Vector3.LEFT
var aim_joints := PackedInt32Array()
var point_joints := PackedInt32Array()
var point_offsets := PackedVector3Array()
## From the model's units to game metres.
var to_metres: Transform3D
var bake: RigSkel
var table: RigSkel

# By track and key, once asked for.
var _turns: Array[Array] = []
var _offsets: Array[Array] = []


func _init(sidecar: Dictionary, baked_points: RigSkel, joint_table: RigSkel) -> void:
	bake = baked_points
	table = joint_table
	to_metres = Transform3D(Basis.from_scale(Vector3.ONE * sidecar.hurtbox_bone_scale))
	for joint: Dictionary in sidecar.joints:
		var q: Array = joint.rotation
		parents.append(joint.parent)
		channels.append(Vector3i(RigUnits.vector(joint.channels)))
		translations.append(RigUnits.vector(joint.translation))
		rotations.append(Quaternion(q[0], q[1], q[2], q[3]))
		scales.append(RigUnits.vector(joint.scale))
		layer_bits.append(1 << RigUnits.BASE)
	var layers: Array = sidecar.get("layers", [])
	for index in layers.size():
		for joint: int in layers[index].joints:
			layer_bits[joint] |= 2 << index
	if sidecar.get("aim"):
		aim_axis = RigUnits.vector(sidecar.aim.axis).normalized()
		aim_joints = sidecar.aim.joints
	for point: Dictionary in sidecar.points:
		point_joints.append(point.joint)
		point_offsets.append(RigUnits.vector(point.offset))
	for key_count in table.frame_counts:
		var keys := []
		keys.resize(key_count)
		_turns.append(keys)
		_offsets.append(keys.duplicate())


## A turn about one of the character's axes, as a joint under that parent makes it.
static func bend(parent: Basis, axis: Vector3, angle_rad: float) -> Quaternion:
	var own_axis := (axis * parent).normalized()
	if own_axis == Vector3.ZERO:  # the parent is scaled to nothing
		return Quaternion.IDENTITY
	return Quaternion(-own_axis if parent.determinant() < 0.0 else own_axis, angle_rad)


## By channel, how far a key is from the rest pose.
func offsets(track: int, key: int) -> PackedVector3Array:
	if _offsets[track][key] == null:
		_offsets[track][key] = table.frame(track, key)
	return _offsets[track][key]


## By joint, how a key turns it from its rest.
func turns(track: int, key: int) -> Array[Quaternion]:
	if _turns[track][key] == null:
		var values := offsets(track, key)
		var found: Array[Quaternion] = []
		for channel in channels:
			var turn := values[channel.y] if channel.y >= 0 else Vector3.ZERO
			var angle := turn.length()
			found.append(Quaternion(turn / angle, angle) if angle > 1e-9 else Quaternion.IDENTITY)
		_turns[track][key] = found
	return _turns[track][key]
