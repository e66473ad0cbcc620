"""Two-bone IK over a whole clip, which keeps each knee or elbow in the plane that it bends in."""

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, cross, dot, length, unit
from rigtool.maths.easing import Easer, ramp

_STRAIGHTEST_RAD = np.radians(12)
"""IK straightens no joint past this. Nearer to straight, a little reach takes a sudden turn."""
_MOST_FOLDED_RAD = np.radians(155)
_TOLD_RAD = (np.radians(10), np.radians(30))
"""Between these bends, a limb's own plane takes over from its hinge."""
_EXACTNESS = 500.0
_EASE_S = 0.025


def furthest_reach(joints: Floats) -> Floats:
    """(F,) how far IK can stretch a limb that has these (3, F, 3) positions."""
    upper, lower = length(np.diff(joints, axis=0))
    straightest = np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(_STRAIGHTEST_RAD))
    reaches: Floats = np.maximum(length(joints[2] - joints[0]), straightest)
    return reaches


class TwoBones:
    """A limb through a clip. `joints` are its (3, F, 3) positions, and `hinges` (F, 3) the axis
    that it would bend about if it were straight."""

    def __init__(self, joints: Floats, hinges: Floats) -> None:
        self.joints = joints
        self._upper, self._lower = upper, lower = np.diff(joints, axis=0)
        along = unit(upper)
        normals = cross(along, unit(lower))
        told = ramp(np.arctan2(length(normals), dot(along, unit(lower))), *_TOLD_RAD)
        usual = unit(hinges - along * dot(hinges, along)[:, None])
        self._axes = unit(normals + usual * ((1 - told) / 2)[:, None])

    def bends_for(self, goals: Floats, easer: Easer) -> Floats:
        """(F,) the radians to add to the middle joint, for the end to reach (F, 3) goals."""
        upper, lower, reach = self._upper, self._lower, goals - self.joints[0]
        sines, cosines = dot(cross(upper, lower), self._axes), dot(upper, lower)
        bends_rad, product = np.arctan2(sines, cosines), np.maximum(np.hypot(sines, cosines), 1e-30)
        squares = dot(reach, reach) - dot(upper, upper) - dot(lower, lower)
        now_rad = np.abs(bends_rad)
        wanted_rad = np.arccos(np.clip(squares / (2 * product), -1, 1)).clip(
            np.minimum(now_rad, _STRAIGHTEST_RAD), np.maximum(now_rad, _MOST_FOLDED_RAD)
        )
        # A joint that is bent backwards stays so, until it must bend much further.
        extra_rad = wanted_rad - now_rad
        extra_rad += (now_rad - bends_rad) * ramp(extra_rad, 0, 0.4)
        # Near straight, the bend hardly changes the reach, so smoothness costs next to nothing.
        leverage = np.sin(np.maximum(wanted_rad, now_rad) / 2) ** 2
        return easer.fit(extra_rad, _EXACTNESS * leverage + 0.3, _EASE_S)

    def changes(self, goals: Floats, bends_rad: Floats) -> tuple[Floats, Floats]:
        """(F, 4, 4) for the upper bone and the lower, which bend and then point at the goals."""
        top, middle, end = self.joints
        bend = affine.turn_about(middle, quat.from_rotation_vector(self._axes * bends_rad[:, None]))
        swing = quat.swing(affine.transform_points(bend, end) - top, goals - top)
        aim = affine.turn_about(top, swing)
        return aim, aim @ bend
