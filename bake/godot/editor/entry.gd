@tool
extends RefCounted
## One of the manifest's tables, as the inspector shows it.

const RigDocument := preload("document.gd")
const RigUnits := preload("../units.gd")
## A slider sends many values, and only the one that it rests on is saved.
const _REST_S := 0.35
const _SHAPE := ["name", "prop", "bone", "offset", "to", "to_offset", "radius", "tags", "data"]
const _PLACE := ["bone", "offset", "to", "to_offset"]
## By the manifest's key, the title and the fields of its tables.
const _KINDS := {
	hurtboxes = ["Hurtbox", _SHAPE, ["priority", "enabled"]],
	hits = ["Hitbox", ["start", "ticks"], _SHAPE],
	invulnerable = ["Invulnerable Window", ["start", "ticks"]],
	cancel = ["Cancel Window", ["start", "ticks", "into"]],
	events = ["Event", ["tick", "name", "data"]],
	pin = ["Pin", ["tick", "at"]],
	props = ["Prop", ["bone", "offset", "rotation", "scale", "shown"]],
	moves = ["Move", ["clip", "ticks", "mirror", "tags", "data"]],
	states = ["State", ["clip", "ticks", "mirror", "tags", "data"]],
}
const _RANGES := {
	start = "0,600,1,or_greater,hide_slider",
	tick = "0,600,1,or_greater,hide_slider",
	ticks = "0,600,1,or_greater,hide_slider",
	radius = "0,2,0.001,or_greater,suffix:m",
	at = "0,10,0.001,or_greater,suffix:s",
	scale = "0.01,4,0.001,or_greater",
	offset = "-2,2,0.001,or_less,or_greater,hide_slider,suffix:m",
	to_offset = "-2,2,0.001,or_less,or_greater,hide_slider,suffix:m",
	rotation = "-180,180,0.1,or_less,or_greater,degrees",
}
## What each field shows when its key is left out. Setting it to that takes the key out.
const _UNSET := {
	name = "",
	prop = "",
	bone = "",
	to = "",
	clip = "",
	offset = Vector3.ZERO,
	to_offset = Vector3.ZERO,
	rotation = Vector3.ZERO,
	radius = 0.0,
	at = 0.0,
	scale = 1.0,
	start = 0,
	tick = 0,
	ticks = 0,
	priority = 0,
	enabled = true,
	shown = true,
	mirror = false,
	tags = [],
	into = [],
	data = {},
}
const _REQUIRED := ["start", "tick"]

var key: Array
## By field, what the build has chosen where the manifest says nothing.
var built := {}

var _document: RigDocument
var _fields := []
var _bones: PackedStringArray
# By field, what the inspector has set and has yet to be saved.
var _typed := {}
var _changes := 0


func _init(document: RigDocument, table_key: Array, bones: PackedStringArray) -> void:
	_document = document
	key = table_key
	_bones = bones
	for group: Array in _kind_of(key).slice(1):
		_fields += group


## Such as "Hitbox".
static func title_of(table_key: Array) -> String:
	return _kind_of(table_key)[0]


static func _kind_of(table_key: Array) -> Array:
	return _KINDS[table_key[2] if table_key.size() > 2 else table_key[0]]


func _get_property_list() -> Array[Dictionary]:
	var read_only := PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_READ_ONLY
	var listed: Array[Dictionary] = [
		{
			name = title_of(key),
			type = TYPE_NIL,
			usage = PROPERTY_USAGE_CATEGORY,
			hint_string = get_script().resource_path
		},
		{name = "written_in", type = TYPE_STRING, usage = read_only},
	]
	for field: String in _fields:
		var property := {name = field, type = typeof(_get(field)), usage = PROPERTY_USAGE_EDITOR}
		if _RANGES.has(field):
			property.merge({hint = PROPERTY_HINT_RANGE, hint_string = _RANGES[field]})
		elif field in ["bone", "to", "prop"]:
			var names: Array = _document.at(["props"], {}).keys() if field == "prop" else _bones
			property.merge({hint = PROPERTY_HINT_ENUM_SUGGESTION, hint_string = ",".join(names)})
		listed.append(property)
	return listed


