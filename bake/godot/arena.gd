@tool
class_name RigtoolArena
extends RefCounted
## The one judge of what touched what. The Python and C# readers give the same hits.
##
## Each tick, [method put] every fighter, then call [method find_hits] once. One that isn't put has
## left. Ids and teams are your own integers or strings.
## [codeblock]
## arena.put(id, hero, playhead, feet, yaw_rad)
## for hit in arena.find_hits():
##     print(hit.attacker, hit.target, hit.hurtbox.name, hit.data)
## [/codeblock]

const RigCharacter := preload("baked_character.gd")
const RigGrid := preload("grid.gd")
const RigHit := preload("hit.gd")
const RigNote := preload("note.gd")
const RigPlacement := preload("placement.gd")
const RigPlayhead := preload("playhead.gd")
const RigRay := preload("ray.gd")
const RigRayHit := preload("ray_hit.gd")
const RigSnapshot := preload("snapshot.gd")
const RigSweep := preload("sweep.gd")
const RigSwing := preload("swing.gd")
const RigTick := preload("tick.gd")

## How far back a ray can look.
var history_ticks: int
## A fighter that moves further than this in a tick has teleported, and sweeps nothing.
var teleport_m: float
## If set, it gets the ids of an attacker and a target, and says whether the one can hit the other.
var may_hit: Callable
## If set, it gets a fighter's id, and says whether a ray can hit that fighter.
var may_shoot: Callable

# Oldest first.
var _past: Array[RigTick] = []
var _now := RigTick.new()
var _teleported := []
# By attacker, then by a swing's key, the targets that it has struck.
var _landed := {}
var _heroes: Dictionary[String, RigCharacter] = {}
var _last_hero: RigCharacter
# For find_hits() to use again and again.
var _grid := RigGrid.new()
var _sweep := RigSweep.new()
var _attacker := RigPlacement.new()
var _earlier_attacker := RigPlacement.new()
var _target := RigPlacement.new()
var _earlier_target := RigPlacement.new()


func _init(ticks_of_history := 32, metres_of_teleport := 2.0) -> void:
	history_ticks = ticks_of_history
	teleport_m = metres_of_teleport


## Says where a fighter is on this tick. Fighters of one [param team] don't hit each other.
func put(
	id: Variant,
	hero: RigCharacter,
	playhead: RigPlayhead,
	feet: Vector3,
	yaw_rad: float,
	team: Variant = null,
	teleported := false
) -> void:
	if id is not int:
		id = RigSnapshot.plain_id(id)
	if not (feet.is_finite() and is_finite(yaw_rad)):
		push_error("Fighter %s has feet or a yaw that are not finite." % [id])
		return
	if playhead.rules != hero.rules:
		playhead = hero.playhead(playhead.to_bytes())  # an error if it is another character's
		if playhead == null:
			return
	if hero != _last_hero:
		_last_hero = hero
		_heroes[hero.hash] = hero
	if team != null:
		team = RigSnapshot.plain_id(team)
	_now.put(id, playhead.note(hero, feet, yaw_rad, team))
	if teleported and id not in _teleported:
		_teleported.append(id)


## Ends the tick. Its new hits come by attacker, then by target: numbers before names.
func find_hits() -> Array[RigHit]:
	var before: RigTick = _past[-1] if _past else RigTick.new()
	var attackers := _swinging(before)
	var hits: Array[RigHit] = []
	var landed := {}
	if attackers:
		_grid.fill(_now, before, teleport_m)
	for id: Variant in attackers:
		var earlier := _followed(id, _attacker.read(_now.notes[id]), before, _earlier_attacker)
		var struck_before: Dictionary = _landed.get(id, {})
		for swing: Array in RigSwing.open_on(_attacker, earlier):
			var struck: Array = struck_before.get(swing[RigSwing.KEY], [])
			for index in _grid.near(_sweep.begin(swing, _attacker, earlier)):
				var target: Variant = _grid.ids[index]
				if is_same(target, id) or target in struck:
					continue
				var hit := _strike(id, target, _grid.circles[index], before)
				if hit:
					struck.append(target)
					hits.insert(hits.bsearch_custom(hit, _comes_first, false), hit)
			if struck:
				landed.get_or_add(id, {})[swing[RigSwing.KEY]] = struck
	_landed = landed
	_end_tick()
	return hits


## The first hurtbox on a ray, or on the path of a sphere of that [param radius]; or null.
## It passes [param owner] and [param team]. For lag compensation, [param ticks_ago] counts back
## from the newest tick on which fighters were put.
func ray(
	origin: Vector3,
	direction: Vector3,
	metres: float,
	radius := 0.0,
	ticks_ago := 0,
	owner: Variant = null,
	team: Variant = null
) -> RigRayHit:
	if not (origin.is_finite() and direction.normalized() and metres >= 0.0 and radius >= 0.0):
		push_error("A ray needs an origin, a direction, and lengths of 0 or more.")
		return null
	if ticks_ago < 0 or ticks_ago > history_ticks:
		var limit := "A ray can look 0 to %d ticks back, not %d." % [history_ticks, ticks_ago]
		push_error(limit + " Raise the arena's `history_ticks`.")
		return null
	var index := _past.size() - ticks_ago - int(_now.notes.is_empty())
	if index < 0:
		return null
	var tick := _past[index] if index < _past.size() else _now
	var path := RigRay.new(origin, direction, metres, radius)
	var ids := tick.notes.keys().filter(
		func(id: Variant) -> bool: return path.passes(tick.notes[id])
	)
	ids.erase(RigSnapshot.plain_id(owner))
	ids.sort_custom(RigTick.is_before)
	for id: Variant in ids:
		var is_ally := _are_allies(RigSnapshot.plain_id(team), tick.notes[id][RigNote.TEAM])
		if not is_ally and (not may_shoot or may_shoot.call(id)):
			path.try(id, tick.placement(id))
	return path.hit


