@tool
extends Node3D
## A running copy of a character, outside the edited scene, so that none of its poses is saved.

const RigFighter := preload("../fighter.gd")

## Null if the scene can't be loaded.
var fighter: RigFighter

var _skeletons: Array[Node] = []
var _nodes: Dictionary[String, Node3D] = {}


## Replaces the copy. "" leaves none.
func load_scene(scene: String) -> void:
	if fighter:
		fighter.free()
	fighter = null
	if scene.is_empty() or not ResourceLoader.exists(scene):
		return
	var packed: PackedScene = load(scene)
	var root := packed.instantiate() if packed else null
	if root is not RigFighter or root.character == null:
		if root:
			root.free()
		return
	fighter = root
	fighter.automatic = false
	fighter.areas = false
	add_child(fighter)
	fighter.start()
	_skeletons = fighter.find_children("*", "Skeleton3D", true, false)
	_nodes = {}
	for node: Node3D in fighter.find_children("*", "Node3D", true, false):
		_nodes[String(node.name)] = node


## Draws it plain and see-through, so that it hides nothing.
func make_ghost() -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.8, 0.85, 0.9, 0.3)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	for mesh: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		mesh.material_override = material


## Shows a playhead's bytes.
func show_playhead(bytes: PackedByteArray) -> void:
	fighter.restore([bytes.hex_encode(), {}])


## Shows the props that a state strikes with, and those that are shown from the start.
func show_props_of(state: Dictionary) -> void:
	for prop: Dictionary in fighter.character.sidecar.get("props", []):
		var is_swung := func(hit: Dictionary) -> bool: return hit.get("prop") == prop.name
		fighter.show_prop(prop.name, prop.shown or state.get("hits", []).any(is_swung))


## The names that a shape can hang from.
func bone_names() -> PackedStringArray:
	var names := PackedStringArray()
	for skeleton: Skeleton3D in _skeletons:
		for bone in skeleton.get_bone_count():
			names.append(skeleton.get_bone_name(bone))
	return names if names else PackedStringArray(_nodes.keys())


func node_named(joint: String) -> Node3D:
	return _nodes.get(joint)


## From the space of a bone or node, as it is posed now, to the world.
func frame_of(joint: String) -> Transform3D:
	for skeleton: Skeleton3D in _skeletons:
		if skeleton.find_bone(joint) >= 0:
			return _frame_of_bone(skeleton, skeleton.find_bone(joint))
	return frame_of_node(_nodes.get(joint, self))


## As its global transform, but with no wait for a BoneAttachment3D to catch up.
func frame_of_node(node: Node3D) -> Transform3D:
	if node == self:
		return global_transform
	if node is BoneAttachment3D:
		return _frame_of_bone(node.get_parent(), node.bone_idx)
	return frame_of_node(node.get_parent()) * node.transform


## Game metres in one unit along each of a joint's axes, at rest.
func unit_of(joint: String) -> Vector3:
	var basis_at_rest := frame_of(joint).basis
	for skeleton: Skeleton3D in _skeletons:
		if skeleton.find_bone(joint) >= 0:
			var rest := skeleton.get_bone_global_rest(skeleton.find_bone(joint))
			basis_at_rest = frame_of_node(skeleton).basis * rest.basis
	return basis_at_rest.get_scale().abs()


func _frame_of_bone(skeleton: Skeleton3D, bone: int) -> Transform3D:
	return frame_of_node(skeleton) * skeleton.get_bone_global_pose(bone)
