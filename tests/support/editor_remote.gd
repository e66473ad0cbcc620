@tool
extends EditorPlugin
## Lets a test ask a running editor things: each request file holds the body of a function.

const _HEAD := '@tool\nextends "res://addons/remote/remote.gd"\nfunc run():\n'

## The plugin under test, or null while it is off.
var rig: EditorPlugin:
	get:
		for node in EditorInterface.get_base_control().get_parent().get_children():
			if node.get_script() and node.get_script().resource_path.ends_with("editor/plugin.gd"):
				return node
		return null

var _is_busy := false


# A software renderer would take most of the test's time, so only a screenshot draws.
func _enter_tree() -> void:
	RenderingServer.render_loop_enabled = false


func _process(_delta: float) -> void:
	var folder := OS.get_environment("REMOTE_FOLDER")
	if _is_busy or not FileAccess.file_exists(folder + "/request"):
		return
	_is_busy = true
	var script := GDScript.new()
	script.source_code = _HEAD + FileAccess.get_file_as_string(folder + "/request").indent("\t")
	DirAccess.remove_absolute(folder + "/request")
	var result: Variant = "the request doesn't compile"
	if script.reload() == OK:
		var runner: Node = script.new()
		result = await runner.run()
		runner.free()
	FileAccess.open(folder + "/part", FileAccess.WRITE).store_string(JSON.stringify(result))
	DirAccess.rename_absolute(folder + "/part", folder + "/answer")
	_is_busy = false


## Where a point of a control is on the screen; by default, its middle.
func spot(control: Control, at := Vector2.INF) -> Array:
	var point := control.get_screen_position() + (at if at.is_finite() else control.size / 2)
	return [roundi(point.x), roundi(point.y)]


## Where the row with this text is, in any tree that shows inside a node; or null.
func row(inside: Node, text: String) -> Variant:
	for tree: Tree in inside.find_children("*", "Tree", true, false):
		var item := tree.get_root() if tree.is_visible_in_tree() else null
		while item and item.get_text(0) != text:
			item = item.get_next_visible()
		if item:
			tree.scroll_to_item(item)
			return spot(tree, tree.get_item_area_rect(item).get_center())
	return null


## The menu that is open and has this item; or null.
func menu_with(text: String) -> PopupMenu:
	for menu: PopupMenu in Engine.get_main_loop().root.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count if menu.visible else 0:
			if menu.get_item_text(index) == text:
				return menu
	return null


## A drag with the left button, between two points of a control.
func drag_in(control: Control, start: Vector2, end: Vector2) -> void:
	var button := InputEventMouseButton.new()
	var motion := InputEventMouseMotion.new()
	button.button_index = MOUSE_BUTTON_LEFT
	button.pressed = true
	button.position = start
	motion.position = end
	control._gui_input(button)
	control._gui_input(motion)
	button.pressed = false
	control._gui_input(button)


func press_undo() -> void:
	var keys := InputEventKey.new()
	keys.keycode = KEY_Z
	keys.ctrl_pressed = true
	keys.pressed = true
	Engine.get_main_loop().root.push_input(keys)


func camera() -> Camera3D:
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


## The handle of this name in the 3D view; or null.
func handle(handle_name: String) -> RefCounted:
	for each: RefCounted in rig.overlay.handles(camera()):
		if each.name == handle_name:
			return each
	return null


## Where a point of the world is on the screen.
func spot_in_view(point: Vector3) -> Array:
	return spot(camera().get_viewport().get_parent(), camera().unproject_position(point))


## Whether the editor shows a progress bar, which takes all input.
func is_loading() -> bool:
	var bars: Array = Engine.get_main_loop().root.find_children("*", "ProgressDialog", true, false)
	return bars.any(func(bar: Node) -> bool: return bar.visible)


## Whether all edits are saved, and rigtool is writing nothing.
func is_settled() -> bool:
	var document: Node = rig.session.document
	return document and document.values and document.is_settled() and rig.stage.is_live()
