@tool
extends EditorExportPlugin
## Leaves the plugin's own scripts, which no game loads, out of an export.


# Export plugins run in the order of their names, and this must come before "GDScript".
func _get_name() -> String:
	return "EditorOnlyRigtool"


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path.get_base_dir() == get_script().resource_path.get_base_dir():
		skip()
