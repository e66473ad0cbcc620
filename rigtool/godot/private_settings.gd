@tool
extends EditorPlugin
## Has the editor save its settings in the scratch project when it quits.
## A self-contained Godot keeps them beside its executable, whatever its home is.


func _init() -> void:
	EditorInterface.get_editor_settings().resource_path = "res://.godot/editor_settings.tres"
