@tool
extends EditorPlugin
## Has the editor save its settings in the scratch project when it quits.
## A self-contained Godot keeps them beside its executable, whatever its home is.


func _init() -> void:
	var settings := EditorInterface.get_editor_settings()
	settings.resource_path = "res://.godot/editor_settings.tres"
	# Nothing here is kept, so packing it would only cost time.
	settings.set_setting("filesystem/on_save/compress_binary_resources", false)
