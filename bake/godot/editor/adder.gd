@tool
extends EditorContextMenuPlugin
## "Add as Character" in the FileSystem dock.

signal started
## rigtool refused, or didn't run.
signal failed(error: String)

const RigBuilder := preload("builder.gd")
const RigWidgets := preload("widgets.gd")
const _MODELS := ["glb", "gltf", "vrm", "fbx", "blend"]
const _HOME := "res://characters"

var _builder: RigBuilder


func _init(builder: RigBuilder) -> void:
	_builder = builder


func _popup_menu(paths: PackedStringArray) -> void:
	if Array(paths).any(_is_model):
		add_context_menu_item("Add as Character", add, RigWidgets.icon("Skeleton3D"))


## The largest model is the character, and the other models and the folders hold its clips.
func add(paths: PackedStringArray) -> void:
	var models := Array(paths).filter(_is_model)
	models.sort_custom(func(a: String, b: String) -> bool: return _size(a) > _size(b))
	var files := models + Array(paths).filter(DirAccess.dir_exists_absolute)
	var name: String = models[0].get_file().get_basename()
	var rate: int = ProjectSettings.get_setting("physics/common/physics_ticks_per_second")
	var options := ["--out", RigBuilder.os_path(_free_folder(name)), "--tick-rate", str(rate)]
	var arguments := ["add"] + files.map(RigBuilder.os_path) + options
	started.emit()
	var answer := await _builder.writer.run(arguments, "Adding " + name)
	if answer.error:
		failed.emit(answer.error)
		return
	await _builder.take_up(answer.report.build)
	var scene := ProjectSettings.localize_path(answer.report.build.scene)
	EditorInterface.open_scene_from_path(scene)
	EditorInterface.select_file(scene)
	EditorInterface.set_main_screen_editor("3D")
	if EditorInterface.get_edited_scene_root():
		EditorInterface.get_selection().clear()
		EditorInterface.get_selection().add_node(EditorInterface.get_edited_scene_root())


static func _is_model(path: String) -> bool:
	return path.get_extension().to_lower() in _MODELS and FileAccess.file_exists(path)


static func _size(path: String) -> int:
	var file := FileAccess.open(path, FileAccess.READ)
	return file.get_length() if file else 0


static func _free_folder(name: String) -> String:
	var stem := _HOME.path_join(name.validate_filename())
	var folder := stem
	var number := 1
	while DirAccess.dir_exists_absolute(folder):
		number += 1
		folder = "%s_%d" % [stem, number]
	return folder
