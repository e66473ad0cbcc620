@tool
extends RefCounted
## Finds the fighters near a place, so that those far apart cost next to nothing.
## A circle on the ground is a Vector3 of its x, its z and its radius.

const RigNote := preload("note.gd")
const RigTick := preload("tick.gd")
const _COLUMN_M := 4.0

## By index: each fighter's id, and the circle that held its hurtboxes all through the tick.
var ids := []
var circles := PackedVector3Array()

var _widest_m := 0.0
# For each fighter, the column that its x lies in, its z and its index; in ascending order.
var _entries := PackedVector3Array()


func fill(now: RigTick, before: RigTick, teleport_m: float) -> void:
	var earlier_notes := before.notes
	var notes := now.notes.values()
	ids = now.notes.keys()
	circles.resize(ids.size())
	_entries.resize(ids.size())
	_widest_m = 0.0
	for index in ids.size():
		var note: Array = notes[index]
		var earlier: Array = earlier_notes.get(ids[index], note)
		var feet: Vector3 = note[RigNote.FEET]
		var moved_m := minf(feet.distance_to(earlier[RigNote.FEET]), teleport_m)
		var radius := maxf(note[RigNote.GIRTH_M], earlier[RigNote.GIRTH_M] + moved_m)
		circles[index] = Vector3(feet.x, feet.z, radius)
		_entries[index] = Vector3(floorf(feet.x / _COLUMN_M), feet.z, index)
		_widest_m = maxf(_widest_m, radius)
	_entries.sort()


## The indices of those whose circles overlap that one.
func near(circle: Vector3) -> PackedInt32Array:
	var centre := Vector2(circle.x, circle.y)
	var reach_m := circle.z + _widest_m
	var low := Vector3(floorf((centre.x - reach_m) / _COLUMN_M), centre.y - reach_m, -1.0)
	var high := Vector3(floorf((centre.x + reach_m) / _COLUMN_M), centre.y + reach_m, INF)
	var found := PackedInt32Array()
	var at := _entries.bsearch(low)
	var end := _entries.bsearch(high)
	while at < end:
		var entry := _entries[at]
		if entry.y < low.y:  # on to this column's first in range
			at = _entries.bsearch(Vector3(entry.x, low.y, -1.0))
		elif entry.y > high.y:  # on to the next column
			at = _entries.bsearch(Vector3(entry.x, INF, 0.0))
		else:
			var other := circles[int(entry.z)]
			if centre.distance_to(Vector2(other.x, other.y)) <= circle.z + other.z:
				found.append(int(entry.z))
			at += 1
	return found
