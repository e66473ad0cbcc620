@tool
extends RefCounted
## An arena's snapshot, to and from plain data. It may have come through JSON, from any peer.

const RigCharacter := preload("baked_character.gd")
const RigTick := preload("tick.gd")
const RigUnits := preload("units.gd")
# What each entry of a row must be.
const _FIGHTER: Array[String] = ["id", "text", "text", "list", "number", "team"]
const _FEET: Array[String] = ["number", "number", "number"]
const _LANDED: Array[String] = ["id", "list", "list"]
const _SWING_KEY: Array[String] = ["text", "number", "number", "number", "number"]

## Oldest first, and last the tick that is being put.
var ticks: Array[RigTick] = []
var teleported := []
var landed := {}


## An integer, a String or null. Godot's JSON gives an integer back as a float.
static func plain_id(id: Variant) -> Variant:
	if id == null or id is int or id is String:
		return id
	if id is float:
		return int(id)
	return str(id)


static func of_tick(tick: RigTick) -> Array:
	return tick.ids_in_order().map(func(id: Variant) -> Array: return of_fighter(tick, id))


static func of_fighter(tick: RigTick, id: Variant) -> Array:
	return [id] + tick.placement(id).saved()


static func of_landed(attacker: Variant, by_swing: Dictionary) -> Array:
	var keys := by_swing.keys()
	keys.sort()
	var rows := []
	for key: Array in keys:
		var targets: Array = by_swing[key].duplicate()
		targets.sort_custom(RigTick.is_before)
		rows.append([attacker, key.duplicate(), targets])
	return rows


## Returns the fault, or "".
func read(saved: Dictionary, heroes: Dictionary[String, RigCharacter]) -> String:
	var parts := [saved.get("ticks"), saved.get("teleported"), saved.get("landed")]
	if not _fits(parts, ["list", "list", "list"]) or saved.ticks.is_empty():
		return "it needs `ticks`, `teleported` and `landed`"
	for rows: Variant in saved.ticks:
		ticks.append(RigTick.new())
		for row: Variant in rows if rows is Array else [null]:
			var fault := _read_fighter(row, heroes)
			if fault:
				return fault
	teleported = saved.teleported.map(plain_id)
	for row: Variant in saved.landed:
		if not (_fits(row, _LANDED) and _fits(row[1], _SWING_KEY)):
			return "a hit that has landed is damaged"
		landed.get_or_add(plain_id(row[0]), {})[row[1].map(plain_id)] = row[2].map(plain_id)
	return ""


func _read_fighter(row: Variant, heroes: Dictionary[String, RigCharacter]) -> String:
	if not (_fits(row, _FIGHTER) and _fits(row[3], _FEET)):
		return "a fighter is damaged"
	if not heroes.has(row[1]):
		return "it holds a character with the hash %s. Pass that in `heroes`" % row[1]
	var hero := heroes[row[1]]
	var playhead := hero.playhead(row[2].hex_decode())
	if playhead == null:
		return "a playhead is damaged"
	var note := playhead.note(hero, RigUnits.vector(row[3]), row[4], plain_id(row[5]))
	ticks[-1].put(plain_id(row[0]), note)
	return ""


static func _fits(row: Variant, kinds: Array[String]) -> bool:
	if row is not Array or row.size() != kinds.size():
		return false
	for index in kinds.size():
		var value: Variant = row[index]
		var is_number: bool = (value is int or value is float) and is_finite(value)
		var is_id := is_number or value is String
		var holds := {
			id = is_id,
			team = is_id or value == null,
			number = is_number,
			text = value is String,
			list = value is Array,
		}
		if not holds[kinds[index]]:
			return false
	return true
