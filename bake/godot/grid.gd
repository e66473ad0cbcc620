@tool
extends RefCounted
## Finds the fighters near a point, so that those far apart cost next to nothing.

const RigTick := preload("tick.gd")
const _NARROWEST_M := 0.01

# For each fighter, x, z, and the radius that held its hurtboxes all through the tick.
var _circles: Dictionary[Variant, Vector3] = {}
var _widest_m := _NARROWEST_M
var _cell_m: float
var _cells: Dictionary[Vector2i, Array] = {}


func _init(now: RigTick, before: RigTick, teleport_m: float) -> void:
	var earlier := before.footprints
	var footprints := now.footprints
	for id: Variant in footprints:
		var here := footprints[id]
		var there: Vector3 = earlier.get(id, here)
		var moved_m := Vector2(here.x - there.x, here.y - there.y).length()
		here.z = maxf(here.z, there.z + minf(moved_m, teleport_m))
		_circles[id] = here
		_widest_m = maxf(_widest_m, here.z)
	_cell_m = 2.0 * _widest_m
	for id: Variant in _circles:
		var at := _circles[id] / _cell_m
		_cells.get_or_add(Vector2i(floori(at.x), floori(at.y)), []).append(id)


func circle(id: Variant) -> Vector3:
	return _circles[id]


## The ids of those whose hurtboxes may come within `radius` of a point, across the ground.
func near(point: Vector3, radius: float) -> Array:
	var centre := Vector2(point.x, point.z)
	var low := Vector2i(((centre - Vector2.ONE * (radius + _widest_m)) / _cell_m).floor())
	var high := Vector2i(((centre + Vector2.ONE * (radius + _widest_m)) / _cell_m).floor())
	var found := []
	for cell in _cells_between(low, high):
		for id: Variant in _cells[cell]:
			var other := _circles[id]
			if centre.distance_to(Vector2(other.x, other.y)) <= radius + other.z:
				found.append(id)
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
