@tool
extends RefCounted
## Where the rigtool program is.

## In the editor's settings, since it differs from one machine to the next.
const SETTING := "rigtool/program"
## Left by `rigtool plugin`. An editor that is started from the desktop has no shell's PATH.
const _NOTE := "res://.godot/rigtool_program"


## Lists the setting in the editor's settings.
static func register() -> void:
	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(SETTING):
		settings.set_setting(SETTING, "")
	settings.set_initial_value(SETTING, "", false)
	settings.add_property_info(
		{name = SETTING, type = TYPE_STRING, hint = PROPERTY_HINT_GLOBAL_FILE}
	)


## Its path, or "".
static func find() -> String:
	var is_windows := OS.has_feature("windows")
	var places: Array[String] = [EditorInterface.get_editor_settings().get_setting(SETTING)]
	if FileAccess.file_exists(_NOTE):
		places.append(FileAccess.get_file_as_string(_NOTE))
	var folders := OS.get_environment("PATH").split(";" if is_windows else ":", false)
	folders.append(OS.get_environment("USERPROFILE" if is_windows else "HOME") + "/.local/bin")
	for folder in folders:
		places.append(folder.path_join("rigtool.exe" if is_windows else "rigtool"))
	for place in places:
		if place.is_absolute_path() and FileAccess.file_exists(place):
			return place
	return ""
