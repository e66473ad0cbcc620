@tool
extends ConfirmationDialog
## Says how to install rigtool, and takes its path.

const RigProgram := preload("program.gd")
const RigWidgets := preload("widgets.gd")
const _HOW := """The plugin runs the rigtool program, which it could not start.

1. With Python 3.11 or later, run this in a copy of rigtool's repository:  pip install .
2. Run this in your project's folder:  rigtool plugin

Or give the path of the program, such as .venv/bin/rigtool or .venv\\Scripts\\rigtool.exe:"""

var _path := LineEdit.new()
var _browser := EditorFileDialog.new()


func _init() -> void:
	title = "Locate rigtool"
	var column := VBoxContainer.new()
	var row := HBoxContainer.new()
	add_child(column)
	column.add_child(RigWidgets.label(_HOW))
	column.add_child(row)
	_path.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_path.text_changed.connect(_check.unbind(1))
	row.add_child(_path)
	row.add_child(RigWidgets.tool_button("Folder", "Browse", _browser.popup_file_dialog))
	_browser.access = EditorFileDialog.ACCESS_FILESYSTEM
	_browser.file_mode = EditorFileDialog.FILE_MODE_OPEN_FILE
	_browser.file_selected.connect(_take)
	add_child(_browser)
	register_text_enter(_path)
	about_to_popup.connect(_check)
	confirmed.connect(_save)


func _take(path: String) -> void:
	_path.text = path
	_check()


func _check() -> void:
	get_ok_button().disabled = not FileAccess.file_exists(_typed_path())


# Windows copies a path with quotes round it.
func _typed_path() -> String:
	return _path.text.strip_edges().trim_prefix('"').trim_suffix('"')


func _save() -> void:
	EditorInterface.get_editor_settings().set_setting(RigProgram.SETTING, _typed_path())
