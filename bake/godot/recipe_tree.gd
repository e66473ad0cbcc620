@tool
extends RefCounted
## Shows packed recipes through an AnimationTree of stock nodes that remembers nothing.
##
## A slot is an Animation under a TimeSeek. Blend2 nodes chain a layer's slots, and filtered ones
## lay each layer over those before it. Nodes that a recipe doesn't use are left unconnected.

const RigCharacter := preload("baked_character.gd")
const RigMoment := preload("moment.gd")
const RigTrack := preload("track.gd")
const RigUnits := preload("units.gd")
## Longer than any clip. On a timeline of its own, a clip holds its last key instead of looping.
const _TIMELINE_S := 1e6

var _tree: AnimationTree
var _root := AnimationNodeBlendTree.new()
var _subticks_per_second: float
var _tracks: Array[RigTrack] = []
# By slot.
var _clips: Array[AnimationNodeAnimation] = []
var _clip_tracks := PackedInt32Array()
var _seeks: Array[StringName] = []
var _amounts: Array[StringName] = []
# By layer.
var _covers: Array[StringName] = [&""]
# The layer of each slot that is connected, and the node and input of each connection.
var _wired_layers := PackedInt32Array()
var _wires: Array[Array] = []


func _init(tree: AnimationTree, character: RigCharacter) -> void:
	_tree = tree
	_subticks_per_second = character.sidecar.tick_rate * RigUnits.SUBTICKS
	_tracks.assign(character.rules.tracks.values())
	if not character.has_meta(&"track_paths"):  # shared by the instances
		character.set_meta(&"track_paths", _track_paths(tree))
	var paths: Array[NodePath] = character.get_meta(&"track_paths")
	for layer: Dictionary in character.sidecar.get("layers", []):
		_add_cover(paths.filter(_is_among.bind(layer.bones)))
	_interpolate_nothing(paths)
	_add_slot()
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	tree.tree_root = _root


func show(recipe: PackedFloat64Array) -> void:
	if not _is_wired_for(recipe):
		_wire(recipe)
	var covered := 0.0
	var at := 0
	for slot in _wired_layers.size():
		var track := int(recipe[at])
		var layer := _wired_layers[slot]
		if track != _clip_tracks[slot]:
			_clip_tracks[slot] = track
			_clips[slot].animation = _tracks[track].name
		_tree.set(_seeks[slot], minf(recipe[at + 1], _tracks[track].period) / _subticks_per_second)
		if slot and layer == _wired_layers[slot - 1]:
			covered += recipe[at + 2]
			_tree.set(_amounts[slot], recipe[at + 2] / covered)
		else:
			covered = recipe[at + 2]
		if layer != RigUnits.BASE:
			_tree.set(_covers[layer], covered)
		at += RigMoment.SLOT_SIZE
	_tree.advance(0.0)


func _is_wired_for(recipe: PackedFloat64Array) -> bool:
	if recipe.size() != _wired_layers.size() * RigMoment.SLOT_SIZE:
		return false
	for slot in _wired_layers.size():
		if recipe[slot * RigMoment.SLOT_SIZE + 3] != _wired_layers[slot]:
			return false
	return true


func _wire(recipe: PackedFloat64Array) -> void:
	for wire in _wires:
		_root.disconnect_node(wire[0], wire[1])
	_wires.clear()
	_wired_layers.clear()
	var heads: Dictionary[int, String] = {}
	for at in range(0, recipe.size(), RigMoment.SLOT_SIZE):
		var slot := _wired_layers.size()
		var layer := int(recipe[at + 3])
		if slot == _clips.size():
			_add_slot()
		_wired_layers.append(layer)
		var seek := "seek%d" % slot
		heads[layer] = _feed("mix%d" % slot, [heads[layer], seek]) if heads.has(layer) else seek
	var top := ""
	for layer in heads:
		top = _feed("cover%d" % layer, [top, heads[layer]]) if top else heads[layer]
	_feed("output", [top])


func _feed(node: String, inputs: Array[String]) -> String:
	for input in inputs.size():
		_root.connect_node(node, input, inputs[input])
		_wires.append([node, input])
	return node


func _add_slot() -> void:
	var slot := _clips.size()
	var clip := AnimationNodeAnimation.new()
	clip.use_custom_timeline = true
	clip.timeline_length = _TIMELINE_S
	clip.stretch_time_scale = false
	clip.loop_mode = Animation.LOOP_NONE
	var seek := AnimationNodeTimeSeek.new()
	seek.explicit_elapse = false
	_root.add_node("clip%d" % slot, clip)
	_root.add_node("seek%d" % slot, seek)
	_root.connect_node("seek%d" % slot, 0, "clip%d" % slot)
	if slot:
		_root.add_node("mix%d" % slot, AnimationNodeBlend2.new())
	_clips.append(clip)
	_clip_tracks.append(-1)
	_seeks.append(StringName("parameters/seek%d/seek_request" % slot))
	_amounts.append(StringName("parameters/mix%d/blend_amount" % slot))


func _add_cover(paths: Array) -> void:
	var cover := AnimationNodeBlend2.new()
	cover.filter_enabled = true
	for path: NodePath in paths:
		cover.set_filter_path(path, true)
	_root.add_node("cover%d" % _covers.size(), cover)
	_covers.append(StringName("parameters/cover%d/blend_amount" % _covers.size()))


# The driver poses a rigid rig's nodes between ticks itself, so Godot must not do so again.
func _interpolate_nothing(paths: Array[NodePath]) -> void:
	var model := _tree.get_node(_tree.root_node)
	for path in paths:
		if path.get_subname_count() == 0 and model.has_node(path):
			model.get_node(path).physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


# A track's path ends with a bone, a node, or a node and one of its morph targets.
static func _is_among(path: NodePath, bones: Array) -> bool:
	var node := String(path.get_name(path.get_name_count() - 1))
	return node in bones or (path.get_subname_count() and String(path.get_subname(0)) in bones)


static func _track_paths(tree: AnimationTree) -> Array[NodePath]:
	var paths: Dictionary[NodePath, bool] = {}
	for clip in tree.get_animation_list():
		var animation := tree.get_animation(clip)
		for track in animation.get_track_count():
			paths[animation.track_get_path(track)] = true
	return paths.keys()
