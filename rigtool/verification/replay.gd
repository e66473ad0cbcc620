extends RefCounted
## Makes a random fight's calls on the GDScript reader, and gives their results as Python does.
## PLAYBACK.md lists the steps. Nothing has a type here, since the scripts are those under test.

var hero: RefCounted
var arena: RefCounted
var playheads: Array = []

var _saved_playheads: Array = []
var _saved_arena: Dictionary


func _init(character: RefCounted, of_arena: RefCounted, fighters: int) -> void:
	hero = character
	arena = of_arena
	for _fighter in fighters:
		playheads.append(hero.playhead())


func run(call_name: String, fighter: int, arguments: Array) -> Variant:
	if fighter < 0:
		return callv("_" + call_name, arguments)
	if call_name in ["look", "put"]:
		return callv("_" + call_name, [fighter] + arguments)
	var player: Object = _player(fighter)
	match call_name:
		"condition":
			player.conditions[arguments[0]] = arguments[1]
		"blend":
			_set_blend(fighter, Vector2(arguments[0], arguments[1]))
		"speed", "aim_pitch_rad":
			player.set(call_name, arguments[0])
		_:
			player.callv(call_name, arguments)
	var fired := []
	for event: RefCounted in player.events if call_name in ["advance", "play"] else []:
		fired.append([event.name, event.state, event.tick])
	return [playheads[fighter].to_bytes().hex_encode(), fired]


## All of a look but the points.
func describe(fighter: int) -> Dictionary:
	var playhead: RefCounted = playheads[fighter]
	var player := _player(fighter)
	var delta: RefCounted = player.root_delta()
	var can_play := ""
	for state: String in hero.sidecar.states:
		can_play += str(int(player.can_play(state)))
	var hurtboxes := []
	for box: Dictionary in hero.hurtboxes(playhead):
		hurtboxes.append(box.name)
	return {
		states = Array(hero.rules.layer_names).map(playhead.state_on),
		tick = playhead.tick,
		invulnerable = player.invulnerable,
		can_play = can_play,
		hurtboxes = hurtboxes,
		root_delta = floats([delta.travel]) + [delta.turn_rad],
	}


static func floats(points: PackedVector3Array) -> Array:
	var flat := []
	for point in points:
		flat.append_array([point.x, point.y, point.z])
	return flat


static func vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])


# What takes a fighter's calls.
func _player(fighter: int) -> Object:
	return playheads[fighter]


func _set_blend(fighter: int, at: Vector2) -> void:
	playheads[fighter].blend = at


func _look(fighter: int) -> Dictionary:
	return describe(fighter).merged({points = floats(hero.pose(playheads[fighter]))})


func _put(fighter: int, feet: Array, yaw_rad: float, team: Variant, teleported: bool) -> Variant:
	arena.put(fighter, hero, playheads[fighter], vector(feet), yaw_rad, team, teleported)
	return null


func _find_hits() -> Array:
	var found := []
	for hit: RefCounted in arena.find_hits():
		var names := [hit.attacker, hit.target, hit.move, hit.hitbox.name, hit.hurtbox.name]
		found.append(names + [floats([hit.point]), floats([hit.direction])])
	return found


func _ray(
	origin: Array, direction: Array, metres: float, radius: float, ticks_ago: int, owner: Variant
) -> Variant:
	var hit: RefCounted = arena.ray(
		vector(origin), vector(direction), metres, radius, ticks_ago, owner
	)
	if hit == null:
		return null
	return [hit.target, hit.hurtbox.name, hit.metres, floats([hit.point]), floats([hit.normal])]


func _save() -> Variant:
	_saved_playheads = playheads.map(
		func(each: RefCounted) -> PackedByteArray: return each.to_bytes()
	)
	_saved_arena = arena.snapshot()
	return null


func _restore() -> Variant:
	playheads = _saved_playheads.map(hero.playhead)
	arena.restore(_saved_arena)
	return null
