@tool
extends RefCounted
## The integers that a playhead is made of. They are equal in every language.

## In a tick.
const SUBTICKS := 3600
const MOST_SPEED := 16 * SUBTICKS
## Past it, a state's time goes back by whole periods.
const MOST_TIME := 1 << 35
## Subticks in a fade or a freeze.
const MOST_SPAN := (1 << 28) - 1
## What the shares of a stack's outgoing states add up to, but for rounding.
const ALL_SHARES := (1 << 14) - 1
const SERIALS := 5
const AIM_STEPS_PER_RAD := 10000.0
const MOST_AIM_STEPS := 15708
const MOST_BLEND_STEPS := (1 << 20) - 1
## Later than any time.
const NEVER := 1 << 60
## The index of the layer that is the whole body.
const BASE := 0


## The nearest whole number of steps in range; halves go up. NaN counts as 0.
static func to_steps(value: float, steps_per_unit: float, least: int, most: int) -> int:
	return 0 if is_nan(value) else floori(clampf(value * steps_per_unit, least, most) + 0.5)


static func blend_steps(x: float, y: float, steps_per_unit: float) -> Vector2i:
	return Vector2i(
		to_steps(x, steps_per_unit, -MOST_BLEND_STEPS, MOST_BLEND_STEPS),
		to_steps(y, steps_per_unit, -MOST_BLEND_STEPS, MOST_BLEND_STEPS)
	)


static func vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
