@tool
class_name RigtoolFighter
extends Node3D
## Drives a built character tick by tick, as the server does, and judges its hits.
##
## It is the root script of NAME_playable.tscn. On each physics tick it advances first, then your
## scripts run, and then hits are found. So call [method play] from [code]_physics_process[/code].
## [codeblock]
## hero.hurt.connect(func(hit: Dictionary) -> void: hero.play("Hit"))
## if Input.is_action_just_pressed("attack") and hero.can_play("jab"):
##     hero.play("jab")
## [/codeblock]

## A state has started on some layer, or has started again.
signal state_changed(state: String)
## One of a state's events, or a foot plant, has come up.
signal event(fired: RigEvent)
## This fighter was hit. [param hit] has the nodes [code]attacker[/code], [code]target[/code],
## [code]hitbox[/code] and [code]hurtbox[/code]; [code]move[/code] and its [code]tick[/code];
## and [code]point[/code], [code]direction[/code], [code]data[/code], [code]tags[/code] and
## [code]state[/code], as in a [RigtoolHit].
signal hurt(hit: Dictionary)
## This fighter hit another. [param hit] is as for [signal hurt].
signal struck(hit: Dictionary)

const RigArea := preload("baked_area.gd")
const RigCharacter := preload("baked_character.gd")
const RigEvent := preload("event.gd")
const RigExpressions := preload("expressions.gd")
const RigFigure := preload("figure.gd")
const RigPlayhead := preload("playhead.gd")
const RigProps := preload("props.gd")
const RigReferee := preload("referee.gd")
const RigRootDelta := preload("root_delta.gd")
const RigStack := preload("stack.gd")

## NAME.json.
@export var data: JSON:
	set(json):
		data = json
		update_configuration_warnings()
## NAME_export.tres, which takes the binary files and these scripts along into an exported game.
@export var export_data: Resource
## Advance, and look for hits, on each physics tick. Turn it off to call [method advance],
## [method find_hits] and [method deliver] yourself.
@export var automatic := true
## Each [method advance] moves and turns this body by the root motion, sliding along what it meets.
@export var root_motion_body: CharacterBody3D:
	set(body):
		root_motion_body = body
		update_configuration_warnings()
## Work out the [code]expression[/code] of transitions on each tick. Turn it off to set them in
## [member conditions] yourself, as a server does.
@export var evaluates_expressions := true

@export_group("Hits")
## An integer or a string, by which snapshots know this fighter. If empty, its path in the tree.
@export var fighter_id: Variant = "":
	set(id):
		fighter_id = id
		if _referee:
			_leave_world()
			_join_world()
## An integer or a string. Fighters of one team don't hit each other. Empty for none.
@export var team: Variant = ""
## Keep an Area3D on each hurtbox and open hitbox, for projectiles to find. Hits and rays don't need
## them, so a crowd runs faster without.
@export var areas := true:
	set(is_on):
		areas = is_on
		_set_up_areas()
## Draw the areas.
@export var show_shapes := false:
	set(shown):
		show_shapes = shown
		_set_up_areas()
## The name of a 3D physics layer in the project's settings. If none has it, layer 31 is used.
@export var hurtbox_layer := "hurtbox":
	set(layer):
		hurtbox_layer = layer
		_set_layers()
## If no layer has this name, layer 32 is used.
@export var hitbox_layer := "hitbox":
	set(layer):
		hitbox_layer = layer
		_set_layers()
## The layer that this fighter's hitboxes strike. If none has this name, layer 31.
@export var target_layer := "hurtbox":
	set(layer):
		target_layer = layer
		_set_layers()

## The built data, shared by the instances. Null if it can't be opened.
var character: RigCharacter:
	get:
		return _character if _open() else null
## Read its state and tick; change them through this script.
var playhead: RigPlayhead:
	get:
		return _playhead if _playhead or _open() else null
## The [RigtoolArena] that judges all the fighters of this World3D.
var arena: RefCounted:
	get:
		return _referee.arena if _referee else null
