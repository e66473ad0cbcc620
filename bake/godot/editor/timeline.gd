@tool
extends Control
## The state's ticks, with its windows, events, pin and length to drag.

const RigDocument := preload("document.gd")
const RigEntry := preload("entry.gd")
const RigSession := preload("session.gd")
const RigTimelineLayout := preload("timeline_layout.gd")
const RigTimelineMenu := preload("timeline_menu.gd")
const RigTimelinePainter := preload("timeline_painter.gd")
const RigWidgets := preload("widgets.gd")

## Where everything is.
var layout: RigTimelineLayout
var menu: RigTimelineMenu

var _session: RigSession
# What the mouse holds: a part that `layout.part_at` gave, with the tick where it took hold.
var _held := {}


func _init(session: RigSession) -> void:
	_session = session
	layout = RigTimelineLayout.new(session)
	menu = RigTimelineMenu.new(session)
	add_child(menu)
	focus_mode = Control.FOCUS_ALL
	clip_contents = true
	size_flags_horizontal = Control.SIZE_EXPAND_FILL
	size_flags_vertical = Control.SIZE_EXPAND_FILL
	for change: Signal in [resized, session.take_changed, session.document_changed]:
		change.connect(_lay_out)
	for change: Signal in [session.tick_changed, session.dummy_changed, session.selection_changed]:
		change.connect(queue_redraw)


func _draw() -> void:
	if _session.take:
		RigTimelinePainter.new(self, layout, _session).paint()


func _gui_input(event: InputEvent) -> void:
	if _session.take == null:
		return
	if event is InputEventMouseMotion:
		_on_motion(event.position)
	elif event is InputEventMouseButton:
		_on_button(event)
	elif event.is_action_pressed(&"ui_cancel") and _held:
		_let_go()
	elif (
		event.is_action_pressed(&"ui_graph_delete") or event.is_action_pressed(&"ui_text_backspace")
	):
		_session.remove_selected()
	elif event.is_action_pressed(&"ui_left", true) or event.is_action_pressed(&"ui_right", true):
		_session.pause_at(_session.tick + (-1 if event.is_action(&"ui_left") else 1))
	else:
		return
	accept_event()


func _get_tooltip(at: Vector2) -> String:
	match layout.part_at(at).get("part"):
		"add":
			return "Add one on the current tick."
		"length":
			return "Drag to change how many ticks it lasts."
		"lane":
			return "Drag or right-click to add one."
		"whole", "start", "end":
			return "Drag it to move it, or a window's edge to resize it. Delete removes it."
	return ""


func _lay_out() -> void:
	if _session.take:
		layout.update(size.x)
		custom_minimum_size.y = layout.height
	queue_redraw()


func _on_button(event: InputEventMouseButton) -> void:
	var under := layout.part_at(event.position)
	var tick := layout.tick_at(event.position.x)
	if event.button_index == MOUSE_BUTTON_LEFT and not event.pressed:
		_drop()
	elif event.button_index == MOUSE_BUTTON_RIGHT and event.pressed and _held:
		_let_go()
	elif event.button_index == MOUSE_BUTTON_RIGHT and event.pressed and under.has("kind"):
		_session.select(under.get("key", []))
		menu.offer(under.kind, tick, get_screen_position() + event.position)
	elif event.button_index == MOUSE_BUTTON_LEFT and under.get("part") == "add":
		_session.select([])
		menu.add_or_offer(under.kind, _session.tick, 0, get_screen_position() + event.position)
	elif event.button_index == MOUSE_BUTTON_LEFT and under:
		_held = under.merged({grabbed = tick, mouse = event.position})
		if under.part == "ruler":
			_session.pause_at(tick)
		elif under.part != "length":
			_session.select(under.get("key", []))
		if under.has("key") and _session.tick not in range(under.span.x, under.span.y):
			_session.pause_at(under.span.x)


func _on_motion(at: Vector2) -> void:
	var part: String = (_held if _held else layout.part_at(at)).get("part", "")
	mouse_default_cursor_shape = (
		CURSOR_HSIZE if part in ["start", "end", "length"] else CURSOR_ARROW
	)
	if _held.is_empty():
		return
	if part == "ruler":
		_session.pause_at(layout.tick_at(at.x))
	elif layout.dragged or absf(at.x - _held.mouse.x) > RigWidgets.scaled(3):
		var span := _dragged_span(at.x)
		layout.dragged = _held.merged({span = span}, true)
		if part != "length":
			_session.pause_at(span.y - 1 if part == "end" else span.x)
		_lay_out()


# From its first tick to the one after its last.
func _dragged_span(x: float) -> Vector2i:
	var span: Vector2i = _held.get("span", Vector2i.ZERO)
	var tick := layout.tick_at(x)
	var edge := layout.edge_at(x)
	match _held.part:
		"length":
			span = Vector2i(0, maxi(edge, 1))
		"start":
			span.x = clampi(edge, 0, span.y - 1)
		"end":
			span.y = maxi(mini(edge, layout.ticks), span.x + 1)
		"lane":
			span = Vector2i(mini(tick, _held.grabbed), maxi(tick, _held.grabbed) + 1)
		"whole":
			var most := maxi(layout.ticks - span.y, -span.x)
			span += Vector2i.ONE * clampi(tick - _held.grabbed, -span.x, most)
	return span


func _drop() -> void:
	var dragged := layout.dragged
	var held := _held
	_let_go()
	if dragged.is_empty() or dragged.span == held.get("span"):
		return
	var span: Vector2i = dragged.span
	if dragged.part == "lane":
		var mouse := get_screen_position() + get_local_mouse_position()
		menu.add_or_offer(dragged.kind, span.x, span.y - span.x, mouse)
	elif dragged.part == "length":
		var key := _session.state_key() + ["ticks"]
		_session.document.edit("Change Length", [RigDocument.setting(key, span.y)])
	else:
		var values := {tick = span.x}
		if dragged.kind in RigTimelineLayout.WINDOWS:
			values = {start = span.x, ticks = span.y - span.x}
		var edits := []
		for name: String in values:
			edits.append(RigDocument.setting(dragged.key + [name], values[name]))
		_session.document.edit("Retime " + RigEntry.title_of(dragged.key), edits)


func _let_go() -> void:
	_held = {}
	layout.dragged = {}
	_lay_out()
