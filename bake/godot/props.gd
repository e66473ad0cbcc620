@tool
extends RefCounted
## The meshes of a fighter's props.

const RigCharacter := preload("baked_character.gd")

var _character: RigCharacter
var _meshes: Dictionary[String, Array] = {}


func _init(model: Node, character: RigCharacter) -> void:
	_character = character
	for prop: Dictionary in character.sidecar.get("props", []):
		_meshes[prop.name] = model.find_children("*", "MeshInstance3D", true, false).filter(
			func(mesh: Node) -> bool: return String(mesh.name) in prop.nodes
		)
		# The model hides it too, but only from Godot 4.5 on.
		if not prop.shown:
			set_shown(prop.name, false)


func set_shown(prop: String, shown: bool) -> void:
	for mesh: Node3D in _meshes_of(prop):
		mesh.visible = shown


func is_shown(prop: String) -> bool:
	return _meshes_of(prop).any(func(mesh: Node3D) -> bool: return mesh.visible)


func _meshes_of(prop: String) -> Array:
	if not _meshes.has(prop):
		_character.rules.report_unknown("prop", prop, _meshes.keys())
	return _meshes.get(prop, [])
