"""Keeping hands together on a body whose arms and shoulders are of other lengths."""

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.easing import Easer, ramp
from rigtool.maths.limb_ik import furthest_reach
from rigtool.rig.footing import Footing
from rigtool.rig.hull import Pose

_ARMS = ("LeftArm", "RightArm")

# Shares of the height.
_APART, _TOGETHER = 0.2, 0.14
_WRIST_SLACK = 0.01
"""Larger hands would need their wrists further apart, but the arms must still look joined."""

_FIRM = 200.0
_EASE_S = 0.06


class Grip(Struct):
    """From the right hand to the left on each frame, as shares of the height."""

    palms: Floats
    """(F, 3)"""
    wrists: Floats
    """(F,) distances."""
    weights: Floats
    """(F,) from 0 to 1: how surely the hands are together."""


def find_grip(footing: Footing, pose: Pose) -> Grip | None:
    if not all(arm in footing.hands for arm in _ARMS):
        return None
    left, right = (footing.hands[arm].pad_paths(pose) for arm in _ARMS)
    wrists, palms, _ = (left - right) / footing.body.height
    weights = ramp(np.minimum(length(wrists), 1.5 * length(palms)), _APART, _TOGETHER)
    return Grip(palms, length(wrists), weights) if weights.any() else None


def close_grip(
    grip: Grip,
    footing: Footing,
    pose: Pose,
    joints: dict[str, Floats],
    goals: dict[str, Floats],
    easer: Easer,
) -> None:
    """Move the (F, 3) `goals` of both wrists, within reach of arms with these (3, F, 3) joints."""
    if not all(arm in goals for arm in _ARMS):
        return
    height = footing.body.height
    left, right = (footing.hands[arm].pad_paths(pose) for arm in _ARMS)
    gap = grip.palms * height - (left[1] - left[0]) + (right[1] - right[0])
    slack = _WRIST_SLACK * np.tanh((length(gap) / height - grip.wrists) / _WRIST_SLACK)
    half = unit(gap) * ((grip.wrists + slack) * height / 2)[:, None]

    middle = (goals[_ARMS[0]] + goals[_ARMS[1]]) / 2
    offsets = dict(zip(_ARMS, (half, -half), strict=True))
    reaches = {arm: furthest_reach(joints[arm]) for arm in _ARMS}
    for arm in _ARMS * 4:
        from_shoulder = middle + offsets[arm] - joints[arm][0]
        excess = np.maximum(length(from_shoulder) - reaches[arm], 0)
        middle = middle - unit(from_shoulder) * excess[:, None]
    for arm in _ARMS:
        shifts = middle + offsets[arm] - goals[arm]
        goals[arm] = goals[arm] + easer.hold(shifts, _FIRM * grip.weights**4, _EASE_S)
