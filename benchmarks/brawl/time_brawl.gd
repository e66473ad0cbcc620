extends SceneTree
## Prints the CPU seconds that one fighter costs in one physics tick of a brawl.
## Its arguments are `nodes`, `driver`, `no-areas` or `server`, and the number of fighters.
##
## Pairs stand face to face and shuffle about. Each fighter strikes every 40 ticks, so a quarter
## have a hitbox open and nearly half are in a fade.

const NodeFighter := preload("node_fighter.gd")
const PERIOD := 40
const PAIR_GAP_M := 0.9
const PAIRS_APART_M := 3.0
const FIGHTER_TICKS := 40000

var _kind := OS.get_cmdline_user_args()[0]
var _count := int(OS.get_cmdline_user_args()[1])
var _fighters := []
var _places: Array[Transform3D] = []
var _hero: RigtoolCharacter
var _arena := RigtoolArena.new()
var _tick := 0
var _hits := 0


func _initialize() -> void:
	await process_frame
	_hero = RigtoolCharacter.open("res://brawler.json")
	for index in _count:
		_places.append(_place(index))
		_fighters.append(_hero.playhead() if _kind == "server" else _spawn(_places[index]))
	physics_frame.connect(_step_server if _kind == "server" else _step_nodes)
	await _wait(2 * PERIOD)
	var ticks := ceili(float(FIGHTER_TICKS) / _count / PERIOD) * PERIOD
	var start_s := _cpu_s()
	_hits = 0
	await _wait(ticks)
	var each_s := (_cpu_s() - start_s) / ticks / _count
	print("%d hits in %d strikes\n%.9f" % [_hits, ticks * _count / float(PERIOD), each_s])
	quit(0 if _hits else 1)


func _wait(ticks: int) -> void:
	for _each in ticks:
		await physics_frame


func _place(index: int) -> Transform3D:
	var pair := index >> 1
	var across := ceili(sqrt(_count / 2.0))
	var feet := Vector3(pair % across, 0, floorf(float(pair) / across)) * PAIRS_APART_M
	feet.z += PAIR_GAP_M * (index % 2)
	return Transform3D(Basis(Vector3.UP, PI * (index % 2)), feet)


func _spawn(place: Transform3D) -> Node3D:
	var fighter: Node3D
	if _kind == "nodes":
		fighter = NodeFighter.new(load("res://brawler.tscn").instantiate(), _hero.sidecar)
	else:
		fighter = load("res://brawler_playable.tscn").instantiate()
		fighter.areas = _kind == "driver"
	fighter.transform = place
	fighter.struck.connect(func(_hit: Dictionary) -> void: _hits += 1)
	root.add_child(fighter)
	return fighter


func _step_nodes() -> void:
	var shuffle := _next_shuffle()
	for index in _count:
		var fighter: Node3D = _fighters[index]
		fighter.position = _places[index].origin + shuffle
		if (_tick + 17 * index) % PERIOD == 0:
			fighter.play("strike")


func _step_server() -> void:
	var shuffle := _next_shuffle()
	for index in _count:
		var playhead: RigtoolPlayhead = _fighters[index]
		playhead.advance()
		if (_tick + 17 * index) % PERIOD == 0:
			playhead.play("strike")
		_arena.put(index, _hero, playhead, _places[index].origin + shuffle, PI * (index % 2))
	_hits += _arena.find_hits().size()


func _next_shuffle() -> Vector3:
	_tick += 1
	return Vector3(sin(_tick / 10.0) / 10, 0, 0)


# Of all the process's threads, where Linux says; elsewhere, the time that has passed.
static func _cpu_s() -> float:
	var stat := FileAccess.open("/proc/self/stat", FileAccess.READ)
	if stat == null:
		return Time.get_ticks_usec() / 1e6
	var fields := stat.get_line().get_slice(") ", 1).split(" ")
	return (float(fields[11]) + float(fields[12])) / 100
