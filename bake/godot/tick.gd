@tool
extends RefCounted
## The fighters that were put on one tick, by id.

const RigCharacter := preload("baked_character.gd")
const RigPlacement := preload("placement.gd")
const RigPlayhead := preload("playhead.gd")
const RigTick := preload("tick.gd")

## For each fighter, its feet's x and z, and how far from them its hurtboxes reach.
var footprints: Dictionary[Variant, Vector3] = {}
## The stacks of those whose states have hitboxes that are yet to close.
var armed: Dictionary[Variant, Array] = {}
## Those of them whose hitboxes may be open.
var swinging := []

var _fighters := {}


## Numbers come before names.
static func is_before(first: Variant, second: Variant) -> bool:
	return first < second if typeof(first) == typeof(second) else first is int


func put(
	id: Variant,
	hero: RigCharacter,
	playhead: RigPlayhead,
	feet: Vector3,
	yaw_rad: float,
	team: Variant
) -> void:
	if _fighters.has(id):
		remove(id)
	_fighters[id] = RigPlacement.note(hero, playhead, feet, yaw_rad, team)
	var elapsed := playhead.elapsed
	var track := playhead.baked_track()
	var girth_m := hero.girth_m(track) if track >= 0 else hero.reach_m
	footprints[id] = Vector3(feet.x, feet.z, girth_m)
	if elapsed - playhead.step < playhead.hits_until:
		armed[id] = playhead.stacks
		if elapsed >= playhead.hits_from:
			swinging.append(id)


## Takes a fighter over from another tick.
func adopt(id: Variant, other: RigTick, other_id: Variant) -> void:
	_fighters[id] = other.placement(other_id)
	footprints[id] = other.footprints[other_id]
	if other.armed.has(other_id):
		armed[id] = other.armed[other_id]


func remove(id: Variant) -> void:
	_fighters.erase(id)
	footprints.erase(id)
	armed.erase(id)
	swinging.erase(id)


## Null if it wasn't put.
func placement(id: Variant) -> RigPlacement:
	var found: Variant = _fighters.get(id)
	if found is Array:
		found = RigPlacement.new(found)
		_fighters[id] = found
	return found


func ids_in_order() -> Array:
	var ids := _fighters.keys()
	ids.sort_custom(is_before)
	return ids