## The position in the current state's blend space; in 1D, x alone counts.
var blend_position: Vector2:
	get:
		return playhead.blend
	set(at):
		playhead.blend = at
		_show()
## From 0 to 16, for slow and haste. [member Engine.time_scale] counts as well.
var speed: float:
	get:
		return playhead.speed
	set(value):
		playhead.speed = value
## Bends the spine: up if positive, and by a right angle at most.
var aim_pitch_rad: float:
	get:
		return playhead.aim_pitch_rad
	set(value):
		playhead.aim_pitch_rad = value
		_show()
## The conditions of the manifest's transitions, by name.
var conditions: Dictionary:
	get:
		return playhead.conditions
	set(values):
		playhead.conditions = values
## Those that the last [method advance] or [method play] crossed. Each has been an [signal event].
var events: Array[RigEvent]:
	get:
		return playhead.events
## Whether a [method freeze] is still running.
var is_frozen: bool:
	get:
		return playhead.is_frozen
## Whether a state's [code]invulnerable[/code] window is open.
var invulnerable: bool:
	get:
		return playhead.invulnerable
## This tick's points, in game metres from the feet.
var points: PackedVector3Array:
	get:
		return character.pose(_playhead)
## A [RigtoolHurtbox] for each of the manifest's.
var hurtboxes: Array[Area3D] = []
## A [RigtoolHitbox] for each hit of each state.
var hitboxes: Array[Area3D] = []

var _character: RigCharacter
var _playhead: RigPlayhead
var _props: RigProps
var _expressions: RigExpressions
# These are null until it has started.
var _figure: RigFigure
var _referee: RefCounted
var _world: World3D
var _id: Variant
var _advances_itself := false


## Advances a fighter whose script extends this one, and so may replace its `_physics_process`.
class RigPacer:
	extends Node

	func _physics_process(_delta: float) -> void:
		var fighter := get_parent()
		if fighter.automatic and fighter.is_physics_processing():
			fighter.advance()


func _ready() -> void:
	_get_ready()


func _physics_process(_delta: float) -> void:
	if automatic and _advances_itself:
		advance()


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_READY:  # which a script that extends this one can't replace
			_get_ready()
		NOTIFICATION_POST_ENTER_TREE:  # it may have been played while out of the tree
			_show()
		NOTIFICATION_ENTER_WORLD when _figure:
			_join_world()
		NOTIFICATION_EXIT_WORLD when _referee:
			_leave_world()
		NOTIFICATION_PREDELETE when _figure:
			_figure.areas.free_detached()
		NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			update_configuration_warnings()


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := PackedStringArray()
	if data == null or get_node_or_null(^"AnimationTree") is not AnimationTree:
		warnings.append("This needs its data and its AnimationTree. Instance NAME_playable.tscn.")
	elif _tick_rate_fault():
		warnings.append(_tick_rate_fault())
	if not (global_basis if is_inside_tree() else basis).get_scale().is_equal_approx(Vector3.ONE):
		warnings.append("Hits ignore a fighter's scale. Set visual_scale in its manifest instead.")
	if root_motion_body and not root_motion_body.is_ancestor_of(self):
		warnings.append("The root_motion_body won't carry this fighter, which is not inside it.")
	return warnings


## Takes over the AnimationTree, and joins the world's arena. In a game, [code]_ready[/code] does
## so. In the editor, call it only on an instance that won't be saved.
func start() -> void:
	if _figure or not _open():
		return
	if _tick_rate_fault():
		push_error("%s: %s" % [name, _tick_rate_fault()])
	_figure = RigFigure.new(self, _character, _playhead)
	add_child(_figure, false, INTERNAL_MODE_BACK)
	hurtboxes = _figure.areas.hurtboxes
	hitboxes = _figure.areas.hitboxes
	for hurtbox in hurtboxes:
		hurtbox.hit_taken.connect(hurt.emit)
	process_physics_priority = -100  # before the game's scripts, which may then call play()
	_advances_itself = get_script().get_base_script() == null
	if not _advances_itself:
		var pacer := RigPacer.new()
		pacer.process_physics_priority = process_physics_priority - 1
		add_child(pacer, false, INTERNAL_MODE_BACK)
	_open_props()
	_join_world()
	_set_layers()
	_set_up_areas()


