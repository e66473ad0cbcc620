@tool
extends RefCounted
## One clip's length, foot plants and root motion.

@warning_ignore_start("integer_division")

const RigRootDelta := preload("root_delta.gd")
const RigUnits := preload("units.gd")

var name: String
## Its place in the JSON, by which a packed recipe knows it.
var index: int
## Subticks.
var period: int
var loops: bool
var cues: Array
var travels: bool

var _offsets: Array
var _yaws: Array


func _init(track_name: String, entry: Dictionary, place: int) -> void:
	name = track_name
	index = place
	period = entry.frames * RigUnits.SUBTICKS
	loops = entry.loop != "none"
	cues = entry.get("events", [])
	travels = entry.get("root_motion") != null
	if travels:
		_offsets = entry.root_motion.offsets
		_yaws = entry.root_motion.yaws


## The root motion between two times, through any seams if it `wraps`.
func delta(start: int, end: int, wraps: bool) -> RigRootDelta:
	var found := RigRootDelta.new()
	if wraps:
		end += posmod(start, period) - start
		start = posmod(start, period)
		while end > period:
			_extend(found, start, period)
			start = 0
			end -= period
	_extend(found, start, end)
	return found


func _extend(found: RigRootDelta, start: int, end: int) -> void:
	var from := _on_path(start)
	var way := _on_path(end) - from
	found.extend(Vector3(way.x, way.y, way.z).rotated(Vector3.UP, -from.w), way.w)


# x, y, z and yaw. Past the last key, that holds.
func _on_path(time: int) -> Vector4:
	var last := _yaws.size() - 1
	var held := clampi(time, 0, last * RigUnits.SUBTICKS)
	var key := held / RigUnits.SUBTICKS
	var along := float(held % RigUnits.SUBTICKS) / RigUnits.SUBTICKS
	return _key(key).lerp(_key(key + 1), along) if along else _key(key)


func _key(key: int) -> Vector4:
	var offset: Array = _offsets[key]
	return Vector4(offset[0], offset[1], offset[2], _yaws[key])
