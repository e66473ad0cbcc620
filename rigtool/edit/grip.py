"""Keeping hands together on a body whose arms and shoulders are of other lengths."""

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.easing import ramp
from rigtool.rig.footing import Footing
from rigtool.rig.hull import Pose

ARMS = ("LeftArm", "RightArm")

# Shares of the height.
_APART, _TOGETHER = 0.2, 0.14
_WRIST_SLACK = 0.01
"""Larger hands would need their wrists further apart, but the arms must still look joined."""


class Grip(Struct):
    """From the right hand to the left on each frame, as shares of the height."""

    palms: Floats
    """(F, 3)"""
    wrists: Floats
    """(F,) distances."""
    weights: Floats
    """(F,) from 0 to 1: how surely the hands are together."""


def find_grip(footing: Footing, pose: Pose) -> Grip | None:
    if not all(arm in footing.hands for arm in ARMS):
        return None
    left, right = (footing.hands[arm].pad_paths(pose) for arm in ARMS)
    wrists, palms, _ = (left - right) / footing.body.height
    weights = ramp(np.minimum(length(wrists), 1.5 * length(palms)), _APART, _TOGETHER)
    return Grip(palms, length(wrists), weights) if weights.any() else None


def wrist_gaps(grip: Grip, footing: Footing, pose: Pose) -> Floats:
    """(F, 3) from the right wrist to the left, for this body's palms to make the grip."""
    height = footing.body.height
    left, right = (footing.hands[arm].pad_paths(pose) for arm in ARMS)
    gap = grip.palms * height - (left[1] - left[0]) + (right[1] - right[0])
    slack = _WRIST_SLACK * np.tanh((length(gap) / height - grip.wrists) / _WRIST_SLACK)
    gaps: Floats = unit(gap) * ((grip.wrists + slack) * height)[:, None]
    return gaps
