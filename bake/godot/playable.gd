@tool
extends RefCounted
## A state or move, as the tables that a playhead looks things up in. Times are subticks.

@warning_ignore_start("integer_division")

const RigBlendSpace := preload("blend_space.gd")
const RigEvent := preload("event.gd")
const RigShape := preload("shape.gd")
const RigTrack := preload("track.gd")
const RigUnits := preload("units.gd")

var name: String
## From 1, in the JSON's order. 0 stands for an empty layer.
var number: int
## What the JSON says of it.
var entry: Dictionary
var layer: int
var is_move: bool
var loops: bool
var length: int
## The state that follows it, or "".
var next: String
## Whether its end starts `next`, or stops its layer.
var leads_on: bool
## Whether it has root motion and doesn't loop, so that it alone moves the body.
var travels_alone := false
var tracks: Array[RigTrack] = []
var space: RigBlendSpace
## How many axes of the blend position it has.
var axes := 0
var hitboxes: Array[RigShape] = []
## The hitboxes that share a start and a length, each an Array[RigShape].
var windows: Array[Array] = []
## No window is open before this time.
var hits_from := RigUnits.NEVER
## Nor from this time on.
var hits_until := -RigUnits.NEVER
var invulnerable: Array
var switches: Array
var ended_by: Array
## By the state that a transition leads to.
var fades: Dictionary[String, int] = {}
## The states that a transition leads to on request.
var requests: Array[String] = []
## {to, conditions, at_end} for each transition that is taken while some conditions are set.
var guards: Array[Dictionary] = []
## The texts of those transitions' expressions.
var expressions: Array[String] = []

var _cues: Array


func _init(state: Dictionary, own_tracks: Array[RigTrack], blend_steps_per_unit: float) -> void:
	entry = state
	tracks = own_tracks
	is_move = state.get("is_move", false)
	loops = state.loop != "none"
	length = state.ticks * RigUnits.SUBTICKS
	next = state.next if state.get("next") else ""
	leads_on = next != "" or state.get("stops", false)
	invulnerable = state.get("invulnerable", [])
	switches = state.get("switches", [])
	ended_by = state.get("ended_by", [])
	_cues = state.get("events", [])
	for track in tracks:
		travels_alone = travels_alone or (track.travels and not loops)
	if state.get("blend"):
		space = RigBlendSpace.new(state.blend, blend_steps_per_unit)
		axes = space.dimensions
	_read_hitboxes()


## A weight for each of its tracks.
func track_weights(blend: Vector2i) -> PackedFloat64Array:
	return space.weights(blend) if space else PackedFloat64Array([1.0])


## Adds its slots to a packed recipe.
func add_slots(recipe: PackedFloat64Array, time: int, blend: Vector2i, weight: float) -> void:
	if space == null:
		_add_slot(recipe, tracks[0], time, weight)
		return
	var shares := space.weights(blend)
	for point in shares.size():
		if shares[point] > 0.0:
			_add_slot(recipe, tracks[point], time, weight * shares[point])


## The tick that windows go by: a loop's come round on each lap.
func window_tick(time: int) -> int:
	return (time % length if loops else time) / RigUnits.SUBTICKS


## Whether a {start, ticks} of the JSON is open. One with no `ticks` never closes.
func is_open(window: Dictionary, time: int) -> bool:
	var since: int = window_tick(time) - window.start
	return since >= 0 and (window.get("ticks") == null or since < window.ticks)


## Whether it may be left for `wanted`. A cancel window that names a state governs it.
func allows(wanted: String, time: int) -> bool:
	var is_governed := false
	for window: Dictionary in entry.get("cancel", []):
		var is_named: bool = wanted in window.into
		if (is_named or "*" in window.into) and is_open(window, time):
			return true
		is_governed = is_governed or is_named
	return wanted in requests and not is_governed


## The events later than `after` and not later than `until`, in order of time.
func crossed_events(blend: Vector2i, after: int, until: int) -> Array[RigEvent]:
	var crossed: Array[Array] = []
	_cross(_cues, length, after, until, crossed)
	if layer == RigUnits.BASE:  # the feet are the base's; of a blend, the heaviest track's
		var heaviest := tracks[0]
		if space:
			var weights := Array(space.weights(blend))
			heaviest = tracks[weights.find(weights.max())]
		_cross(heaviest.cues, heaviest.period, after, until, crossed)
	crossed.sort()
	var events: Array[RigEvent] = []
	for found in crossed:
		events.append(RigEvent.new(found[2], name))
	return events


## The first time after `time` at which it might fire an event or hand over, at any blend position.
func next_change(time: int) -> int:
	var first := length if leads_on else RigUnits.NEVER
	for cue: Dictionary in _cues:
		first = mini(first, _next_time(cue, length, time))
	if layer == RigUnits.BASE:
		for track in tracks:
			for cue: Dictionary in track.cues:
				first = mini(first, _next_time(cue, track.period, time))
	return first


func _add_slot(recipe: PackedFloat64Array, track: RigTrack, time: int, weight: float) -> void:
	recipe.append(track.index)
	recipe.append(time % track.period if loops else time)
	recipe.append(weight)
	recipe.append(layer)


func _cross(cues: Array, period: int, after: int, until: int, crossed: Array[Array]) -> void:
	for cue: Dictionary in cues:
		var time := _next_time(cue, period, after)
		while time <= until:
			crossed.append([time, crossed.size(), cue])
			time = _next_time(cue, period, time)


func _next_time(cue: Dictionary, period: int, after: int) -> int:
	var time: int = cue.tick * RigUnits.SUBTICKS
	if loops:
		return after + period - posmod(after - time, period)
	return time if time > after else RigUnits.NEVER


func _read_hitboxes() -> void:
	var by_window: Dictionary[Vector2i, Array] = {}
	for hit: Dictionary in entry.get("hits", []):
		var hitbox := RigShape.new(hit, hitboxes.size())
		var none: Array[RigShape] = []
		hitboxes.append(hitbox)
		by_window.get_or_add(Vector2i(hitbox.start, hitbox.ticks), none).append(hitbox)
		var closes := (hitbox.start + hitbox.ticks) * RigUnits.SUBTICKS
		hits_from = mini(hits_from, hitbox.start * RigUnits.SUBTICKS)
		hits_until = RigUnits.NEVER if loops else maxi(hits_until, closes)
	windows.assign(by_window.values())