func _get(property: StringName) -> Variant:
	var field := String(property)
	if not is_instance_valid(_document):
		return null
	if field == "written_in":
		return _document.place_of(key)
	if field not in _fields:
		return null
	if _typed.has(field):
		return _typed[field]
	var written: Variant = _document.at(key + [field], built.get(field))
	match typeof(_UNSET[field]):
		TYPE_ARRAY when written is String:
			written = PackedStringArray([written])
		TYPE_ARRAY:
			written = PackedStringArray(written if written else [])
		TYPE_VECTOR3 when written is Array and written.size() == 3:
			written = RigUnits.vector(written)
		TYPE_DICTIONARY:
			written = written.duplicate(true) if written is Dictionary else {}
		TYPE_FLOAT when written is int:
			written = float(written)
		var type when typeof(written) != type:
			written = _UNSET[field]
	return written


func _set(property: StringName, value: Variant) -> bool:
	if String(property) not in _fields:
		return false
	_typed[String(property)] = value
	_save_at_rest()
	return true


func _property_can_revert(property: StringName) -> bool:
	var field := String(property)
	var is_optional := field in _fields and field not in _REQUIRED
	return is_optional and is_instance_valid(_document) and _document.at(key + [field]) != null


func _property_get_revert(property: StringName) -> Variant:
	var unset: Variant = _UNSET.get(String(property))
	if unset is Array:
		return PackedStringArray()
	return {} if unset is Dictionary else unset  # the constant's own is read-only


# The inspector asks for these four by name.
func _get_editor_name() -> String:
	return " › ".join(key.slice(1) if key.size() > 2 else key)


# The document records its own steps in the history.
func _dont_undo_redo() -> bool:
	return true


func _hide_script_from_inspector() -> bool:
	return true


func _hide_metadata_from_inspector() -> bool:
	return true


func _save_at_rest() -> void:
	_changes += 1
	var change := _changes
	# A lambda keeps this alive, should the inspector move on meanwhile.
	Engine.get_main_loop().create_timer(_REST_S).timeout.connect(func() -> void: _save(change))


func _save(change: int) -> void:
	if change != _changes or not is_instance_valid(_document) or _document.at(key) == null:
		return
	if Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		_save_at_rest()
		return
	var edits := []
	var table: Dictionary = _document.at(key).duplicate()
	for field: String in _typed:
		edits += _change(table, field, _written(_typed[field]))
	var title := "Set %s of %s" % [_typed.keys()[-1], title_of(key)]
	_typed = _typed_blanks()
	_document.edit(title, edits)


# A list with a row that is still blank stays as typed, so that the row doesn't vanish.
func _typed_blanks() -> Dictionary:
	var kept := {}
	for field: String in _typed:
		if _typed[field] is PackedStringArray and "" in _typed[field]:
			kept[field] = _typed[field]
	return kept


# Sets a field of the table, and returns the edits that do the same to the manifest.
func _change(table: Dictionary, field: String, value: Variant) -> Array:
	var is_unset: bool = value == _written(_UNSET[field]) and field not in _REQUIRED
	var edits := []
	for name: String in [field] if is_unset else _displaced_by(field):
		if table.erase(name):
			edits.append(RigDocument.removing(key + [name]))
	if not is_unset and var_to_str(value) != var_to_str(table.get(field)):
		table[field] = value
		edits.append(RigDocument.setting(key + [field], value))
	return edits


# A shape is on a prop or on bones, and never on both.
func _displaced_by(field: String) -> Array:
	if field == "prop":
		return _PLACE
	return ["prop"] if field in _PLACE and key[0] != "props" else []


static func _written(value: Variant) -> Variant:
	if value is Vector3:
		return RigDocument.numbers(value, 0.0001)
	if value is PackedStringArray:
		return Array(value).filter(func(text: String) -> bool: return text != "")
	return value
