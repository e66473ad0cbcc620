@tool
extends RefCounted
## Reads NAME.json. It checks the keys that the reader needs, and their names and indices against
## one another.

const FORMAT_VERSION := 1

# Layouts. One is a type, [the layouts that each item has], or {each key's layout}. The key "*"
# stands for all, and one that ends in "?" may be missing or null.
const _SHAPE := {"name": TYPE_STRING, "a": TYPE_INT, "b": TYPE_INT, "radius": TYPE_FLOAT}
const _WINDOW := {"start": TYPE_INT, "ticks?": TYPE_INT}
const _CUE := {"tick": TYPE_INT, "name": TYPE_STRING}
const _TRACK := {
	"frames": TYPE_INT,
	"loop": TYPE_STRING,
	"root_motion?": {"offsets": TYPE_ARRAY, "yaws": TYPE_ARRAY},
	"events?": [_CUE],
}
const _BLEND := {
	"dimensions": TYPE_INT,
	"positions": [[TYPE_FLOAT]],
	"bounds": [[TYPE_FLOAT]],
	"discrete": TYPE_BOOL,
	"triangles": [[TYPE_INT]],
}
const _STATE := {
	"tracks": [TYPE_STRING],
	"ticks": TYPE_INT,
	"loop": TYPE_STRING,
	"blend?": _BLEND,
	"hits?": [_SHAPE, _WINDOW],
	"invulnerable?": [_WINDOW],
	"switches?": [_WINDOW],
	"cancel?": [_WINDOW, {"into": [TYPE_STRING]}],
	"events?": [_CUE],
}
const _JOINT := {
	"name": TYPE_STRING,
	"parent": TYPE_INT,
	"translation": [TYPE_FLOAT],
	"rotation": [TYPE_FLOAT],
	"scale": [TYPE_FLOAT],
	"channels": [TYPE_INT],
}
const _LAYER := {"name": TYPE_STRING, "fade": TYPE_FLOAT, "joints": [TYPE_INT], "bones": TYPE_ARRAY}
const _SIDECAR := {
	"name": TYPE_STRING,
	"tick_rate": TYPE_INT,
	"hurtbox_bone_scale": TYPE_FLOAT,
	"fade": TYPE_FLOAT,
	"first_state": TYPE_STRING,
	"points": [{"bone": TYPE_STRING, "joint": TYPE_INT, "offset": [TYPE_FLOAT]}],
	"hurtboxes": [_SHAPE],
	"tracks": {"*": _TRACK},
	"states": {"*": _STATE},
	"transitions": [{"from": TYPE_STRING, "to": TYPE_STRING, "fade": TYPE_FLOAT}],
	"joints": [_JOINT],
	"layers?": [_LAYER],
	"aim?": {"axis": [TYPE_FLOAT], "joints": [TYPE_INT]},
	"props?": [{"name": TYPE_STRING, "nodes": [TYPE_STRING], "shown": TYPE_BOOL}],
	"outputs": TYPE_DICTIONARY,
}


## Gives {} if the text is damaged, or of another format version.
static func parse(text: String) -> Dictionary:
	# Godot's JSON turns integers into floats, and str_to_var() doesn't. That gets only valid JSON,
	# which can't name an object.
	var parsed: Variant = str_to_var(text) if JSON.new().parse(text) == OK else null
	if parsed is not Dictionary or not is_same(parsed.get("format_version"), FORMAT_VERSION):
		return {}
	var is_sound := _fits(parsed, _SIDECAR) and _has_its_states(parsed) and _has_its_points(parsed)
	return parsed if is_sound else {}


static func _fits(value: Variant, layout: Variant) -> bool:
	if layout is Dictionary:
		return value is Dictionary and _has_keys(value, layout)
	if layout is Array:
		return value is Array and _all_fit(value, layout)
	return typeof(value) == layout or (value is int and layout == TYPE_FLOAT)


static func _all_fit(items: Array, layouts: Array) -> bool:
	for layout: Variant in layouts:
		for item: Variant in items:
			if not _fits(item, layout):
				return false
	return true


static func _has_keys(table: Dictionary, layout: Dictionary) -> bool:
	if layout.has("*"):
		return _all_fit(table.values(), [layout["*"]])
	for key: String in layout:
		var value: Variant = table.get(key.trim_suffix("?"))
		var is_left_out := value == null and key.ends_with("?")
		if not (is_left_out or _fits(value, layout[key])):
			return false
	return true


static func _has_its_states(sidecar: Dictionary) -> bool:
	var named := [sidecar.first_state]
	var layers := [null]
	for layer: Dictionary in sidecar.get("layers", []):
		layers.append(layer.name)
	for link: Dictionary in sidecar.transitions:
		named.append_array([link.from, link.to])
	for state: Dictionary in sidecar.states.values():
		if state.get("next"):
			named.append(state.next)
		var has_tracks: bool = state.tracks and sidecar.tracks.has_all(state.tracks)
		if not has_tracks or state.ticks < 1 or state.get("layer") not in layers:
			return false
	return sidecar.states.has_all(named)


static func _has_its_points(sidecar: Dictionary) -> bool:
	var shapes: Array = sidecar.hurtboxes.duplicate()
	for state: Dictionary in sidecar.states.values():
		shapes.append_array(state.get("hits", []))
	for shape: Dictionary in shapes:
		if maxi(shape.a, shape.b) >= sidecar.points.size():
			return false
	for index: int in sidecar.joints.size():
		if sidecar.joints[index].parent >= index:
			return false
	return sidecar.points.all(
		func(point: Dictionary) -> bool: return point.joint < sidecar.joints.size()
	)
