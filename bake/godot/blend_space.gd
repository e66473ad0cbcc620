@tool
extends RefCounted
## The weights of a blend space's points, as Godot works them out.

const RigUnits := preload("units.gd")

var dimensions: int

var _points: Array[Vector2i] = []
var _triangles: Array[Vector3i] = []
var _edges: Array[Vector2i] = []
var _last_at := Vector2i.MAX
var _last_weights: PackedFloat64Array


func _init(entry: Dictionary, steps_per_unit: float) -> void:
	dimensions = entry.dimensions
	var by_x: Array[Vector2i] = []
	for position: Array in entry.positions:
		_points.append(RigUnits.blend_steps(position[0], position[1], steps_per_unit))
		by_x.append(Vector2i(_points[-1].x, by_x.size()))
	by_x.sort()
	if entry.discrete or _points.size() == 1:
		for point in _points.size():
			_edges.append(Vector2i(point, point))
	elif entry.triangles:
		for corners: Array in entry.triangles:
			_triangles.append(Vector3i(corners[0], corners[1], corners[2]))
			for side in 3:
				_edges.append(Vector2i(corners[side], corners[side - 1]))
	else:
		for rank in by_x.size() - 1:
			_edges.append(Vector2i(by_x[rank].y, by_x[rank + 1].y))


## A weight for each point. Outside the points, the nearest edge counts.
func weights(at: Vector2i) -> PackedFloat64Array:
	if dimensions == 1:
		at.y = 0
	if at != _last_at:
		_last_at = at
		_last_weights = PackedFloat64Array()
		_last_weights.resize(_points.size())
		if not _weigh_triangle(at):
			_weigh_edge(at)
	return _last_weights


func _weigh_triangle(at: Vector2i) -> bool:
	for corners in _triangles:
		var a := _points[corners.x] - at
		var b := _points[corners.y] - at
		var c := _points[corners.z] - at
		var area_a := b.x * c.y - b.y * c.x
		var area_b := c.x * a.y - c.y * a.x
		var area_c := a.x * b.y - a.y * b.x
		var whole := float(area_a + area_b + area_c)
		if whole and (min(area_a, area_b, area_c) >= 0 or max(area_a, area_b, area_c) <= 0):
			_last_weights[corners.x] = area_a / whole
			_last_weights[corners.y] = area_b / whole
			_last_weights[corners.z] = area_c / whole
			return true
	return false


# In scalars, since a Vector2 has too few bits to pick the edge that the other readers do.
func _weigh_edge(at: Vector2i) -> void:
	var nearest: Vector2i
	var nearest_share := 0.0
	var least := INF
	for edge in _edges:
		var start := _points[edge.x] - at
		var span := _points[edge.y] - _points[edge.x]
		var squared := float(span.x * span.x + span.y * span.y)
		var toward := -(start.x * span.x + start.y * span.y)
		var share := clampf(toward / squared, 0.0, 1.0) if squared else 0.0
		var gap_x := start.x + span.x * share
		var gap_y := start.y + span.y * share
		var gap := gap_x * gap_x + gap_y * gap_y
		if gap < least:
			least = gap
			nearest = edge
			nearest_share = share
	_last_weights[nearest.y] = nearest_share
	_last_weights[nearest.x] = 1.0 - nearest_share
