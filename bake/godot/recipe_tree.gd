@tool
extends RefCounted
## Shows packed recipes through an AnimationTree that remembers nothing.
##
## Each layer's slots go to one node. A filtered Blend2 lays each layer over those before it, and
## is left unconnected while the layer shows nothing.

const RigCharacter := preload("baked_character.gd")
const RigMoment := preload("moment.gd")
const RigSlotNode := preload("slot_node.gd")
const RigUnits := preload("units.gd")

var _tree: AnimationTree
# Null if the character has only its base layer.
var _covers: AnimationNodeBlendTree
# By layer.
var _nodes: Array[RigSlotNode] = []
var _amounts: Array[StringName] = [&""]
# The layers that are connected, and the node and input of each connection.
var _wired_layers := PackedInt32Array()
var _wires: Array[Array] = []


func _init(tree: AnimationTree, character: RigCharacter) -> void:
	_tree = tree
	if not character.has_meta(&"track_paths"):  # shared by the instances
		character.set_meta(&"track_paths", _track_paths(tree))
	var paths: Array[NodePath] = character.get_meta(&"track_paths")
	_interpolate_nothing(paths)
	_make_nodes(character)
	var layers: Array = character.sidecar.get("layers", [])
	if layers:
		_covers = AnimationNodeBlendTree.new()
		_covers.add_node("slots%d" % RigUnits.BASE, _nodes[RigUnits.BASE])
	for layer: Dictionary in layers:
		_add_cover(paths.filter(_is_on.bind(layer)))
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	tree.tree_root = _covers if layers else _nodes[RigUnits.BASE]


func show(recipe: PackedFloat64Array) -> void:
	if _covers:
		_share_out(recipe)
	else:
		_nodes[RigUnits.BASE].recipe = recipe
	_tree.advance(0.0)


func _share_out(recipe: PackedFloat64Array) -> void:
	var layers := PackedInt32Array()
	var first := 0
	var amount := 0.0
	for at in range(0, recipe.size(), RigMoment.SLOT_SIZE):
		var layer := int(recipe[at + 3])
		var next := at + RigMoment.SLOT_SIZE
		amount += recipe[at + 2]
		if next < recipe.size() and recipe[next + 3] == layer:
			continue
		layers.append(layer)
		_nodes[layer].recipe = recipe.slice(first, next)
		_nodes[layer].amount = amount
		if layer != RigUnits.BASE:
			_tree.set(_amounts[layer], amount)
		first = next
		amount = 0.0
	if layers != _wired_layers:
		_wire(layers)


func _wire(layers: PackedInt32Array) -> void:
	for wire in _wires:
		_covers.disconnect_node(wire[0], wire[1])
	_wires.clear()
	_wired_layers = layers
	var top := "slots%d" % RigUnits.BASE
	for layer in layers.slice(1):
		top = _feed("cover%d" % layer, [top, "slots%d" % layer])
	_feed("output", [top])


func _feed(node: String, inputs: Array[String]) -> String:
	for input in inputs.size():
		_covers.connect_node(node, input, inputs[input])
		_wires.append([node, input])
	return node


func _make_nodes(character: RigCharacter) -> void:
	var clips: Array[StringName] = []
	var lengths_s := PackedFloat64Array()
	for track in character.rules.tracks:
		var is_there := _tree.has_animation(track)
		if not is_there:
			var fault := '%s: the model has no clip "%s". Run `rigtool verify`.'
			push_error(fault % [character.rules.name, track])
		clips.append(StringName(track) if is_there else &"")
		lengths_s.append(_tree.get_animation(track).length if is_there else 0.0)
	for _layer in character.rules.layer_names:
		var node := RigSlotNode.new()
		node.clips = clips
		node.lengths_s = lengths_s
		node.subticks_per_s = character.sidecar.tick_rate * RigUnits.SUBTICKS
		_nodes.append(node)


func _add_cover(paths: Array) -> void:
	var layer := _amounts.size()
	var cover := AnimationNodeBlend2.new()
	cover.filter_enabled = true
	for path: NodePath in paths:
		cover.set_filter_path(path, true)
	_covers.add_node("slots%d" % layer, _nodes[layer])
	_covers.add_node("cover%d" % layer, cover)
	_amounts.append(StringName("parameters/cover%d/blend_amount" % layer))


# The driver poses a rigid rig's nodes between ticks itself, so Godot must not do so again.
func _interpolate_nothing(paths: Array[NodePath]) -> void:
	var model := _tree.get_node(_tree.root_node)
	for path in paths:
		if path.get_subname_count() == 0 and model.has_node(path):
			model.get_node(path).physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


# A track's path ends with a bone, a node, or a node and one of its morph targets.
func _is_on(path: NodePath, layer: Dictionary) -> bool:
	var node := String(path.get_name(path.get_name_count() - 1))
	var part := String(path.get_subname(0)) if path.get_subname_count() else ""
	if node in layer.bones:
		return true
	var mesh := _tree.get_node(_tree.root_node).get_node_or_null(path) as MeshInstance3D
	if mesh:
		return mesh.find_blend_shape_by_name(part) in layer.get("morphs", {}).get(node, [])
	return part in layer.bones


static func _track_paths(tree: AnimationTree) -> Array[NodePath]:
	var paths: Dictionary[NodePath, bool] = {}
	for clip in tree.get_animation_list():
		var animation := tree.get_animation(clip)
		for track in animation.get_track_count():
			paths[animation.track_get_path(track)] = true
	return paths.keys()
