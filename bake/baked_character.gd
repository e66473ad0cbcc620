extends RefCounted
## A built character's data: NAME.json, NAME_skeleton.bin and NAME_joints.dat.
## It needs no scene, so a headless server can use it. FORMAT.md specifies the files.

const Self := preload("baked_character.gd")
const FORMAT_VERSION := 1

## The parsed JSON.
var facts: Dictionary
## By track, the points of each frame, end to end.
var _points := {}
## By track, the channels of each key, end to end.
var _channels := {}
var _point_count := 0
var _channel_count := 0
var _fades := {}
var _parents := PackedInt32Array()
var _joint_channels: Array[Vector3i] = []
var _translations := PackedVector3Array()
var _rotations: Array[Quaternion] = []
var _scales := PackedVector3Array()


## Returns null, with an error that says why, if a file is missing or damaged.
static func open(json_path: String) -> Self:
	var character := Self.new()
	var fault := character._read(json_path)
	if fault:
		push_error("%s: %s. Run `rigtool build`, and export *.bin and *.dat." % [json_path, fault])
		return null
	return character


## What the JSON says of a state. An unknown name is an error, and gives {}.
func state(name: String) -> Dictionary:
	if not facts.states.has(name):
		push_error("%s has no state \"%s\"." % [facts.name, name])
	return facts.states.get(name, {})


func fade_ticks(from: String, to: String) -> float:
	return _fades.get([from, to], facts.fade) * facts.tick_rate


## A track's share of a pose, for points(). An unknown track is an error, and gives {}.
func layer(track: String, tick: int, weight := 1.0) -> Dictionary:
	if not facts.tracks.has(track):
		push_error("%s has no track \"%s\"." % [facts.name, track])
		return {}
	return {track = track, tick = tick, loops = facts.tracks[track].loop != "none", weight = weight}


## Every point in game metres from the feet, for layers whose weights sum to 1.
func points(layers: Array) -> PackedVector3Array:
	var first: Dictionary = layers[0]
	var key := _key(first)
	var found: PackedVector3Array
	if layers.size() == 1 and key < facts.tracks[first.track].frames:
		found = _points[first.track].slice(key * _point_count, (key + 1) * _point_count)
	else:
		found = _mix(layers)
	return Transform3D().scaled(Vector3.ONE * facts.hurtbox_bone_scale) * found


## A playhead's hurtboxes as {name, a, b, radius} in world metres.
## For a capsule's centre, add facts.model_y_offset to its Y to get `feet`.
func hurtboxes(playhead: RefCounted, feet := Vector3.ZERO, yaw := 0.0) -> Array:
	return _place(facts.hurtboxes, playhead, feet, yaw)


## The hitboxes whose window is open on the playhead's tick.
func hitboxes(playhead: RefCounted, feet := Vector3.ZERO, yaw := 0.0) -> Array:
	return _place(state(playhead.state).hits.filter(playhead.is_in), playhead, feet, yaw)


static func touches(first: Dictionary, second: Dictionary) -> bool:
	var ends := Geometry3D.get_closest_points_between_segments(first.a, first.b, second.a, second.b)
	return ends[0].distance_to(ends[1]) <= first.radius + second.radius


func _place(shapes: Array, playhead: RefCounted, feet: Vector3, yaw: float) -> Array:
	var placed := []
	if shapes:
		var world := Transform3D(Basis(Vector3.UP, yaw), feet) * points(playhead.layers())
		for shape: Dictionary in shapes:
			placed.append({name = shape.name, a = world[shape.a], b = world[shape.b], radius = shape.radius})
	return placed


func _key(of: Dictionary) -> int:
	var frames: int = facts.tracks[of.track].frames
	if of.loops:
		return posmod(of.tick, frames)
	@warning_ignore("integer_division")
	var keys: int = _channels[of.track].size() / _channel_count if _channel_count else frames
	return clampi(of.tick, 0, keys - 1)


# Blend each joint as the AnimationTree does, then follow the chain of joints.
func _mix(layers: Array) -> PackedVector3Array:
	var translations := _translations.duplicate()
	var rotations := _rotations.duplicate()
	var scales := _scales.duplicate()
	for each: Dictionary in layers:
		var values: PackedVector3Array = _channels[each.track]
		var start := _key(each) * _channel_count
		var weight: float = each.weight
		for joint in _parents.size():
			var channels := _joint_channels[joint]
			if channels.x >= 0:
				translations[joint] += values[start + channels.x] * weight
			if channels.y >= 0 and values[start + channels.y].length() > 1e-9:
				var turn := values[start + channels.y]
				rotations[joint] *= Quaternion(turn.normalized(), turn.length() * weight)
			if channels.z >= 0:
				scales[joint] += values[start + channels.z] * weight
	var transforms: Array[Transform3D] = []
	for joint in _parents.size():
		var local := Transform3D(Basis(rotations[joint]).scaled_local(scales[joint]), translations[joint])
		transforms.append(local if _parents[joint] < 0 else transforms[_parents[joint]] * local)
	var mixed := PackedVector3Array()
	for point: Dictionary in facts.points:
		mixed.append(transforms[point.joint] * _vector(point.offset))
	return mixed


# Returns the fault, or "".
func _read(json_path: String) -> String:
	var parsed: Variant = JSON.parse_string(FileAccess.get_file_as_string(json_path))
	if parsed is not Dictionary or parsed.get("format_version") != FORMAT_VERSION:
		return "it is missing, damaged, or not format version %d" % FORMAT_VERSION
	facts = parsed
	for link: Dictionary in facts.transitions:
		_fades[[link.from, link.to]] = link.fade
	for joint: Dictionary in facts.joints:
		var q: Array = joint.rotation
		_parents.append(joint.parent)
		_joint_channels.append(Vector3i(_vector(joint.channels)))
		_translations.append(_vector(joint.translation))
		_rotations.append(Quaternion(q[0], q[1], q[2], q[3]))
		_scales.append(_vector(joint.scale))
		_channel_count = maxi(_channel_count, joint.channels.max() + 1)
	_point_count = facts.points.size()
	var stem := json_path.get_basename()
	if not _read_skel(stem + "_skeleton.bin", _point_count, 0, _points):
		return "its _skeleton.bin is missing, damaged, or from another build"
	if not _read_skel(stem + "_joints.dat", _channel_count, 1, _channels):
		return "its _joints.dat is missing, damaged, or from another build"
	return ""


# Whether the file is whole and has the JSON's tracks, each with at most `spare` more frames.
func _read_skel(path: String, width: int, spare: int, tracks: Dictionary) -> bool:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null or _take(file, 4) != "SKEL".to_ascii_buffer() or file.get_32() != 1:
		return false
	if file.get_32() != width or file.get_32() != facts.tracks.size():
		return false
	for _point in width:
		_take(file, file.get_32())
	for _track in facts.tracks.size():
		var name := _take(file, file.get_32()).get_string_from_utf8()
		var frames := file.get_32()
		if not facts.tracks.has(name) or int(frames - facts.tracks[name].frames) not in [0, spare]:
			return false
		var floats := _take(file, frames * width * 12).to_float32_array()
		var values := PackedVector3Array()
		for i in range(0, floats.size(), 3):
			values.append(Vector3(floats[i], floats[i + 1], floats[i + 2]))
			if not values[-1].is_finite():
				return false
		if values.size() != frames * width:
			return false
		tracks[name] = values
	return tracks.size() == facts.tracks.size() and file.get_position() == file.get_length()


static func _take(file: FileAccess, size: int) -> PackedByteArray:
	return file.get_buffer(size if size <= file.get_length() - file.get_position() else 0)


static func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