## Shows a state's tick 0 now, on its own layer, fading in over whatever shows there.
## It restarts the current state, and never refuses: ask [method can_play] first.
func play(state: String) -> void:
	if _open() and _playhead.play(state):
		var fired := _playhead.events
		_show()
		state_changed.emit(state)
		_announce(fired)


## Whether the manifest's [code]from[/code], [code]combo[/code], [code]cancel[/code] and transitions
## lead there now.
func can_play(state: String) -> bool:
	return _open() and _playhead.can_play(state)


## Fades a layer out.
func stop(layer: String) -> void:
	if _open():
		_playhead.stop(layer)
		_show()


## Shows any state and tick now, with no fade, event, root motion or sweep.
func seek(state: String, tick: float) -> void:
	if _open() and _playhead.seek(state, tick):
		_show_another_tick()
		state_changed.emit(state)


## Hitstop: stands still for that many ticks, or for longer if already frozen for longer.
func freeze(ticks: float) -> void:
	if _open():
		_playhead.freeze(ticks)


## The travel and turn of the last [method advance], in the fighter's own space.
func root_delta() -> RigRootDelta:
	return _playhead.root_delta() if _open() else RigRootDelta.new()


## Goes on by one tick.
func advance(time_scale := Engine.time_scale) -> void:
	if _playhead == null and not _open():
		return
	if _expressions.parsed and evaluates_expressions:
		_expressions.evaluate(_playhead, $AnimationTree)
	if is_physics_interpolated_and_enabled() and _figure:
		_figure.draw_from_here()
	var before := _playhead.stacks
	_playhead.advance(time_scale)
	if root_motion_body:
		_playhead.root_delta().carry(root_motion_body, global_basis)
	_show_another_tick()
	if automatic and _referee and Engine.is_in_physics_frame():
		_referee.end_physics_tick.call_deferred()  # after the game's own scripts
	if not is_same(before, _playhead.stacks):
		var fired := _playhead.events
		_announce_starts(before)
		_announce(fired)


## This tick's new hits by this fighter. Call it once all have moved, and pass each to
## [method deliver].
func find_hits() -> Array[Dictionary]:
	if _referee == null:
		return []
	return _referee.take_hits(_id)


## Emits the target's [signal hurt], and then [signal struck].
func deliver(hit: Dictionary) -> void:
	if is_instance_valid(hit.hurtbox):
		hit.hurtbox.hit_taken.emit(hit)
		struck.emit(hit)


## The first hurtbox of another team on a ray, or on the path of a sphere; or {}. It has
## [code]attacker[/code], [code]target[/code], [code]hurtbox[/code], [code]metres[/code],
## [code]point[/code] and [code]normal[/code]. [param ticks_ago] counts back from the last tick on
## which hits were found.
func ray(
	origin: Vector3, direction: Vector3, metres: float, radius := 0.0, ticks_ago := 0
) -> Dictionary:
	return _referee.ray(_id, origin, direction, metres, radius, ticks_ago) if _referee else {}


## Says that this tick's move was a jump, along which nothing is swept. One of over
## [member RigtoolArena.teleport_m] needs no telling.
func note_teleport() -> void:
	if _referee:
		_referee.note_teleport(_id)


## All that rollback needs but the transform: the playhead, and the hits that have landed.
## It is plain data, so another peer can use it.
func snapshot() -> Array:
	return [playhead.to_bytes().hex_encode(), _referee.arena.snapshot_of(_id) if _referee else {}]


