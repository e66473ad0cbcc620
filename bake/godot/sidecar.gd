@tool
extends RefCounted
## Reads NAME.json, and checks its names and indices against one another.

const FORMAT_VERSION := 1
const _KEYS := {
	name = TYPE_STRING,
	tick_rate = TYPE_INT,
	first_state = TYPE_STRING,
	points = TYPE_ARRAY,
	hurtboxes = TYPE_ARRAY,
	tracks = TYPE_DICTIONARY,
	states = TYPE_DICTIONARY,
	transitions = TYPE_ARRAY,
	joints = TYPE_ARRAY,
	outputs = TYPE_DICTIONARY,
}


## Gives {} if the text is damaged, or of another format version.
static func parse(text: String) -> Dictionary:
	# Godot's JSON turns integers into floats, and str_to_var() doesn't. That gets only valid JSON,
	# which can't name an object.
	var parsed: Variant = str_to_var(text) if JSON.new().parse(text) == OK else null
	if parsed is not Dictionary or not is_same(parsed.get("format_version"), FORMAT_VERSION):
		return {}
	for key: String in _KEYS:
		if typeof(parsed.get(key)) != _KEYS[key]:
			return {}
	return parsed if _has_its_states(parsed) and _has_its_points(parsed) else {}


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
