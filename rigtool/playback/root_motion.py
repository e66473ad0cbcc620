"""How far the clips carry a character between two moments."""

import math
from typing import NamedTuple

from rigtool.formats.sidecar import RootMotion, Track, Vector
from rigtool.playback.blend_space import Steps
from rigtool.playback.stack import Stack
from rigtool.playback.units import SUBTICKS


class RootDelta(NamedTuple):
    """Move by `travel`, in the character's own space as it stood, and then turn."""

    travel: Vector = (0.0, 0.0, 0.0)
    """Game metres."""
    turn_rad: float = 0.0

    def then(self, later: "RootDelta") -> "RootDelta":
        return RootDelta(*later.applied(self.travel, self.turn_rad))

    def applied(self, feet: Vector, yaw_rad: float) -> tuple[Vector, float]:
        """The feet and yaw of a body after it."""
        x, y, z = _turned(self.travel, yaw_rad)
        return (feet[0] + x, feet[1] + y, feet[2] + z), yaw_rad + self.turn_rad


def stack_delta(tracks: dict[str, Track], stack: Stack, blend: Steps, step: int) -> RootDelta:
    """Over the `step` subticks by which the stack has just moved.

    Loops count by their weights, as their feet do. A state that travels and ends counts alone and
    in full, so that a roll goes the same distance whatever it fades in from.
    """
    entries, current = stack.entries(blend), stack.playable
    if current and not current.loops and any(tracks[t].root_motion for t in current.state.tracks):
        entries = [(current, stack.time, blend, 1.0)]
    x = y = z = turn_rad = 0.0
    for playable, time, at, weight in entries:
        if playable is None:
            continue
        for name, share in playable.track_weights(at):
            if motion := tracks[name].root_motion:
                period = tracks[name].frames * SUBTICKS if playable.loops else None
                travel, turn = _track_delta(motion, period, time - step, time)
                part = weight * share
                x, y, z = x + travel[0] * part, y + travel[1] * part, z + travel[2] * part
                turn_rad += turn * part
    return RootDelta((x, y, z), turn_rad)


def _track_delta(motion: RootMotion, period: int | None, start: int, end: int) -> RootDelta:
    if period is None:
        return _between(motion, start, end)
    start, end = start % period, start % period + end - start
    delta = _between(motion, start, min(end, period))
    while end > period:
        end -= period
        delta = delta.then(_between(motion, 0, min(end, period)))
    return delta


def _between(motion: RootMotion, start: int, end: int) -> RootDelta:
    x0, y0, z0, yaw0_rad = _on_path(motion, start)
    x1, y1, z1, yaw1_rad = _on_path(motion, end)
    return RootDelta(_turned((x1 - x0, y1 - y0, z1 - z0), -yaw0_rad), yaw1_rad - yaw0_rad)


def _on_path(motion: RootMotion, time: int) -> list[float]:
    """x, y, z and yaw. Past the last key, that holds."""
    last = len(motion.yaws) - 1
    key, subticks = divmod(min(max(time, 0), last * SUBTICKS), SUBTICKS)
    before, after = ((*motion.offsets[k], motion.yaws[k]) for k in (key, min(key + 1, last)))
    return [a + (b - a) * subticks / SUBTICKS for a, b in zip(before, after, strict=True)]


def _turned(vector: Vector, yaw_rad: float) -> Vector:
    x, y, z = vector
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return x * cos + z * sin, y, z * cos - x * sin
