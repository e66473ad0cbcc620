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
# By their period, the times of its events and of its tracks' foot plants.
var _cue_times: Dictionary[int, PackedInt64Array] = {}
var _switch_times := PackedInt64Array()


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
	_note_cues(_cues, length)
	for track in tracks:
		_note_cues(track.cues, track.period)
	_note_switches(invulnerable + switches + state.get("hits", []))


## A weight for each of its tracks.
func track_weights(blend: Vector2i) -> PackedFloat64Array:
	return space.weights(blend) if space else PackedFloat64Array([1.0])


## Adds its slots to a packed recipe.
func add_slots(recipe: PackedFloat64Array, time: int, blend: Vector2i, weight: float) -> void:
	if space == null:
		var track := tracks[0]
		recipe.append_array([track.index, time % track.period if loops else time, weight, layer])
		return
	var shares := space.weights(blend)
	for point in shares.size():
		if shares[point] > 0.0:
			var own_time := time % tracks[point].period if loops else time
			recipe.append_array([tracks[point].index, own_time, weight * shares[point], layer])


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
	if _next_cue(after) > until:
		return []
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
	return mini(_next_cue(time), length if leads_on else RigUnits.NEVER)


## The first time after `time` at which a hitbox or hurtbox might be switched on or off.
func next_switch(time: int) -> int:
	return _next_among(_switch_times, length, time)


func _next_cue(time: int) -> int:
	var first := RigUnits.NEVER
	for period in _cue_times:
		first = mini(first, _next_among(_cue_times[period], period, time))
	return first


# `times` are sorted, and in a loop lie within the period.
func _next_among(times: PackedInt64Array, period: int, after: int) -> int:
	var lap := after - posmod(after, period) if loops else 0
	var index := times.bsearch(after - lap, false)
	if index < times.size():
		return lap + times[index]
	return lap + period + times[0] if loops and times else RigUnits.NEVER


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


func _note_cues(cues: Array, period: int) -> void:
	for cue: Dictionary in cues:
		var time: int = cue.tick * RigUnits.SUBTICKS
		_cue_times.get_or_add(period, PackedInt64Array()).append(time % period if loops else time)
		_cue_times[period].sort()


func _note_switches(all_windows: Array) -> void:
	for window: Dictionary in all_windows:
		var end: int = window.start + (window.ticks if window.get("ticks") else 0)
		for tick: int in [0, window.start, end]:  # a loop's windows close at its seam too
			var time := tick * RigUnits.SUBTICKS
			_switch_times.append(time % length if loops else time)
	_switch_times.sort()
