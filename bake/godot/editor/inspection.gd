@tool
extends RefCounted
## Keeps the inspector on what is selected in the panel or the 3D view.

const RigEntry := preload("entry.gd")
const RigSession := preload("session.gd")
const RigStage := preload("stage.gd")

## What the inspector was last given.
var entry: RigEntry

var _session: RigSession
var _stage: RigStage


func _init(session: RigSession, stage: RigStage) -> void:
	_session = session
	_stage = stage
	session.selection_changed.connect(_on_selection_changed)
	session.take_changed.connect(_note_built_values)


## Shows the selection or, with none, the state.
func inspect() -> void:
	if _session.character == null:
		return
	var key := _session.selection if _session.selection else _session.state_key()
	entry = RigEntry.new(_session.document, key, _stage.actor.bone_names())
	_note_built_values()
	# Godot's own gizmo would lie over the handles.
	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(entry, "", true)


## Takes what it has put in the inspector out again.
func withdraw() -> void:
	if _is_inspected():
		EditorInterface.inspect_object(null)
	entry = null


func _is_inspected() -> bool:
	return entry != null and EditorInterface.get_inspector().get_edited_object() == entry


func _on_selection_changed() -> void:
	if _session.selection or (_is_inspected() and _session.fighter):
		inspect()


func _note_built_values() -> void:
	var key := entry.key if entry else []
	if _stage.shapes().has(key):
		entry.built = {radius = _stage.shapes()[key].radius / _session.shape_growth()}
	elif key == _session.state_key():
		entry.built = {ticks = _session.take.playheads.size()}
