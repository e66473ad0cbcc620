"""Faults in how a track moves. Each takes (frames, points, 3) positions in game metres."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from rigtool.checks.findings import Finding, found
from rigtool.maths.arrays import Floats, length

# Shares of the character's height.
_POP = 0.02
_NET_TRAVEL = 0.1
_FURTHEST_TRAVEL = 0.5


def loop_pop(
    file: Path, track: str, positions: Floats, points: Sequence[str], height_m: float
) -> Iterator[Finding]:
    """The step from the last frame to the first, against the steps on either side of it."""
    if len(positions) < 3:
        return
    seam_m = length(positions[0] - positions[-1])
    # A clip may hold still for a few ticks before its first key.
    ends = (positions[:6], positions[-6:])
    usual_m = np.max([length(np.diff(end, axis=0)).max(axis=0) for end in ends], axis=0)
    point = int(np.argmax(seam_m - 1.5 * usual_m))
    if seam_m[point] - 1.5 * usual_m[point] > _POP * height_m:
        mm = float(seam_m[point]) * 1000
        message = f"{points[point]} jumps {mm:.0f} mm each time {track!r} loops"
        fix = "Make its last pose match its first, trim it, or don't loop it."
        yield found("loop-pop", file, message, fix, clip=track, figure=(mm, "mm"))


def root_travel(
    file: Path, track: str, positions: Floats, height_m: float, fix: str
) -> Iterator[Finding]:
    """The body has gone as far as the point that moved least."""
    away_m = length((positions - positions[0])[..., ::2]).min(axis=1)
    net_m, furthest_m = float(away_m[-1]), float(away_m.max())
    if net_m > _NET_TRAVEL * height_m or furthest_m > _FURTHEST_TRAVEL * height_m:
        message = (
            f"{track!r} carries the body {furthest_m:.2f} m away from its capsule,"
            f" and ends {net_m:.2f} m away"
        )
        yield found("root-travel", file, message, fix, clip=track, figure=(furthest_m, "m"))
