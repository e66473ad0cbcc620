@tool
extends RefCounted
## A SKEL version 1 file: for each track, frames of `width` vectors. FORMAT.md specifies it.

@warning_ignore_start("integer_division")

const _VECTOR_BYTES := 12

var width := 0
var names: Array[String] = []
var frame_counts := PackedInt32Array()

var _data: PackedByteArray
var _starts := PackedInt64Array()
var _at := 0


## Whether the bytes are a whole SKEL file. Frames are decoded only when asked for.
func read(data: PackedByteArray) -> bool:
	_data = data
	_at = 4
	if data.slice(0, 4) != "SKEL".to_ascii_buffer() or _take_number() != 1:
		return false
	width = _take_number()
	var track_count := _take_number()
	if width + track_count > data.size():
		return false
	for _point in width:
		_take_name()
	for _track in track_count:
		names.append(_take_name())
		frame_counts.append(_take_number())
		_starts.append(_at)
		_at += maxi(frame_counts[-1], 0) * width * _VECTOR_BYTES
	return _at == data.size()


func frame(track: int, index: int) -> PackedVector3Array:
	# With this header, the floats are what var_to_bytes() gives for the array.
	var encoded := PackedInt32Array([TYPE_PACKED_VECTOR3_ARRAY, width]).to_byte_array()
	var start := _starts[track] + index * width * _VECTOR_BYTES
	return bytes_to_var(encoded + _data.slice(start, start + width * _VECTOR_BYTES))


func _take_number() -> int:
	_at += 4
	return _data.decode_u32(_at - 4) if _at <= _data.size() else 0


func _take_name() -> String:
	var size := _take_number()
	_at += size
	return _data.slice(_at - size, _at).get_string_from_utf8() if _at <= _data.size() else ""
