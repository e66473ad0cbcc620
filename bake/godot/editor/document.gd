@tool
extends Node
## An open manifest: its values, and the edits on their way to `rigtool edit`.
##
## A key is an array such as [code]["moves", "jab", "hits", 0][/code].

## [member values] are new. An edit shows in them at once, before it is saved.
signal changed
## Someone else has changed the file, so a key may now mean another value.
signal replaced
## No edit is waiting any more.
signal settled
## [member rejection] is new.
signal rejection_changed
## An edit is of a value from an included file, and waits for [method decide].
signal asked(document: Node, file: String, line: int)
signal decided(included: String)

const RigBuilder := preload("builder.gd")
const _CHANGED_ON_DISK := "The manifest has changed on disk since, and was left as it is."

var path: String
## What the files say, merged. Empty until they have been read.
var values := {}
## Why the last edit wasn't saved, or "".
var rejection := ""

var _builder: RigBuilder
var _history: EditorUndoRedoManager
var _version := ""
var _places := []
# Each is a {change, is_wanted}: one that isn't wanted is taken back.
var _queue: Array[Dictionary] = []
# A step can't be taken out of the editor's history, so a change enters it only once it is saved.
var _unrecorded: Array[RigChange] = []
var _rejected: RigChange
var _is_saving := false


## One step of the editor's history.
class RigChange:
	var title: String
	## Those that make it or, once it is made, take it back.
	var edits: Array
	var is_made := false
	## What the files must be at for `edits` to apply. Empty before the first try.
	var version := ""


func _init(manifest: String, builder: RigBuilder, history: EditorUndoRedoManager) -> void:
	path = manifest
	_builder = builder
	_history = history
	builder.noticed.connect(_on_noticed)


# Undo means the newest edit, even if the history doesn't have it yet.
func _input(event: InputEvent) -> void:
	if _unrecorded and event.is_action_pressed(&"ui_undo", false, true):
		get_viewport().set_input_as_handled()
		_enqueue(_unrecorded.pop_back(), false)


static func setting(key: Array, value: Variant) -> Dictionary:
	return {op = "set", key = key, value = value}


static func adding(list_key: Array, value: Variant) -> Dictionary:
	return {op = "add", key = list_key, value = value}


static func removing(key: Array) -> Dictionary:
	return {op = "remove", key = key}


## A vector as a manifest has it, rounded to [param step].
static func numbers(vector: Vector3, step: float) -> Array:
	return [snappedf(vector.x, step), snappedf(vector.y, step), snappedf(vector.z, step)]


func is_settled() -> bool:
	return not _is_saving


## The value at a key, or [param otherwise].
func at(key: Array, otherwise: Variant = null) -> Variant:
	var found: Variant = values
	for part: Variant in key:
		var is_in_list: bool = found is Array and part is int and part < found.size()
		if not (is_in_list or (found is Dictionary and found.has(part))):
			return otherwise
		found = found[part]
	return found


## Where a table is written, as "line 3 of file"; or "".
func place_of(key: Array) -> String:
	for place: Dictionary in _places:
		if place.key.slice(0, key.size()) == key:
			var note := " (included)" if place.is_included else ""
			return "line %s of %s%s" % [place.line, place.file.get_file(), note]
	return ""


## Saves and builds the edits, as one step that can be undone.
func edit(title: String, edits: Array) -> void:
	if edits.is_empty() or values.is_empty():
		return
	var change := RigChange.new()
	change.title = title
	change.edits = edits
	_unrecorded.append(change)
	edits.map(_show_at_once)
	_enqueue(change, true)


## Replaces the hurtboxes by fitted ones, as one step that can be undone.
func fit() -> void:
	var answer := await _builder.writer.run(["fit", path, "--if-version", _version], "Fitting")
	_reject(null, answer.error)
	if answer.error or not answer.report.written:
		return
	var change := RigChange.new()
	change.title = "Fit Hurtboxes"
	change.edits = answer.report.undo
	change.is_made = true
	change.version = answer.report.version
	_record(change)


