@tool
extends RefCounted
## Draws the timeline.

const RigSession := preload("session.gd")
const RigTimelineLayout := preload("timeline_layout.gd")
const RigWidgets := preload("widgets.gd")

var _canvas: Control
var _layout: RigTimelineLayout
var _session: RigSession
var _font: Font
var _font_size: int
var _ink: Color


func _init(canvas: Control, layout: RigTimelineLayout, session: RigSession) -> void:
	_canvas = canvas
	_layout = layout
	_session = session
	_font = canvas.get_theme_font(&"font", &"Label")
	_font_size = canvas.get_theme_font_size(&"font_size", &"Label")
	_ink = canvas.get_theme_color(&"font_color", &"Label")


func paint() -> void:
	var size := _canvas.size
	var back := _canvas.get_theme_stylebox(&"panel", &"TreeSecondary")
	_canvas.draw_style_box(back, Rect2(Vector2.ZERO, size))
	var played := Rect2(_layout.left, 0, _layout.shown_ticks() * _layout.tick_width, size.y)
	_canvas.draw_rect(played, Color(_ink, 0.05))
	_paint_ruler()
	for kind in _layout.lanes:
		_paint_lane(kind)
	_paint_reach()
	_paint_playhead()
	for item in _layout.items:
		_paint_item(item)
	var dragged := _layout.dragged
	if dragged.get("part") == "lane":
		var rect := _layout.rect_of(dragged.span, _layout.lanes[dragged.kind].position.y)
		_canvas.draw_rect(rect, Color(RigWidgets.COLOURS[dragged.kind], 0.5))
	for landing in _session.take.landings if _session.dummy else []:
		var at := Vector2(_layout.x_of(landing.tick + 0.5), _layout.row_height)
		_canvas.draw_circle(at, RigWidgets.scaled(4), RigWidgets.COLOURS.events, true, -1.0, true)


func _paint_ruler() -> void:
	var every := 1
	while every * _layout.tick_width < RigWidgets.scaled(36):
		every *= 5 if str(every).begins_with("1") else 2
	for tick in range(0, _layout.shown_ticks(), every):
		var x := _layout.x_of(tick)
		_canvas.draw_line(Vector2(x, 0), Vector2(x, _canvas.size.y), Color(_ink, 0.1))
		if _layout.x_of(_layout.shown_ticks()) - x > RigWidgets.scaled(24):
			_write(str(tick), x + RigWidgets.scaled(3), 0, Color(_ink, 0.6))
	var grip := _layout.length_grip()
	_canvas.draw_line(grip.position, Vector2(grip.position.x, _canvas.size.y), Color(_ink, 0.5))
	_canvas.draw_rect(grip, Color(_ink, 0.5))
	_write(str(_layout.shown_ticks()), grip.end.x + RigWidgets.scaled(4), 0, _ink)


func _paint_lane(kind: String) -> void:
	var lane := _layout.lanes[kind]
	var plus := RigWidgets.icon("Add")
	_canvas.draw_line(lane.position, Vector2(lane.end.x, lane.position.y), Color(_ink, 0.1))
	_write(RigTimelineLayout.LANES[kind], RigWidgets.scaled(8), lane.position.y, _ink)
	_canvas.draw_texture(
		plus, (_layout.add_button(kind).get_center() - plus.get_size() / 2).round()
	)


# Behind the hits: how far out the move's striking point is on each tick.
func _paint_reach() -> void:
	var reach: Variant = _session.character.state(_session.state).get("reach")
	var metres: Array = reach.get("by_tick", []) if reach else []
	var least: Variant = metres.min()
	var most: Variant = metres.max()
	if metres.size() != _layout.ticks or least == most:
		return
	var lane := _layout.lanes.hits.grow(-RigWidgets.scaled(2)) as Rect2
	var curve := PackedVector2Array()
	for tick in metres.size():
		var y := remap(metres[tick], least, most, lane.end.y, lane.position.y)
		curve.append(Vector2(_layout.x_of(tick + 0.5), y))
	_canvas.draw_polyline(curve, Color(RigWidgets.COLOURS.hits, 0.6), 1.0, true)


func _paint_playhead() -> void:
	var accent := RigWidgets.colour("accent_color")
	var x := _layout.x_of(_session.tick)
	_canvas.draw_rect(Rect2(x, 0, _layout.tick_width, _canvas.size.y), Color(accent, 0.3))
	_canvas.draw_line(Vector2(x, 0), Vector2(x, _canvas.size.y), accent, RigWidgets.scaled(2))


func _paint_item(item: Dictionary) -> void:
	var rect: Rect2 = item.rect
	var box := StyleBoxFlat.new()
	box.bg_color = RigWidgets.COLOURS[item.kind]
	box.set_corner_radius_all(roundi(RigWidgets.scaled(3)))
	if item.key == _session.selection:
		box.border_color = RigWidgets.colour("mono_color")
		box.set_border_width_all(roundi(RigWidgets.scaled(2)))
	rect.size.x = maxf(rect.size.x, RigWidgets.scaled(6))
	_canvas.draw_style_box(box, rect)
	var margin := RigWidgets.scaled(5)
	var top := rect.get_center().y - _layout.row_height / 2
	var width := _font.get_string_size(item.text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size).x
	if width + 2 * margin <= rect.size.x:
		_write(item.text, rect.position.x + margin, top, Color.BLACK)
	elif not _is_crowded(item, width + margin):
		_write(item.text, rect.end.x + margin, top, _ink)


# Whether another item lies within that distance to its right.
func _is_crowded(item: Dictionary, distance: float) -> bool:
	var beside := Rect2(item.rect.end.x, item.rect.position.y, distance, item.rect.size.y)
	return _layout.items.any(
		func(other: Dictionary) -> bool: return other != item and beside.intersects(other.rect)
	)


func _write(text: String, x: float, row_top: float, colour: Color) -> void:
	var above := (_layout.row_height - _font.get_height(_font_size)) / 2
	var at := Vector2(x, row_top + above + _font.get_ascent(_font_size)).round()
	_canvas.draw_string(_font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size, colour)
