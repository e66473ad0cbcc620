"""The integers that a playhead is made of. They are equal in every language."""

import math

SUBTICKS = 3600
"""In a tick. A speed of a tenth, a third or a sixteenth is a whole number of them."""
MOST_SPEED = 16
MOST_TIME = 2**35
"""Subticks: 44 hours at 60 ticks a second. Past it, a state's time goes back by whole periods."""
MOST_SPAN = 2**28 - 1
"""Subticks in a fade or a freeze: 20 minutes at 60 ticks a second."""
ALL_SHARES = 2**14 - 1
"""What the shares of a stack's outgoing states add up to, but for rounding."""
SERIALS = 5
"""As many as share a byte with the count of outgoing states."""
AIM_STEPS_PER_RAD = 10_000
MOST_AIM_STEPS = 15_708
"""Straight up."""
MOST_BLEND_STEPS = 2**20 - 1


def to_steps(value: float, steps_per_unit: float, least: int, most: int) -> int:
    """The nearest whole number of steps in range; halves go up. NaN counts as 0."""
    steps = 0.0 if math.isnan(value) else value * steps_per_unit
    return math.floor(min(max(steps, least), most) + 0.5)
