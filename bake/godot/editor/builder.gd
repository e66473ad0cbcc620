@tool
extends Node
## Keeps the project's characters built, and has the editor take up what a build wrote.

## A manifest or one of its sources has changed on disk, and its build has been tried.
signal noticed(manifest: String)
## A character has new files, and the editor has them.
signal built(manifest: String)
## Something in [member errors] has changed.
signal errors_changed

const RigWorker := preload("worker.gd")
const PLAYABLE := "_playable.tscn"
const _LEAST_WAIT_S := 1.0
## A large project takes longer to look through, so it is looked through less often.
const _WAIT_PER_LOOK := 10.0
## The driver reads these from disk itself, so the editor needn't hear of them.
const _DATA_FILES := [".json", ".bin", ".dat", "_export.tres"]

## For all that writes, so that no two builds overlap.
var writer := RigWorker.new()
## For checks, which may take long and must not hold an edit up.
var reader := RigWorker.new()
## By manifest, the playable scene of each character that has built.
var scenes: Dictionary[String, String] = {}
## By manifest, why its last build failed. Under "", why rigtool didn't run.
var errors: Dictionary[String, String] = {}

var _timer := Timer.new()
var _is_importing := false
# By manifest, that of the JSON that the editor last took up.
var _hashes: Dictionary[String, String] = {}


func _ready() -> void:
	for child: Node in [_timer, reader, writer]:  # the timer must be the last to leave
		add_child(child)
	_timer.one_shot = true
	_timer.timeout.connect(_build_changed)
	if not Array(OS.get_cmdline_args()).any(_is_export_option):
		_timer.start(_LEAST_WAIT_S)
	var files := EditorInterface.get_resource_filesystem()
	files.resources_reimporting.connect(_note_importing.bind(true).unbind(1))
	files.resources_reimported.connect(_note_importing.bind(false).unbind(1))


## Builds one character, if it is out of date.
func build(manifest: String) -> void:
	var answer := await writer.run(["build", manifest], "Building")
	_note_error(manifest, answer.error)
	if not answer.error:
		await take_up(answer.report.characters[0])
	elif not errors.has("") and answer.error != RigWorker.CLOSED:
		EditorInterface.get_editor_toaster().push_toast(
			"rigtool: " + answer.error, EditorToaster.SEVERITY_WARNING
		)
	noticed.emit(manifest)


## Has the editor import and reload what a build's report lists.
func take_up(report: Dictionary) -> void:
	var manifest := os_path(report.manifest)
	var written: Array = report.written.map(ProjectSettings.localize_path)
	var scene := ProjectSettings.localize_path(report.scene if report.scene else "")
	_note_error(manifest, "")
	if not (scene.begins_with("res://") and scene.ends_with(PLAYABLE)):
		return  # it only bakes, or is another project's
	var build_hash := FileAccess.get_md5(json_of(scene))
	if written.is_empty() and _hashes.get(manifest, build_hash) != build_hash:
		written = [scene.trim_suffix(PLAYABLE) + ".tscn"]  # built outside the editor
	_hashes[manifest] = build_hash
	scenes[manifest] = scene
	if not written.all(_is_data_file):
		await _import(written)
	if written:
		built.emit(manifest)


func _note_error(manifest: String, error: String) -> void:
	if errors.get(manifest, "") != error:
		errors[manifest] = error
		if error.is_empty():
			errors.erase(manifest)
		errors_changed.emit()


## One spelling for each file, which rigtool can open.
static func os_path(path: String) -> String:
	return ProjectSettings.globalize_path(path).replace("\\", "/").simplify_path()


static func json_of(playable_scene: String) -> String:
	return playable_scene.trim_suffix(PLAYABLE) + ".json"


# An export from the command line must take the files as they are.
static func _is_export_option(argument: String) -> bool:
	return argument.begins_with("--export-")


static func _is_data_file(path: String) -> bool:
	return _DATA_FILES.any(func(ending: String) -> bool: return path.ends_with(ending))


func _build_changed() -> void:
	# `godot --import` is over when its scan is, so it builds nothing.
	if not writer.is_idle() or EditorInterface.get_resource_filesystem().is_scanning():
		_timer.start(_LEAST_WAIT_S)
		return
	# The manifest of a fighter that has been opened may lie outside the project.
	var answer := await writer.ask("Changed", [os_path("res://")] + scenes.keys())
	_note_error("", answer.error)
	for manifest: String in answer.report.manifests if answer.report else []:
		await build(os_path(manifest))
	var took_s: float = answer.report.took_s if answer.report else 0.0
	_timer.start(maxf(_LEAST_WAIT_S, _WAIT_PER_LOOK * took_s))


func _import(written: Array) -> void:
	var files := EditorInterface.get_resource_filesystem()
	await _until_settled()
	# A scan goes by whole seconds, and would miss a model that is written twice in one.
	for path: String in written:
		if path.ends_with(".glb") and files.get_file_type(path):
			files.reimport_files([path])
	await _until_settled()
	files.scan()
	await files.sources_changed  # which comes after the imports
	await _until_settled()
	for path: String in written:
		if path.ends_with(".tscn") and ResourceLoader.has_cached(path):
			ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
	# Godot itself asks about a scene in another tab, or one that the user has changed.
	var root := EditorInterface.get_edited_scene_root()
	if root and root.scene_file_path in written:
		var history := EditorInterface.get_editor_undo_redo()
		if not history.get_history_undo_redo(history.get_object_history_id(root)).has_undo():
			EditorInterface.reload_scene_from_path(root.scene_file_path)


# An import runs frames of its own, in which it doesn't count as a scan.
func _until_settled() -> void:
	var files := EditorInterface.get_resource_filesystem()
	await get_tree().process_frame
	while files.is_scanning() or _is_importing:
		await get_tree().process_frame


func _note_importing(is_importing: bool) -> void:
	_is_importing = is_importing
