extends Node3D
## Drives a built character tick by tick, as the server does, with hurtboxes and hitboxes.
## It is the root script of NAME_playable.tscn. Call play() from _physics_process.

signal state_changed(state: String)
## This fighter was hit. `hit` is {attacker, target, move, tick, hitbox, hurtbox}.
signal hurt(hit: Dictionary)
## This fighter hit another.
signal struck(hit: Dictionary)

const BakedCharacter := preload("baked_character.gd")
const Hitbox := preload("hitbox.gd")
const Hurtbox := preload("hurtbox.gd")
const Playhead := preload("playhead.gd")
const TreeFollower := preload("tree_follower.gd")
const _JUMPED := -1

## NAME.json.
@export var data: JSON
## Advance, and look for hits, on each physics tick. Turn it off to call advance() yourself.
@export var automatic := true
## The name of a 3D physics layer in the project's settings. If none has it, layer 31 is used.
@export var hurtbox_layer := "hurtbox"
## If no layer has this name, layer 32 is used.
@export var hitbox_layer := "hitbox"
## The layer that this fighter's hitboxes strike. If none has this name, layer 31.
@export var target_layer := "hurtbox"
@export var show_shapes := false:
	set(shown):
		show_shapes = shown
		for area: Area3D in hurtboxes + hitboxes:
			area.show_shape(shown, area.COLOUR)

var character: BakedCharacter
## Read its state and tick; change them through this script.
var playhead: Playhead
## The position in the current state's blend space; in 1D, x alone counts.
var blend_position: Vector2:
	get:
		return playhead.blend
	set(at):
		if at != playhead.blend:
			playhead.blend = at
			if character.state(playhead.state).blend:
				_show(0)
## The conditions of the manifest's transitions, by name.
var conditions := {}
## This tick's points, in game metres from the feet.
var points: PackedVector3Array
var hurtboxes: Array[Area3D] = []
var hitboxes: Array[Area3D] = []

var _follower: TreeFollower
var _guarded := {}
## [window's start, window's ticks, target's id] for each hit of the current move.
var _landed := []


# Runs after the game's scripts have moved every fighter.
class Referee:
	extends Node

	func _physics_process(_delta: float) -> void:
		if get_parent().automatic:
			# Delivered once all have looked, so that two blows on one tick both land.
			for hit: Dictionary in get_parent().find_hits():
				get_parent().deliver.call_deferred(hit)


func _ready() -> void:
	if not data.has_meta(&"character"):  # shared by all the instances
		data.set_meta(&"character", BakedCharacter.open(data.resource_path))
	if not data.has_meta(&"character"):
		set_physics_process(false)
		return
	character = data.get_meta(&"character")
	if automatic and Engine.physics_ticks_per_second != character.facts.tick_rate:
		push_error("%s was built for %d ticks a second: set tick_rate to the project's." % [name, character.facts.tick_rate])
	playhead = Playhead.new(character)
	_follower = TreeFollower.new($AnimationTree, character.facts)
	_add_areas()
	_read_guards()
	process_physics_priority = -100  # before the game's scripts, which may then call play()
	var referee := Referee.new()
	referee.process_physics_priority = 100
	add_child(referee, false, INTERNAL_MODE_BACK)
	_show(_JUMPED)


func _physics_process(_delta: float) -> void:
	if automatic:
		advance()


## Shows the state's tick 0 now, fading from the current state. It restarts the current one.
func play(state: String) -> void:
	if playhead.play(state):
		_entered()


## Shows any state and tick now, with no fade.
func seek(state: String, tick: int) -> void:
	if playhead.seek(state, tick):
		_entered()


func advance() -> void:
	var wanted := _guarded_target()
	playhead.advance()
	if wanted:
		playhead.play(wanted)
	if playhead.tick == 0:
		_entered()
	else:
		_show(1)


## All that rollback needs: a running fade and the hits already landed too.
func snapshot() -> Array:
	return [playhead.snapshot(), _landed.duplicate()]


func restore(saved: Array) -> void:
	playhead.restore(saved[0])
	_landed = saved[1].duplicate()
	_show(_JUMPED)


## This tick's new hits: one for each target in each window. Pass each to deliver().
func find_hits() -> Array[Dictionary]:
	var hits: Array[Dictionary] = []
	for hitbox: Hitbox in hitboxes:
		if not hitbox.active:
			continue
		for hurtbox in hitbox.touched():
			var mark := [hitbox.facts.start, hitbox.facts.ticks, hurtbox.fighter.get_instance_id()]
			if mark not in _landed:
				_landed.append(mark)
				hits.append(
					{attacker = self, target = hurtbox.fighter, move = hitbox.move, tick = playhead.tick, hitbox = hitbox, hurtbox = hurtbox}
				)
	return hits


func deliver(hit: Dictionary) -> void:
	if is_instance_valid(hit.hurtbox) and hit.hurtbox.take_hit(hit):
		struck.emit(hit)


func _entered() -> void:
	_landed.clear()
	_show(_JUMPED)
	state_changed.emit(playhead.state)


# `ticks` is how far the playhead has gone within its state, or _JUMPED.
func _show(ticks: int) -> void:
	if ticks == _JUMPED:
		_follower.jump(playhead)
	else:
		_follower.step(playhead, ticks)
	points = character.points(playhead.layers())
	var vulnerable := not playhead.is_invulnerable()
	for hurtbox: Hurtbox in hurtboxes:
		hurtbox.follow(points, vulnerable)
	for hitbox: Hitbox in hitboxes:
		var is_open := hitbox.move == playhead.state and playhead.is_in(hitbox.facts)
		if is_open or hitbox.active:
			hitbox.follow(points, is_open)


func _add_areas() -> void:
	for shape: Dictionary in character.facts.hurtboxes:
		var hurtbox := Hurtbox.new(self, shape)
		hurtbox.collision_layer = Hurtbox.layer_bit(hurtbox_layer, 31)
		hurtbox.collision_mask = 0
		hurtbox.hit_taken.connect(hurt.emit)
		hurtboxes.append(hurtbox)
	for move: String in character.facts.states:
		for shape: Dictionary in character.facts.states[move].hits:
			var hitbox := Hitbox.new(self, shape)
			hitbox.move = move
			hitbox.collision_layer = Hitbox.layer_bit(hitbox_layer, 32)
			hitbox.collision_mask = Hitbox.layer_bit(target_layer, 31)
			hitboxes.append(hitbox)
	for area: Area3D in hurtboxes + hitboxes:
		add_child(area, true, INTERNAL_MODE_BACK)
		area.show_shape(show_shapes, area.COLOUR)


func _read_guards() -> void:
	for link: Dictionary in character.facts.transitions:
		if link.has("condition") or link.has("expression"):
			var expression := Expression.new()
			if expression.parse(link.get("expression", "true")) != OK:
				push_error("%s to %s: %s" % [link.from, link.to, expression.get_error_text()])
				continue
			_guarded.get_or_add(link.from, []).append([link, expression])


# The state that a condition or expression leads to on the coming tick, or "".
func _guarded_target() -> String:
	var facts := character.state(playhead.state)
	var coming := playhead.tick + 1
	var ends: bool = coming >= facts.ticks if facts.loop == "none" else coming % int(facts.ticks) == 0
	for guard: Array in _guarded.get(playhead.state, []):
		var link: Dictionary = guard[0]
		if link.get("at_end", false) and not ends:
			continue
		if link.has("condition") and not conditions.get(link.condition, false):
			continue
		if guard[1].execute([], $AnimationTree.get_node($AnimationTree.advance_expression_base_node)):
			return link.to
	return ""
