@tool
extends EditorExportPlugin
## Leaves the plugin's own scripts, which no game loads, out of an export.


func _get_name() -> String:
	return "Rigtool"


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path.get_base_dir() == get_script().resource_path.get_base_dir():
		skip()
