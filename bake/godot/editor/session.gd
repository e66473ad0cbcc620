@tool
extends Node
## What is being worked on: the character, the state and its tick, the dummy, and the selection.
## The panel and the 3D view both show it, and change it.

## Another character is open, or none, or this one has been built again.
signal character_changed
## Another state, or another way to play it.
signal take_changed
signal tick_changed
## The dummy is another one, or has moved.
signal dummy_changed
signal selection_changed
## The manifest's values are new, or an edit has been saved or rejected.
signal document_changed
## See the signal of this name in the document.
signal asked(document: RigDocument, file: String, line: int)

const RigBuilder := preload("builder.gd")
const RigCharacter := preload("../baked_character.gd")
const RigDocument := preload("document.gd")
const RigEntry := preload("entry.gd")
const RigSidecar := preload("../sidecar.gd")
const RigTake := preload("take.gd")
const _FACINGS := {
	"+Z": Vector3.BACK, "-Z": Vector3.FORWARD, "+X": Vector3.RIGHT, "-X": Vector3.LEFT
}

var builder: RigBuilder
## The fighter in the edited scene, or null. Nothing here changes it.
var fighter: Node3D
var document: RigDocument
## Null if nothing is open, or its files can't be read.
var character: RigCharacter
var take: RigTake
var state := ""
## The state that it fades from, or "".
var before := ""
## A state of another layer that plays over it, or "".
var on_top := ""
var blend := Vector2.ZERO
var tick := 0
var speed := 1.0
var is_playing := false
## The key of the selected shape, window, event, pin or prop; or empty.
var selection := []
## The dummy's manifest, or "" for none.
var dummy_manifest := ""
var dummy: RigCharacter
## From where the fighter starts.
var dummy_place := Transform3D.IDENTITY

var _history: EditorUndoRedoManager
# They outlive being shown, for the sake of their steps in the history.
var _documents: Dictionary[String, RigDocument] = {}
var _json_path := ""
var _ticks_due := 0.0


func _init(project_builder: RigBuilder, history: EditorUndoRedoManager) -> void:
	builder = project_builder
	_history = history
	builder.built.connect(_on_built)


func _process(delta: float) -> void:
	if is_playing and take:
		_ticks_due += delta * speed * character.sidecar.tick_rate
		if _ticks_due >= 1.0:
			go_to((tick + int(_ticks_due)) % take.playheads.size())
			_ticks_due = fmod(_ticks_due, 1.0)


## Whether a node is a character's playable scene, with whichever script.
static func is_fighter(node: Node) -> bool:
	return node is Node3D and node.get(&"data") is JSON and node.has_node(^"AnimationTree")


## Shows a fighter of the edited scene, or null for none.
func open(node: Node3D) -> void:
	fighter = node
	is_playing = false
	var json_path: String = node.get(&"data").resource_path if node else _json_path
	if json_path != _json_path:
		_json_path = json_path
		state = ""
		dummy_manifest = ""
	select([])
	_load()


func has_fighter_in_tree() -> bool:
	return is_instance_valid(fighter) and fighter.is_inside_tree()


## The key of the state's table.
func state_key() -> Array:
	return ["moves" if character.state(state).get("is_move") else "states", state]


## Game metres in one of the manifest's, whose lengths are true at its `shapes_for_height`.
func shape_growth() -> float:
	var height: float = character.sidecar.height
	return height / document.at(["shapes_for_height"], height)


## The character's direction, in its own space.
static func ahead_of(whom: RigCharacter) -> Vector3:
	return _FACINGS[whom.sidecar.get("facing", "+Z")]


func show_state(name: String) -> void:
	if name != state and character.sidecar.states.has(name):
		state = name
		tick = 0
		if selection and selection[0] in ["moves", "states"]:
			select([])
		retake()


