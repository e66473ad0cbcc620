"""How seconds become ticks and frames."""

import math

DEFAULT_TICK_RATE = 60


def tick_count(duration_s: float, tick_rate: int) -> int:
    """The ticks that cover a clip. The slack absorbs a length stored as float32."""
    slack_ticks = max(0.001, duration_s * tick_rate * 2.0**-23)
    return max(0, math.ceil(duration_s * tick_rate - slack_ticks))


def frame_count(duration_s: float, tick_rate: int) -> int:
    """The frames of a clip played at its own speed: both ends count."""
    return tick_count(duration_s, tick_rate) + 1
