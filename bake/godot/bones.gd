@tool
extends RefCounted
## The joints that Godot draws: bends them for the aim, and reads the points off them.

const RigJoints := preload("joints.gd")
const RigUnits := preload("units.gd")

## Whether every point hangs from a bone of the first skeleton, so that [method points] works.
var has_points: bool

var _model: Node3D
var _skeletons: Array[Node]
var _aim_axis: Vector3
var _spine: Array[RigDrawnJoint] = []
var _point_bones := PackedInt32Array()
var _point_offsets := PackedVector3Array()


## A bone of a skeleton; or in a rigid rig, a node.
class RigDrawnJoint:
	var node: Node3D
	var bone := -1
	var unbent: Quaternion
	var rotation: Quaternion:
		get:
			return node.get_bone_pose_rotation(bone) if bone >= 0 else node.quaternion
		set(value):
			if bone >= 0:
				node.set_bone_pose_rotation(bone, value)
			else:
				node.quaternion = value

	## From the space that its rotation is in, to the world.
	func parent_basis() -> Basis:
		if bone < 0:
			return node.get_parent_node_3d().global_basis
		var parent: int = node.get_bone_parent(bone)
		return (
			node.global_basis
			* (node.get_bone_global_pose(parent).basis if parent >= 0 else Basis())
		)


func _init(model: Node3D, sidecar: Dictionary) -> void:
	_model = model
	_skeletons = model.find_children("*", "Skeleton3D", true, false)
	if sidecar.get("aim"):
		_aim_axis = RigUnits.vector(sidecar.aim.axis)
		for joint: int in sidecar.aim.joints:
			_add_to_spine(sidecar.joints[joint].name)
	for point: Dictionary in sidecar.points if _skeletons else []:
		_point_bones.append(_skeletons[0].find_bone(point.bone))
		_point_offsets.append(RigUnits.vector(point.offset))
	has_points = _point_bones and -1 not in _point_bones


## Undoes a bend, before the tree poses them, which leaves alone a joint that no clip turns.
func straighten() -> void:
	for joint in _spine:
		joint.rotation = joint.unbent


## Turns each of the aim's joints about the character's axis, by its share of the pitch.
func bend(pitch_rad: float) -> void:
	var to_model := _model.global_basis.inverse()
	for joint in _spine:
		joint.unbent = joint.rotation
		var turn := RigJoints.bend(
			to_model * joint.parent_basis(), _aim_axis, pitch_rad / _spine.size()
		)
		joint.rotation = turn * joint.unbent


## Each point as it is drawn, in the space of `fighter`.
func points(fighter: Node3D) -> PackedVector3Array:
	var skeleton: Skeleton3D = _skeletons[0]
	var found := _point_offsets.duplicate()
	for point in found.size():
		found[point] = skeleton.get_bone_global_pose(_point_bones[point]) * found[point]
	var to_fighter := Transform3D.IDENTITY
	var node: Node3D = skeleton
	while node != fighter:
		to_fighter = node.transform * to_fighter
		node = node.get_parent_node_3d()
	return to_fighter * found


func _add_to_spine(name: String) -> void:
	var joint := RigDrawnJoint.new()
	for skeleton: Skeleton3D in _skeletons:
		if joint.node == null and skeleton.find_bone(name) >= 0:
			joint.node = skeleton
			joint.bone = skeleton.find_bone(name)
	if joint.node == null:
		for node in _model.find_children("*", "Node3D", true, false):
			if node.name == name:
				joint.node = node
	if joint.node:
		_spine.append(joint)
	else:
		push_error('The model has no bone "%s" to aim with. Run `rigtool verify`.' % name)