## Goes back to a [method snapshot]. A bad one is an error, and changes nothing.
func restore(saved: Array) -> void:
	if saved.map(func(part: Variant) -> int: return typeof(part)) != [TYPE_STRING, TYPE_DICTIONARY]:
		push_error("This is not a fighter's snapshot.")
		return
	var bytes: PackedByteArray = saved[0].hex_decode()
	var is_sound := _open() and _character.playhead(bytes) != null
	if is_sound and (_referee == null or saved[1].is_empty() or _referee.restore(_id, saved[1])):
		restore_playhead(bytes)


## Shows the playhead that [method RigtoolPlayhead.to_bytes] gave, in any language, such as a
## server's. Bad bytes are an error, and change nothing.
func restore_playhead(bytes: PackedByteArray) -> void:
	if _open() and _playhead.restore(bytes):
		if _figure:
			_figure.forget_earlier_dials()
		_show_another_tick()


## Shows one of the manifest's props. Its hitboxes are the move's, and strike either way.
func show_prop(prop: String, shown := true) -> void:
	if _open_props():
		_props.set_shown(prop, shown)


## Hides one of the manifest's props.
func hide_prop(prop: String) -> void:
	show_prop(prop, false)


## Hides one prop, and shows another.
func swap_prop(old: String, new: String) -> void:
	show_prop(old, false)
	show_prop(new)


## Whether a prop is shown.
func is_prop_shown(prop: String) -> bool:
	return _open_props() and _props.is_shown(prop)


func _get_ready() -> void:
	if Engine.is_editor_hint():
		set_notify_local_transform(true)
	else:
		start()


# On first use, which may come before _ready.
func _open() -> bool:
	if _playhead or data == null:
		return _playhead != null
	# The editor outlives a rebuild, so there each fighter reads the files anew.
	if Engine.is_editor_hint() or not data.has_meta(&"character"):
		data.set_meta(&"character", RigCharacter.open(data.resource_path))
	if not data.has_meta(&"character"):
		data = null  # so that the error comes once
		return false
	_character = data.get_meta(&"character")
	_playhead = _character.playhead()
	_expressions = RigExpressions.new(_character.rules)
	return true


func _open_props() -> bool:
	if _props == null and _open():
		_props = RigProps.new($AnimationTree.get_node($AnimationTree.root_node), _character)
	return _props != null


func _tick_rate_fault() -> String:
	var built: int = data.data.get("tick_rate", 0) if data.data is Dictionary else 0
	var rate := Engine.physics_ticks_per_second
	if Engine.is_editor_hint():
		rate = ProjectSettings.get_setting("physics/common/physics_ticks_per_second")
	if not automatic or built == rate:
		return ""
	return "It was built for %d ticks a second. Set tick_rate to the project's %d." % [built, rate]


func _join_world() -> void:
	_world = get_world_3d()
	_referee = RigReferee.of(_world)
	_id = _referee.join(self, fighter_id)


func _leave_world() -> void:
	_referee.leave(_id, _world)
	_referee = null
	_world = null


func _set_layers() -> void:
	if _figure:
		_figure.areas.set_layers(
			RigArea.layer_bit(hurtbox_layer, 31),
			RigArea.layer_bit(hitbox_layer, 32),
			RigArea.layer_bit(target_layer, 31)
		)


func _set_up_areas() -> void:
	if _figure:
		_figure.areas.attach(self if areas or show_shapes else null)
		_figure.areas.show_shapes(show_shapes)
		_show()


# play() stays within a tick, so a handler of one hit can call it while others are yet to be taken.
func _show_another_tick() -> void:
	if _referee:
		_referee.is_stale = true
		_figure.show()


func _show() -> void:
	if _referee:
		_figure.show()


func _announce_starts(before: Array[RigStack]) -> void:
	var now := _playhead.stacks
	for layer in now.size():
		var has_started := (
			before[layer].playable == null or now[layer].serial != before[layer].serial
		)
		if now[layer].playable and has_started:
			state_changed.emit(now[layer].playable.name)


func _announce(fired: Array[RigEvent]) -> void:
	for each in fired:
		event.emit(each)
