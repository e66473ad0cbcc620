@tool
extends RefCounted
## Puts the fighters of one World3D into one arena, and turns its results into theirs.
##
## A project may hold several copies of these scripts, whose types differ. So fighters have no type
## here, and another copy's is read through its files and its playhead's bytes.

const RigArena := preload("arena.gd")
const RigCharacter := preload("baked_character.gd")
const RigHit := preload("hit.gd")
const RigReferee := preload("referee.gd")
const RigSnapshot := preload("snapshot.gd")
const _KEY := &"_rigtool_referee"

var arena := RigArena.new()
## Whether a fighter has gone to another tick since the last verdict.
var is_stale := true

var _entrants: Dictionary[Variant, RigEntrant] = {}
# Those that have left since the last verdict, by instance id. A reparented one comes straight back.
var _leavers: Dictionary[int, RigEntrant] = {}
var _judged_frame := -1
var _verdicts := 0
var _heroes: Dictionary[String, RigCharacter] = {}


class RigEntrant:
	var id: Variant
	var fighter: Node3D
	var playhead: RefCounted
	var hero: RigCharacter
	var is_foreign: bool
	var has_teleported := false
	## Its hits that nobody has taken yet, and the verdict on which they were last taken.
	var hits: Array[Dictionary] = []
	var taken_on := -1


func _init() -> void:
	arena.may_hit = _may_hit
	arena.may_shoot = _is_in_play


## It may be another copy's.
static func of(world: World3D) -> RefCounted:
	if not world.has_meta(_KEY):
		world.set_meta(_KEY, RigReferee.new())
	return world.get_meta(_KEY)


## Returns the id that the fighter has here.
func join(fighter: Node3D, wanted_id: Variant) -> Variant:
	var id: Variant = RigSnapshot.plain_id(wanted_id)
	if _entrants.has(id):
		push_error("Two fighters have the fighter_id %s. Give each its own." % [id])
	if id == null or is_same(id, "") or _entrants.has(id):
		id = str(fighter.get_path())
	while _entrants.has(id):  # the path of one that has since been renamed
		id += "+"
	var entrant: RigEntrant = _leavers.get(fighter.get_instance_id())
	if entrant == null:
		entrant = _newcomer(fighter)
		is_stale = true
	elif not _entrants.has(entrant.id):  # else another has its old id, and that past with it
		arena.rename(entrant.id, id)
	entrant.id = id
	_entrants[id] = entrant
	return id


func leave(id: Variant, world: World3D) -> void:
	_leavers[_entrants[id].fighter.get_instance_id()] = _entrants[id]
	_entrants.erase(id)
	if _entrants.is_empty():
		world.remove_meta(_KEY)


func note_teleport(id: Variant) -> void:
	_entrants[id].has_teleported = true


## Once in a physics tick, whoever asks: judges, and delivers the automatic fighters' hits.
func end_physics_tick() -> void:
	if _judged_frame == Engine.get_physics_frames():
		return
	_judged_frame = Engine.get_physics_frames()
	for hit in _judge(true):
		if is_instance_valid(hit.attacker):
			hit.attacker.deliver(hit)


## One fighter's new hits. The first to ask on a tick has them all judged.
func take_hits(id: Variant) -> Array[Dictionary]:
	var entrant := _entrants[id]
	if is_stale or entrant.taken_on == _verdicts:
		_judge(false)
	entrant.taken_on = _verdicts
	var hits := entrant.hits
	entrant.hits = []
	return hits


func ray(
	id: Variant, origin: Vector3, direction: Vector3, metres: float, radius: float, ticks_ago: int
) -> Dictionary:
	var fighter := _entrants[id].fighter
	var hit := arena.ray(origin, direction, metres, radius, ticks_ago, id, _team(fighter))
	if hit == null or not _entrants.has(hit.target):
		return {}
	var target := _entrants[hit.target].fighter
	return {
		attacker = fighter,
		target = target,
		hurtbox = target.hurtboxes[hit.hurtbox.index],
		metres = hit.metres,
		point = hit.point,
		normal = hit.normal,
	}


func restore(id: Variant, saved: Dictionary) -> bool:
	_entrants[id].hits = []
	return arena.restore_one(id, saved, _entrants[id].hero)


func _newcomer(fighter: Node3D) -> RigEntrant:
	var entrant := RigEntrant.new()
	var character: RefCounted = fighter.character
	entrant.fighter = fighter
	entrant.playhead = fighter.playhead
	entrant.is_foreign = character is not RigCharacter
	if entrant.is_foreign and not _heroes.has(character.hash):
		_heroes[character.hash] = RigCharacter.open(character.path)
	entrant.hero = _heroes[character.hash] if entrant.is_foreign else character
	return entrant


# Returns the automatic fighters' hits if `delivers`; the rest wait to be taken.
func _judge(delivers: bool) -> Array[Dictionary]:
	for entrant: RigEntrant in _entrants.values():
		var hero := entrant.hero
		var place := entrant.fighter.global_transform
		var ahead := place.basis.z
		var yaw_rad := atan2(ahead.x, ahead.z)
		var playhead := entrant.playhead
		if entrant.is_foreign:
			playhead = hero.playhead(playhead.to_bytes())
		var team: Variant = _team(entrant.fighter)
		arena.put(entrant.id, hero, playhead, place.origin, yaw_rad, team, entrant.has_teleported)
		entrant.has_teleported = false
		if delivers and entrant.hits:  # a whole physics tick has passed them by
			entrant.hits = []
	_leavers.clear()
	is_stale = false
	_verdicts += 1
	var delivered: Array[Dictionary] = []
	for hit in arena.find_hits():
		var entrant := _entrants[hit.attacker]
		var queue := delivered if delivers and entrant.fighter.automatic else entrant.hits
		queue.append(_described(hit, entrant))
	return delivered


func _described(hit: RigHit, entrant: RigEntrant) -> Dictionary:
	var attacker := entrant.fighter
	var target := _entrants[hit.target].fighter
	var own_areas: Array = attacker.hitboxes.filter(
		func(box: Node) -> bool: return box.move == hit.move
	)
	return {
		attacker = attacker,
		target = target,
		move = hit.move,
		tick = attacker.playhead.tick_on(hit.state.layer if hit.state.get("layer") else ""),
		hitbox = own_areas[hit.hitbox.index],
		hurtbox = target.hurtboxes[hit.hurtbox.index],
		point = hit.point,
		direction = hit.direction,
		data = hit.data,
		tags = hit.tags,
		state = hit.state,
	}


# By the physics layers, which are the other way to make teams.
func _may_hit(attacker: Variant, target: Variant) -> bool:
	if not (_is_in_play(attacker) and _is_in_play(target)):
		return false
	var hurtboxes: Array = _entrants[target].fighter.hurtboxes
	var hitbox: Area3D = _entrants[attacker].fighter.hitboxes[0]
	return not hurtboxes.is_empty() and hitbox.collision_mask & hurtboxes[0].collision_layer != 0


# Godot takes a disabled node's areas out of the physics, and a pool of spare fighters relies on it.
# Such a fighter is still put into the arena, which would otherwise forget whom it has struck.
func _is_in_play(id: Variant) -> bool:
	if not _entrants.has(id):
		return false
	var node: Node = _entrants[id].fighter
	if node.can_process() or not node.automatic:
		return true
	while node.process_mode == Node.PROCESS_MODE_INHERIT and node.get_parent():
		node = node.get_parent()
	return node.process_mode != Node.PROCESS_MODE_DISABLED


static func _team(fighter: Node3D) -> Variant:
	var team: Variant = fighter.team
	return null if is_same(team, "") else team
