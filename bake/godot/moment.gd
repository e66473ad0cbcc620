@tool
extends RefCounted
## All that a playhead is at one moment, and what can be read from that.
##
## On most ticks only time passes. So the stacks stay as they were at the last change, and
## `elapsed` counts on from there: a moment costs next to nothing to advance or to keep.

const RigPlayable := preload("playable.gd")
const RigRules := preload("rules.gd")
const RigShape := preload("shape.gd")
const RigStack := preload("stack.gd")
const RigUnits := preload("units.gd")
## A packed recipe has four numbers for each slot: its track's index, time, weight and layer.
const SLOT_SIZE := 4

## Whether a state's [code]invulnerable[/code] window is open.
var invulnerable: bool:
	get = _is_invulnerable

var rules: RigRules
## One for each layer. Moments share them, so they are copied before any change.
var stacks: Array[RigStack]
## Subticks to add to the stacks' times.
var elapsed := 0
## Subticks a tick.
var speed_steps := RigUnits.SUBTICKS
## The subticks that the last advance covered; 0 after a seek.
var step := 0
## Subticks still to wait.
var frozen := 0
var aim_steps := 0
var blend_steps := Vector2i.ZERO
## The only state that shows, if it has only one track; or null.
var lone: RigPlayable


## The recipe of `back` subticks ago, within the last tick, at a blend position in steps.
func packed_recipe(back: int, at: Vector2i) -> PackedFloat64Array:
	if lone:
		return [lone.tracks[0].index, lone_time(back), 1.0, RigUnits.BASE]
	var packed := PackedFloat64Array()
	for stack in stacks:
		if stack.playable or stack.outgoing:
			stack.add_slots(packed, elapsed - back, at)
	return packed


## Whether the pose is just one of the `lone` state's keys.
func is_on_a_key() -> bool:
	return (
		lone and aim_steps == 0 and (stacks[RigUnits.BASE].time + elapsed) % RigUnits.SUBTICKS == 0
	)


## The time in the `lone` state's track, `back` subticks ago.
func lone_time(back: int) -> int:
	var time := maxi(stacks[RigUnits.BASE].time + elapsed - back, 0)
	return time % lone.length if lone.loops else time


## The recipe at that share of the way from the tick before, when the blend position was `then`.
func recipe_since(then: Vector2i, share: float) -> PackedFloat64Array:
	var at := blend_steps
	if at != then:
		at = Vector2i(
			floori(lerpf(then.x, at.x, share) + 0.5), floori(lerpf(then.y, at.y, share) + 0.5)
		)
	return packed_recipe(floori(step * (1.0 - share) + 0.5), at)


## The pitch at that share of the way from the tick before, when it was `then` steps.
func aim_rad_since(then: int, share: float) -> float:
	return floorf(lerpf(then, aim_steps, share) + 0.5) / RigUnits.AIM_STEPS_PER_RAD


## The hurtboxes that are switched on. A later switch overrules.
func live_hurtboxes() -> Array[RigShape]:
	var switched: Dictionary[int, bool] = {}
	for stack in stacks:
		if stack.playable == null:
			continue
		for switch: Dictionary in stack.playable.switches:
			if stack.playable.is_open(switch, stack.time + elapsed):
				for index: int in switch.get("off", []):
					switched[index] = false
				for index: int in switch.get("on", []):
					switched[index] = true
	if switched.is_empty():
		return rules.usual_hurtboxes
	return rules.hurtboxes.filter(
		func(box: RigShape) -> bool: return switched.get(box.index, box.enabled)
	)


## The hurtboxes that can be hit.
func exposed_hurtboxes() -> Array[RigShape]:
	if invulnerable:
		return []
	return live_hurtboxes()


## The hitboxes whose window is open on this tick.
func open_hitboxes() -> Array[RigShape]:
	var open: Array[RigShape] = []
	for stack in stacks:
		if stack.playable and stack.playable.hitboxes:
			var now := stack.playable.window_tick(stack.time + elapsed)
			for hitbox in stack.playable.hitboxes:
				if now >= hitbox.start and now < hitbox.start + hitbox.ticks:
					open.append(hitbox)
	return open


func _is_invulnerable() -> bool:
	for stack in stacks:
		if stack.playable:
			for window: Dictionary in stack.playable.invulnerable:
				if stack.playable.is_open(window, stack.time + elapsed):
					return true
	return false