## Call it after a change of [member before], [member on_top] or [member blend].
func retake() -> void:
	if on_top and character.state(on_top).get("layer") == character.state(state).get("layer"):
		on_top = ""
	take = RigTake.new(character, state, before, on_top, blend)
	tick = mini(tick, take.playheads.size() - 1)
	if dummy:
		take.try_on(dummy, dummy_place)
	take_changed.emit()


func go_to(wanted_tick: int) -> void:
	if take:
		tick = clampi(wanted_tick, 0, take.playheads.size() - 1)
		tick_changed.emit()


## Stops playing, on that tick.
func pause_at(wanted_tick: int) -> void:
	is_playing = false
	go_to(wanted_tick)


func select(key: Array) -> void:
	if key != selection:
		selection = key
		selection_changed.emit()


## Adds a table to one of the manifest's lists, and selects it.
func add_item(title: String, list_key: Array, table: Dictionary) -> void:
	var index: int = document.at(list_key, []).size()
	document.edit(title, [RigDocument.adding(list_key, table)])
	if document.at(list_key + [index]) != null:
		select(list_key + [index])


func remove_selected() -> void:
	var key := selection
	if key and key[0] != "props":
		select([])
		document.edit("Remove " + RigEntry.title_of(key), [RigDocument.removing(key)])


## Stands a character in front of the fighter, face to face. "" takes it away.
func set_dummy(manifest: String) -> void:
	var was_placed := dummy != null
	dummy_manifest = manifest
	_load_dummy()
	if dummy and not was_placed:
		var ahead := ahead_of(character)
		var turn := Basis(Vector3.UP, ahead_of(dummy).signed_angle_to(-ahead, Vector3.UP))
		dummy_place = Transform3D(turn, ahead * _striking_distance_m())
	retake()
	dummy_changed.emit()


func move_dummy(place: Transform3D) -> void:
	dummy_place = place
	take.try_on(dummy, place)
	dummy_changed.emit()


# A little inside the state's reach, but not in the fighter's face.
func _striking_distance_m() -> float:
	var reach: Variant = character.state(state).get("reach")
	var nearest: float = 0.2 * (character.sidecar.height + dummy.sidecar.height)
	return maxf(nearest, 0.9 * reach.metres) if reach else 2 * nearest


func _on_built(manifest: String) -> void:
	if document and manifest in [document.path, dummy_manifest]:
		_load()


func _load() -> void:
	var sidecar := RigSidecar.parse(FileAccess.get_file_as_string(_json_path)) if fighter else {}
	character = RigCharacter.open(_json_path) if sidecar else null
	take = null
	_open_document(sidecar)
	_load_dummy()
	if character:
		var states: Dictionary = character.sidecar.states
		state = state if states.has(state) else character.sidecar.first_state
		before = before if states.has(before) else ""
		on_top = on_top if states.has(on_top) else ""
	character_changed.emit()
	if character:
		retake()
	document_changed.emit()


func _open_document(sidecar: Dictionary) -> void:
	if fighter == null:
		document = null
		return
	var named: String = sidecar.get("inputs", {}).get(
		"<manifest path>", _json_path.get_file().get_basename() + ".rig.toml"
	)
	var path := RigBuilder.os_path(RigBuilder.os_path(_json_path).get_base_dir().path_join(named))
	if not _documents.has(path):
		var made := RigDocument.new(path, builder, _history)
		_documents[path] = made
		add_child(made)
		made.changed.connect(_on_document_changed)
		made.settled.connect(document_changed.emit)
		made.rejection_changed.connect(document_changed.emit)
		made.replaced.connect(select.bind([]))
		made.asked.connect(asked.emit)
		made.read()
	document = _documents[path]
	builder.scenes.get_or_add(path, _json_path.get_basename() + RigBuilder.PLAYABLE)


func _load_dummy() -> void:
	dummy = null
	if character and dummy_manifest == document.path:
		dummy = character
	elif character and dummy_manifest:
		dummy = RigCharacter.open(RigBuilder.json_of(builder.scenes[dummy_manifest]))


func _on_document_changed() -> void:
	if document and selection and document.at(selection) == null:
		select([])
	document_changed.emit()
