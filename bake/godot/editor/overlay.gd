@tool
extends RefCounted
## Draws the handles and the hits over a 3D viewport, and takes the mouse for them.

const RigDummyGizmo := preload("dummy_gizmo.gd")
const RigGripGizmo := preload("grip_gizmo.gd")
const RigHandle := preload("handle.gd")
const RigSession := preload("session.gd")
const RigShapeGizmo := preload("shape_gizmo.gd")
const RigStage := preload("stage.gd")
const RigWidgets := preload("widgets.gd")
const _GRAB_PIXELS := 10.0
const _VIEWPORTS := 4
const _TIPS := {
	a = "Move this end",
	b = "Move this end",
	radius = "Change the radius",
	grip = "Move the grip",
	blade = "Aim the blade",
	edge = "Turn the edge",
	feet = "Move the dummy",
	facing = "Turn the dummy",
	top = "Lift the dummy",
}

var _session: RigSession
var _stage: RigStage
var _gizmos: Array[RefCounted]
var _held: RigHandle
# The name of the handle under the mouse, or "".
var _hovered := ""
var _has_moved := false
# From the mouse to the middle of the held handle, so that it doesn't jump.
var _grab_offset: Vector2


func _init(session: RigSession, stage: RigStage) -> void:
	_session = session
	_stage = stage
	_gizmos = [
		RigShapeGizmo.new(session, stage),
		RigGripGizmo.new(session, stage),
		RigDummyGizmo.new(session, stage),
	]
	session.selection_changed.connect(_cancel)


## Those that this camera can see.
func handles(camera: Camera3D) -> Array[RigHandle]:
	var found: Array[RigHandle] = []
	for gizmo in _gizmos if _stage.is_live() else []:
		for handle: RigHandle in gizmo.handles(camera):
			if not camera.is_position_behind(handle.position):
				found.append(handle)
	return found


## Returns whether it has used the event.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	if not _stage.is_live():
		return false
	if _held:
		return _go_on_dragging(camera, event)
	if event is InputEventMouseMotion:
		_hover(_handle_at(camera, event.position))
	if event.is_action_pressed(&"ui_graph_delete") and _session.selection:
		_session.remove_selected()
		return true
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		if event.pressed and not event.alt_pressed:  # with Alt, some schemes orbit
			return _grab(camera, event.position) or _pick(camera, event.position)
	return false


func draw(canvas: Control) -> void:
	var camera := _camera_under(canvas)
	if camera == null or not _stage.is_live():
		return
	var dot := RigWidgets.icon("Editor3DHandle")
	var size := Vector2.ONE * RigWidgets.scaled(14)
	for handle in handles(camera):
		var at := camera.unproject_position(handle.position)
		if handle.anchor.is_finite() and not camera.is_position_behind(handle.anchor):
			canvas.draw_line(camera.unproject_position(handle.anchor), at, Color.WHITE, 1.0, true)
		canvas.draw_texture_rect(dot, Rect2(at - size / 2, size), false)
		if handle.name == _hovered and _held == null:
			_write(
				canvas, at + Vector2(10, 22) * RigWidgets.scaled(1), _TIPS[handle.name], Color.WHITE
			)
	for landing in _session.take.landings if _session.dummy else []:
		var point: Vector3 = _stage.transform * landing.hit.point
		if not camera.is_position_behind(point):
			_draw_landing(canvas, camera.unproject_position(point), landing)


func _draw_landing(canvas: Control, at: Vector2, landing: Dictionary) -> void:
	var colour := Color(RigWidgets.COLOURS.events, 1.0 if landing.tick <= _session.tick else 0.5)
	var text := "%s, tick %d" % [landing.hit.hurtbox.name, landing.tick]
	canvas.draw_circle(at, RigWidgets.scaled(6), Color.BLACK, true, -1.0, true)
	canvas.draw_circle(at, RigWidgets.scaled(4.5), colour, true, -1.0, true)
	_write(canvas, at + Vector2(10, -14) * RigWidgets.scaled(1), text, colour)


static func _write(canvas: Control, at: Vector2, text: String, colour: Color) -> void:
	var font := canvas.get_theme_font(&"bold", &"EditorFonts")
	var size := canvas.get_theme_font_size(&"bold_size", &"EditorFonts")
	canvas.draw_string_outline(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, 5, Color.BLACK)
	canvas.draw_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, colour)


static func _camera_under(canvas: Control) -> Camera3D:
	for index in _VIEWPORTS:
		var viewport := EditorInterface.get_editor_viewport_3d(index)
		if canvas.get_parent().is_ancestor_of(viewport):
			return viewport.get_camera_3d()
	return null


func _handle_at(camera: Camera3D, mouse: Vector2) -> RigHandle:
	var found: RigHandle
	var nearest := RigWidgets.scaled(_GRAB_PIXELS)
	for handle in handles(camera):
		var distance := camera.unproject_position(handle.position).distance_to(mouse)
		if distance < nearest:
			nearest = distance
			found = handle
	return found


func _hover(handle: RigHandle) -> void:
	var name := handle.name if handle else ""
	if name != _hovered:
		_hovered = name
		_stage.redraw()


func _grab(camera: Camera3D, mouse: Vector2) -> bool:
	_held = _handle_at(camera, mouse)
	if _held:
		_grab_offset = camera.unproject_position(_held.position) - mouse
		_has_moved = false
		_session.pause_at(_session.tick)
	return _held != null


func _go_on_dragging(camera: Camera3D, event: InputEvent) -> bool:
	var button: int = event.button_index if event is InputEventMouseButton else MOUSE_BUTTON_NONE
	if event is InputEventMouseMotion:
		var mouse: Vector2 = event.position + _grab_offset
		var plane := Plane(
			Vector3.UP if _held.is_on_ground else camera.global_basis.z, _held.position
		)
		var to: Variant = plane.intersects_ray(
			camera.project_ray_origin(mouse), camera.project_ray_normal(mouse)
		)
		if to != null and (_has_moved or event.relative):
			_has_moved = true
			_held.on_drag.call(to)
	elif button == MOUSE_BUTTON_RIGHT or event.is_action_pressed(&"ui_cancel"):
		_cancel()
	elif button == MOUSE_BUTTON_LEFT and not event.is_pressed():
		var dropped := _held
		_held = null
		if _has_moved and dropped.on_drop.is_valid():
			dropped.on_drop.call()
	return true


func _cancel() -> void:
	var dropped := _held
	_held = null
	if dropped and _has_moved:
		dropped.on_cancel.call()


# Selects the shape whose axis is nearest the mouse, of those under it.
func _pick(camera: Camera3D, mouse: Vector2) -> bool:
	# While the fighter itself is selected, clicks belong to Godot's own gizmo.
	if EditorInterface.get_selection().get_selected_nodes():
		return false
	var from := camera.project_ray_origin(mouse)
	var to := from + camera.project_ray_normal(mouse) * camera.far
	var shapes := _stage.shapes()
	var best := []
	var nearest := 1.0
	for key in shapes:
		var ends := _stage.placed(key, shapes[key])
		var pair := Geometry3D.get_closest_points_between_segments(from, to, ends.a, ends.b)
		var share: float = pair[0].distance_to(pair[1]) / ends.radius
		var is_drawn: bool = _stage.shows_hurtboxes or key[0] != "hurtboxes"
		if share < nearest and is_drawn and _session.document.at(key) != null:
			nearest = share
			best = key
	if best:
		_session.select(best)
	return not best.is_empty()