## Gives a fighter another id. It keeps its past, and the hits that it has landed and taken.
func rename(id: Variant, new_id: Variant) -> void:
	id = RigSnapshot.plain_id(id)
	new_id = RigSnapshot.plain_id(new_id)
	if is_same(id, new_id):
		return
	for tick: RigTick in _past + [_now]:
		tick.rename(id, new_id)
	if id in _teleported:
		_teleported[_teleported.find(id)] = new_id
	if id in _landed:
		_landed[new_id] = _landed[id]
		_landed.erase(id)
	for swings: Dictionary in _landed.values():
		for struck: Array in swings.values():
			if id in struck:
				struck[struck.find(id)] = new_id


## Plain data that holds your ids, so it can go to another peer as JSON, in any of the languages.
func snapshot() -> Dictionary:
	var teleported := _teleported.duplicate()
	teleported.sort_custom(RigTick.is_before)
	var attackers := _landed.keys()
	attackers.sort_custom(RigTick.is_before)
	var landed := []
	for attacker: Variant in attackers:
		landed.append_array(RigSnapshot.of_landed(attacker, _landed[attacker]))
	var ticks := (_past + [_now]).map(RigSnapshot.of_tick)
	return {ticks = ticks, teleported = teleported, landed = landed}


## Goes back to a snapshot. [param heroes] are the characters in it that this arena has never been
## given. A bad snapshot is an error, and changes nothing.
func restore(saved: Dictionary, heroes: Array = []) -> bool:
	var read := _read(saved, heroes)
	if read:
		_now = read.ticks.pop_back()
		_past = read.ticks.slice(-history_ticks - 1)
		_teleported = read.teleported
		_landed = read.landed
	return read != null


## A snapshot of one fighter alone: its last tick, and the hits that it has landed.
func snapshot_of(id: Variant) -> Dictionary:
	id = RigSnapshot.plain_id(id)
	var rows := []
	if _past and id in _past[-1].notes:
		rows.append(RigSnapshot.of_fighter(_past[-1], id))
	var landed := RigSnapshot.of_landed(id, _landed.get(id, {}))
	return {ticks = [rows], teleported = [], landed = landed}


## Puts one fighter back to a [method snapshot_of], and leaves the others, and older ticks, alone.
func restore_one(id: Variant, saved: Dictionary, hero: RigCharacter) -> bool:
	var read := _read(saved, [hero])
	if read == null:
		return false
	id = RigSnapshot.plain_id(id)
	if _past.is_empty():
		_past.append(RigTick.new())
	_past[-1].remove(id)
	for note: Array in read.ticks[0].notes.values():
		_past[-1].put(id, note)
	_landed[id] = read.landed.values()[0] if read.landed else {}
	return true


func _read(saved: Dictionary, heroes: Array) -> RigSnapshot:
	for hero: RigCharacter in heroes:
		_heroes[hero.hash] = hero
	var read := RigSnapshot.new()
	var fault := read.read(saved, _heroes)
	if fault:
		push_error("This is not an arena's snapshot: %s." % fault)
	return null if fault else read


# The fighters that may have had a window open. A move may have ended within the tick.
func _swinging(before: RigTick) -> Array:
	var ids := _now.swinging.duplicate()
	var notes := _now.notes
	var earlier_notes := before.notes
	for id: Variant in before.armed:
		var note: Variant = notes.get(id)
		if note == null or note[RigNote.IS_SWINGING]:
			continue
		if not is_same(note[RigNote.STACKS], earlier_notes[id][RigNote.STACKS]):
			ids.append(id)
	return ids


# Reads a fighter's tick before into `earlier`. Null unless it came from there in the ordinary way.
func _followed(
	id: Variant, now: RigPlacement, before: RigTick, earlier: RigPlacement
) -> RigPlacement:
	var note: Variant = before.notes.get(id)
	if note == null or id in _teleported or not now.follows(earlier.read(note), teleport_m):
		return null
	return earlier


# With the sweep that has begun. `circle` holds the target's hurtboxes.
func _strike(attacker: Variant, target: Variant, circle: Vector3, before: RigTick) -> RigHit:
	var note: Array = _now.notes[target]
	if _are_allies(_now.notes[attacker][RigNote.TEAM], note[RigNote.TEAM]):
		return null
	if not _sweep.passes(circle) or (may_hit and not may_hit.call(attacker, target)):
		return null
	_target.read(note)
	var hit := _sweep.contact(_target, _followed(target, _target, before, _earlier_target))
	if hit:
		hit.attacker = attacker
		hit.target = target
		hit.data = hit.hitbox.data.duplicate(true)
		hit.tags = hit.hitbox.tags.duplicate()
	return hit


func _end_tick() -> void:
	_past.append(_now)
	while _past.size() > history_ticks + 2:  # it has been lowered
		_past.pop_front()
	_now = _past.pop_front() if _past.size() > history_ticks + 1 else RigTick.new()
	_now.clear()
	_teleported.clear()


static func _are_allies(team: Variant, other: Variant) -> bool:
	return team != null and is_same(team, other)


static func _comes_first(hit: RigHit, other: RigHit) -> bool:
	if is_same(hit.attacker, other.attacker):
		return RigTick.is_before(hit.target, other.target)
	return RigTick.is_before(hit.attacker, other.attacker)
