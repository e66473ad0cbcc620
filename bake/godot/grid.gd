@tool
extends RefCounted
## Finds the fighters near a point, so that those far apart cost next to nothing.

const RigTick := preload("tick.gd")
const _NARROWEST_M := 0.01

var _ids: Array
# For each fighter, x, z, and the radius that held its hurtboxes all through the tick.
var _circles := PackedVector3Array()
var _widest_m := _NARROWEST_M
var _cell_m: float
var _cells: Dictionary[Vector2i, PackedInt32Array] = {}


func _init(now: RigTick, before: RigTick, teleport_m: float) -> void:
	var earlier := before.footprints
	var footprints := now.footprints
	_ids = footprints.keys()
	for id: Variant in _ids:
		var here := footprints[id]
		var there: Vector4 = earlier.get(id, here)
		var moved_m := Vector2(here.x - there.x, here.z - there.z).length()
		var radius := maxf(here.w, there.w + minf(moved_m, teleport_m))
		_circles.append(Vector3(here.x, here.z, radius))
		_widest_m = maxf(_widest_m, radius)
	_cell_m = 2.0 * _widest_m
	for index in _circles.size():
		var circle := _circles[index]
		var cell := Vector2i(floori(circle.x / _cell_m), floori(circle.y / _cell_m))
		if _cells.has(cell):
			_cells[cell].append(index)
		else:
			_cells[cell] = PackedInt32Array([index])


## The ids, `most` at most, of those whose hurtboxes may come within `radius` of a point.
func near(point: Vector3, radius: float, most := -1) -> Array:
	var centre := Vector2(point.x, point.z)
	var low := Vector2i(((centre - Vector2.ONE * (radius + _widest_m)) / _cell_m).floor())
	var high := Vector2i(((centre + Vector2.ONE * (radius + _widest_m)) / _cell_m).floor())
	var found := []
	for cell in _cells_between(low, high):
		for index in _cells[cell]:
			var circle := _circles[index]
			if centre.distance_to(Vector2(circle.x, circle.y)) <= radius + circle.z:
				found.append(_ids[index])
				if found.size() == most:
					return found
	return found


func _cells_between(low: Vector2i, high: Vector2i) -> Array[Vector2i]:
	if (high.x - low.x + 1.0) * (high.y - low.y + 1.0) >= _cells.size():
		return _cells.keys()
	var cells: Array[Vector2i] = []
	for x in range(low.x, high.x + 1):
		for z in range(low.y, high.y + 1):
			if _cells.has(Vector2i(x, z)):
				cells.append(Vector2i(x, z))
	return cells
