"""Telling travel from sway: which part of a path is the character going somewhere."""

import numpy as np

from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length

_SMOOTHING_S = (0.3, 0.2, 0.12, 0.06, 0.03, 0.0)
_STEADY_SPEED = 0.3
"""A clip is under way at an end if it moves there at this share of its mean speed."""


def find_travel(
    times_s: Floats, path: Floats, *, in_place: float, leash: float, start: Floats | float = 0.0
) -> Floats:
    """The (F, W) part of `path` to remove. `path` starts at zero; the body starts at `start`.

    What is left ends where it began, and stays within `leash` of the origin. A path that already
    does so, give or take `in_place`, loses nothing.
    """
    travel = np.zeros_like(path)
    if length(path[-1]) > in_place:
        travel = _progress(times_s, path)[:, None] * path[-1]
    if length(start + path - travel).max() <= leash:
        return travel

    # It wanders off and comes back, or stands away from the origin: take the slow part out too.
    sway = path - travel
    misplaced = start if np.linalg.norm(start) > leash / 2 else 0.0
    if length(start - misplaced + sway).max() <= leash * 2 / 3:
        return travel + misplaced
    for width_s in _SMOOTHING_S:
        drift = misplaced + _smooth(times_s, sway, width_s)
        if length(start + sway - drift).max() <= leash * 2 / 3:
            break
    return travel + drift


def _progress(times_s: Floats, path: Floats) -> Floats:
    """From 0 to 1: evenly for a cycle; for a clip that starts or stops, as the body advances."""
    even: Floats = (times_s - times_s[0]) / (times_s[-1] - times_s[0])
    along = path @ path[-1] / (path[-1] @ path[-1])
    early, late = np.interp([0.1, 0.9], even, along)
    if min(early, 1 - late) >= 0.1 * _STEADY_SPEED:
        return even
    # Never backwards and never past the end, so a lunge that returns is not travel.
    settled = np.minimum.accumulate(np.clip(along, 0, 1)[::-1])[::-1]
    return _smooth(times_s, settled[:, None], 0.05)[:, 0]


def _smooth(times_s: Floats, rows: Floats, width_s: float) -> Floats:
    """A Gaussian blur that leaves both ends, and so a loop's seam, where they are."""
    width = width_s * (len(times_s) - 1) / max(float(times_s[-1] - times_s[0]), 1e-9)
    radius = min(int(3 * width), len(rows) - 1)
    if radius < 1:
        return rows
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / width) ** 2)
    padded = np.pad(rows, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    return np.stack([np.convolve(c, kernel / kernel.sum(), "valid") for c in padded.T], axis=1)


def find_lift(body_rise: Floats, lowest_rise: Floats) -> Floats:
    """The height that the whole body gains or loses. A crouch or tucked feet are neither."""
    lift: Floats = np.clip(
        0, np.minimum(body_rise, lowest_rise), np.maximum(body_rise, lowest_rise)
    )
    return lift


def find_heading(rotations: Floats) -> Floats:
    """(F,) radians turned about Y since the first of (F, 4) scene rotations, whole turns included.

    Summing each step's turn passes through rolls and cartwheels, but drifts. The twist of the
    whole rotation doesn't drift, but means nothing upside down. So upright frames correct the sum.
    """
    steps = quat.to_rotation_vector(quat.multiply(rotations[1:], quat.inverse(rotations[:-1])))
    summed_rad = np.concatenate([[0.0], np.cumsum(steps[:, 1])])
    _, y, _, w = quat.multiply(rotations, quat.inverse(rotations[0])).T
    upright = np.flatnonzero(y * y + w * w > 0.7)  # tilted by less than about 65 degrees
    drift_rad = np.unwrap(2 * np.arctan2(y, w)[upright] - summed_rad[upright])
    drift_rad -= drift_rad[0]
    heading_rad: Floats = summed_rad + np.interp(np.arange(len(rotations)), upright, drift_rad)
    return heading_rad
