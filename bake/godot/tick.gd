@tool
extends RefCounted
## The fighters that were put on one tick.

const RigNote := preload("note.gd")
const RigPlacement := preload("placement.gd")

## By id.
var notes := {}
## The ids of those whose states have hitboxes that are yet to close.
var armed := []
## Those of them whose hitboxes may be open.
var swinging := []


## Numbers come before names.
static func is_before(first: Variant, second: Variant) -> bool:
	return first < second if typeof(first) == typeof(second) else first is int


func put(id: Variant, note: Array) -> void:
	if id in notes:
		remove(id)
	notes[id] = note
	if note[RigNote.IS_ARMED]:
		armed.append(id)
		if note[RigNote.IS_SWINGING]:
			swinging.append(id)


func remove(id: Variant) -> void:
	notes.erase(id)
	armed.erase(id)
	swinging.erase(id)


func rename(id: Variant, new_id: Variant) -> void:
	if id in notes:
		put(new_id, notes[id])
		remove(id)


func clear() -> void:
	notes.clear()
	armed.clear()
	swinging.clear()


func placement(id: Variant) -> RigPlacement:
	return RigPlacement.new().read(notes[id])


func ids_in_order() -> Array:
	var ids := notes.keys()
	ids.sort_custom(is_before)
	return ids
