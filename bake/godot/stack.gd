@tool
extends RefCounted
## What one layer shows: a state, fading in over whatever the layer showed before.
## Times are subticks. `offset` is how far from `time` to look, and may be negative.

@warning_ignore_start("integer_division")

const RigOutgoing := preload("outgoing.gd")
const RigPlayable := preload("playable.gd")
const RigRootDelta := preload("root_delta.gd")
const RigRules := preload("rules.gd")
const RigStack := preload("stack.gd")
const RigUnits := preload("units.gd")

## Null lets the layers below show.
var playable: RigPlayable
var time := 0
## Counts the starts, so that a state that restarts can be told from one that goes on.
var serial := 0
## It started after the last tick was shown, so the next to start takes its place. That ends once
## any time has elapsed.
var is_fresh := false
## Newest first. Copies share the array, so it is replaced and never changed.
var outgoing: Array[RigOutgoing] = []
var fade := 0
## How far the fade had got at time 0. It and `fade` are 0 if nothing is outgoing.
var lead := 0


## A copy, after that many subticks in which nothing happens.
func later(subticks: int) -> RigStack:
	var twin := RigStack.new()
	twin.playable = playable
	twin.time = time + subticks
	twin.serial = serial
	twin.is_fresh = is_fresh and subticks == 0
	twin.outgoing = outgoing
	twin.fade = fade
	twin.lead = lead
	return twin


func is_idle() -> bool:
	return playable == null and outgoing.is_empty()


## Adds what it shows to a packed recipe, in the order in which Godot blends.
func add_slots(recipe: PackedFloat64Array, offset: int, blend: Vector2i) -> void:
	var now := time + offset
	var weight := _weight(now) if outgoing else 1.0
	if playable and weight > 0.0:
		playable.add_slots(recipe, maxi(now, 0), blend, weight)
	if weight < 1.0:
		var per_share := (1.0 - weight) / _total_share(outgoing)
		for each in outgoing:
			if each.playable:
				var own_time := maxi(now + each.ahead, 0)
				each.playable.add_slots(recipe, own_time, each.blend, each.share * per_share)


## The root motion of the `step` subticks that end at `offset`. Loops count by their weights, as
## their feet do. A state that travels and ends counts alone, so a roll goes as far from any fade.
func root_delta(offset: int, step: int, blend: Vector2i) -> RigRootDelta:
	var found := RigRootDelta.new()
	var now := time + offset
	var weight := 1.0 if playable.travels_alone or outgoing.is_empty() else _weight(now)
	_add_delta(found, playable, now - step, now, blend, weight)
	if weight < 1.0:
		var per_share := (1.0 - weight) / _total_share(outgoing)
		for each in outgoing:
			var end := now + each.ahead
			_add_delta(found, each.playable, end - step, end, each.blend, each.share * per_share)
	return found


## How much later [method settle] will have work to do.
func unsettled() -> int:
	if outgoing:
		return fade - lead - time
	return 0 if playable == null and (is_fresh or time or serial) else RigUnits.NEVER


## How far it can move with nothing to do but count.
func calm() -> int:
	var until := playable.next_change(time) if playable else RigUnits.NEVER
	until = mini(until, RigUnits.MOST_TIME)
	for each in outgoing:
		until = mini(until, RigUnits.MOST_TIME - each.ahead)
	return until - time


## Makes all that it shows outgoing, with the weights of `back` subticks ago.
func retire(blend: Vector2i, back: int) -> void:
	var older := _sharing(outgoing, RigUnits.ALL_SHARES * _fade_left(back) / maxi(fade, 1))
	var axes := playable.axes if playable else 0
	var left_at := Vector2i(blend.x if axes >= 1 else 0, blend.y if axes == 2 else 0)
	older.push_front(
		RigOutgoing.new(playable, 0, RigUnits.ALL_SHARES - _total_share(older), left_at)
	)
	keep(older)


## Puts a state on time 0, in place of the current one. Its `lead` is left at 0.
func start(rules: RigRules, layer: int, state: RigPlayable) -> void:
	var shifted: Array[RigOutgoing] = []
	for each in outgoing:
		shifted.append(RigOutgoing.new(each.playable, each.ahead + time, each.share, each.blend))
	outgoing = shifted
	playable = state
	time = 0
	lead = 0
	is_fresh = true
	serial = (serial + 1) % RigUnits.SERIALS
	if outgoing:
		fade = rules.fade(layer, outgoing[0].playable, state)


## Before a tick. A fade that ended on the last one stayed until now, for looking back.
func settle() -> void:
	is_fresh = false
	if outgoing and lead + time >= fade:
		keep([])
	if playable == null and outgoing.is_empty():
		time = 0
		serial = 0


func move(step: int) -> void:
	time += step
	var latest := time
	for each in outgoing:
		latest = maxi(latest, time + each.ahead)
	if latest >= RigUnits.MOST_TIME:
		_wind_back()


## An outgoing state's weight, out of ALL_SHARES.
func shown_share(index: int) -> int:
	return outgoing[index].share * _fade_left(0) / maxi(fade, 1)


## A copy with more room. The current state takes the weight, so that no other state's changes.
func without(index: int) -> RigStack:
	var others := outgoing.duplicate()
	others.remove_at(index)
	var twin := later(0)
	twin.lead += shown_share(index) * fade / RigUnits.ALL_SHARES
	twin.keep(others)
	return twin


## Leaves it with these outgoing states, in the same proportions.
func keep(kept: Array[RigOutgoing]) -> void:
	outgoing = _sharing(kept, RigUnits.ALL_SHARES)
	if kept.is_empty():
		fade = 0
		lead = 0


func _weight(now: int) -> float:
	return float(clampi(lead + now, 0, fade)) / fade if fade else float(now >= 0)


func _fade_left(back: int) -> int:
	return clampi(fade - lead - time + back, 0, fade)


func _wind_back() -> void:
	var wound_time := _wound(playable, time)
	var wound: Array[RigOutgoing] = []
	for each in outgoing:
		var ahead := _wound(each.playable, time + each.ahead) - wound_time
		wound.append(RigOutgoing.new(each.playable, ahead, each.share, each.blend))
	outgoing = wound
	time = wound_time


static func _wound(state: RigPlayable, late: int) -> int:
	var period := state.length if state else RigUnits.SUBTICKS
	return late if late < RigUnits.MOST_TIME else late % period + period


static func _add_delta(
	sum: RigRootDelta, state: RigPlayable, from: int, to: int, blend: Vector2i, weight: float
) -> void:
	var shares := state.track_weights(blend)
	for point in shares.size():
		var part := weight * shares[point]
		if part > 0.0 and state.tracks[point].travels:
			var own := state.tracks[point].delta(from, to, state.loops)
			sum.travel += own.travel * part
			sum.turn_rad += own.turn_rad * part


static func _total_share(states: Array[RigOutgoing]) -> int:
	var total := 0
	for each in states:
		total += each.share
	return total


# In the same proportions, with shares that add up to `total` at most.
static func _sharing(states: Array[RigOutgoing], total: int) -> Array[RigOutgoing]:
	var before := _total_share(states)
	var scaled: Array[RigOutgoing] = []
	for each in states:
		var share := each.share * total / before
		if share > 0:
			scaled.append(each.with_share(share))
	return scaled