## Answers [signal asked] with "override", "edit", or "" to drop the edit.
func decide(included: String) -> void:
	decided.emit(included)


func can_retry() -> bool:
	return _rejected != null


## Makes the rejected edit again, on the manifest as it is now.
func retry() -> void:
	edit(_rejected.title, _rejected.edits)


func dismiss() -> void:
	_reject(null, "")


## Reads the files again.
func read() -> void:
	var answer := await _builder.writer.run(["values", path])
	if _queue:  # they are read again after these edits
		return
	var report: Dictionary = answer.report if answer.report else {}
	var is_replaced: bool = report.get("version", "") != _version
	_version = report.get("version", "")
	values = report.get("values", {})
	_places = report.get("places", [])
	if is_replaced:
		replaced.emit()
	changed.emit()
	if values:  # so that the next edit of a shape finds most of its build done
		_builder.writer.ask("HeadStart", path)


func _on_noticed(manifest: String) -> void:
	if manifest == path and is_settled():
		read()


func _record(change: RigChange) -> void:
	# The last argument says that it leaves nothing unsaved.
	_history.create_action(change.title, UndoRedo.MERGE_DISABLE, change, false, false)
	_history.force_fixed_history()
	_history.add_do_method(self, &"_enqueue", change, true)
	_history.add_undo_method(self, &"_enqueue", change, false)
	_history.commit_action()


func _enqueue(change: RigChange, is_wanted: bool) -> void:
	_queue.append({change = change, is_wanted = is_wanted})
	if not _is_saving:
		_is_saving = true
		_save_queue()
	changed.emit()


func _save_queue() -> void:
	while _queue:
		var change: RigChange = _queue[0].change
		if change.is_made != _queue[0].is_wanted and change.edits:
			await _save(change, "refuse")
		_unrecorded.erase(change)
		_queue.pop_front()
		if _queue.is_empty():
			await read()
	_is_saving = false
	settled.emit()


func _save(change: RigChange, included: String) -> void:
	var is_new := change.version.is_empty()
	var arguments := ["edit", path, "--edits", "-", "--build", "--included", included]
	arguments += ["--if-version", _version if is_new else change.version]
	var answer := await _builder.writer.run(
		arguments, _builder.writer.SAVING, JSON.stringify(change.edits, "", false)
	)
	if not answer.error:
		change.edits = answer.report.undo
		change.is_made = not change.is_made
		change.version = answer.report.version
		_version = change.version
		_reject(null, "")
		if change in _unrecorded:
			_unrecorded.erase(change)
			_record(change)
		await _builder.take_up(answer.report.build)
		return
	var fault: Dictionary = answer.report.error if answer.report else {}
	if fault.get("is_included") and included == "refuse":
		asked.emit(self, fault.file, fault.line if fault.line else 0)
		var choice: String = await decided
		if choice:
			await _save(change, choice)
	else:
		var reason: String = _CHANGED_ON_DISK if fault.get("is_stale") else answer.error
		var what := change.title if is_new else "The undo or redo of " + change.title
		_reject(change if is_new else null, "%s wasn't saved. %s" % [what, reason])


func _reject(change: RigChange, reason: String) -> void:
	_rejected = change
	rejection = reason
	rejection_changed.emit()


func _show_at_once(edit_made: Dictionary) -> void:
	var key: Array = edit_made.key
	var holder: Variant = at(key.slice(0, -1))
	var value: Variant = edit_made.duplicate(true).get("value")
	if holder == null:
		return
	match edit_made.op:
		"add":
			holder.get_or_add(key[-1], []).append(value)
		"set" when holder is Dictionary:
			holder[key[-1]] = value
		"remove" when holder is Dictionary:
			holder.erase(key[-1])
		"remove" when at(key) != null:
			holder.remove_at(key[-1])
