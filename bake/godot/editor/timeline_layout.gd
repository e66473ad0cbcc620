@tool
extends RefCounted
## Where the timeline's ticks, lanes and items lie, and what is under the mouse.

const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")
## By the manifest's key.
const LANES := {
	hits = "Hits", invulnerable = "Invulnerable", cancel = "Cancel", events = "Events", pin = "Pin"
}
const WINDOWS := ["hits", "invulnerable", "cancel"]
## Of the width, the share that the ticks take. The rest is room to drag the length into.
const _USED := 0.88

## The state's length.
var ticks := 1
var row_height := 0.0
## Where tick 0 starts.
var left := 0.0
var tick_width := 1.0
var height := 0.0
## By kind.
var lanes: Dictionary[String, Rect2] = {}
## Each a [code]{kind, key, span, rect, text}[/code]. A span ends after its last tick.
var items: Array[Dictionary] = []
## What [method part_at] gave, with the span that a drag has taken it to; or empty.
var dragged := {}

var _session: RigSession


func _init(session: RigSession) -> void:
	_session = session


func update(width: float) -> void:
	var key := _session.state_key()
	ticks = _session.take.playheads.size()
	if not _session.document.is_settled():
		ticks = maxi(_session.document.at(key + ["ticks"], ticks), 1)
	row_height = RigWidgets.scaled(24)
	left = RigWidgets.scaled(124)
	tick_width = maxf(width - left, 1.0) * _USED / ticks
	height = row_height
	lanes = {}
	items = []
	for kind: String in LANES:
		if kind != "pin" or key[0] == "moves":
			var rows := _place_items(kind, key + [kind])
			lanes[kind] = Rect2(0, height, width, rows * row_height)
			height += rows * row_height


func x_of(tick: float) -> float:
	return left + tick * tick_width


func tick_at(x: float) -> int:
	return clampi(floori((x - left) / tick_width), 0, ticks - 1)


## The nearest line between two ticks.
func edge_at(x: float) -> int:
	return roundi((x - left) / tick_width)


## The length, as a drag may have changed it.
func shown_ticks() -> int:
	return dragged.span.y if dragged.get("part") == "length" else ticks


func length_grip() -> Rect2:
	return Rect2(x_of(shown_ticks()), 0, RigWidgets.scaled(10), row_height)


func add_button(kind: String) -> Rect2:
	return Rect2(
		left - row_height - RigWidgets.scaled(6), lanes[kind].position.y, row_height, row_height
	)


func rect_of(span: Vector2i, top: float) -> Rect2:
	var rect := Rect2(x_of(span.x), top, (span.y - span.x) * tick_width, row_height)
	return rect.grow_individual(0, -RigWidgets.scaled(3), 0, -RigWidgets.scaled(3))


## Has the [code]part[/code] and, in a lane, its [code]kind[/code]; on an item, all of that too.
func part_at(at: Vector2) -> Dictionary:
	var slack := RigWidgets.scaled(4)
	if length_grip().grow(slack).has_point(at):
		return {part = "length", span = Vector2i(0, ticks)}
	for item in items:
		if item.rect.grow(slack).has_point(at):
			return item.merged({part = _part_of(item, at.x, slack)})
	for kind in lanes:
		if add_button(kind).has_point(at):
			return {part = "add", kind = kind}
		if lanes[kind].has_point(at) and at.x >= left:
			return {part = "lane", kind = kind}
	return {part = "ruler"} if at.x >= left - slack else {}


static func _part_of(item: Dictionary, x: float, slack: float) -> String:
	var inside := minf(slack, item.rect.size.x / 4)
	if item.kind in WINDOWS and x < item.rect.position.x + inside:
		return "start"
	if item.kind in WINDOWS and x > item.rect.end.x - inside:
		return "end"
	return "whole"


# Items that overlap get rows of their own. Returns how many rows that takes.
func _place_items(kind: String, key: Array) -> int:
	var written: Variant = _session.document.at(key, [])
	var tables: Array = written if written is Array else [written]
	var rows: Array[Array] = [[]]
	for index in tables.size():
		if tables[index] is not Dictionary:
			continue
		var table: Dictionary = tables[index]
		var first := type_convert(table.get("start", table.get("tick")), TYPE_INT) as int
		var span := Vector2i(first, first + type_convert(table.get("ticks", 1), TYPE_INT))
		var overlaps := func(other: Vector2i) -> bool: return other.x < span.y and span.x < other.y
		var row := rows.find_custom(func(spans: Array) -> bool: return not spans.any(overlaps))
		if row < 0:
			row = rows.size()
			rows.append([])
		rows[row].append(span)
		var item := {kind = kind, key = key + [index] if written is Array else key, span = span}
		if item.key == dragged.get("key"):
			item.span = dragged.span
		item.rect = rect_of(item.span, height + row * row_height)
		item.text = _text(kind, table, item.span)
		items.append(item)
	return rows.size()


static func _text(kind: String, table: Dictionary, span: Vector2i) -> String:
	var name: Variant = ""
	for field: String in ["bone", "prop", "into", "name"]:
		name = table.get(field, name)
	var ticks_text := "%d–%d" % [span.x, span.y - 1] if kind in WINDOWS else str(span.x)
	return "%s  %s" % [ticks_text, ", ".join(name) if name is Array else name]
