"""Sharing a limb's roll among its twist bones, so that wrists and shoulders don't pinch."""

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, unit
from rigtool.maths.easing import ramp
from rigtool.rig.body_map import Limb
from rigtool.rig.hull import Pose
from rigtool.rig.model import Skeleton

_NEAR_THE_TOP = 0.4
"""Of a bone's length. Twist bones beyond this leave the skin at the top to the bone itself."""


def twisted_nodes(skeleton: Skeleton, limb: Limb) -> list[int]:
    """The twist bones, and what hangs from any bone that `share_roll` may roll."""
    rolled = {*limb.twists, *limb.joints[:1]}
    return [*limb.twists, *(node for node in skeleton.order if skeleton.parents[node] in rolled)]


def share_roll(rest: Floats, limb: Limb, above: int, pose: Pose) -> None:
    """Roll the limb's twist bones in `pose`, given (N, 4, 4) at `rest`. It hangs from `above`.

    Skin at a shoulder or hip rolls least, and skin at a wrist or ankle rolls with the hand or foot.
    """
    moves = {bone: pose[bone] @ affine.invert(rest[bone]) for bone in (above, *limb.joints)}
    for index, (joint, end) in enumerate(zip(limb.joints, limb.joints[1:], strict=False)):
        start, along = rest[joint, :3, 3], rest[end, :3, 3] - rest[joint, :3, 3]
        places = {
            bone: float(np.clip((rest[bone, :3, 3] - start) @ along / (along @ along), 0, 1))
            for bone, owner in limb.twists.items()
            if owner == joint
        }
        if not places:
            continue
        is_upper = index == 0
        roll_rad = _roll(
            *((moves[above], moves[joint]) if is_upper else (moves[joint], moves[end])), unit(along)
        )
        if is_upper and min(places.values()) > _NEAR_THE_TOP:
            last = max(places.values())
            shares = {joint: -0.5} | {b: (place / last - 1) / 2 for b, place in places.items()}
        elif is_upper:
            shares = {bone: -0.75 * (1 - place) for bone, place in places.items()}
        else:
            shares = {bone: float(np.clip(place, 0.25, 0.75)) for bone, place in places.items()}
        for bone, share in shares.items():
            turns = quat.from_rotation_vector(np.outer(roll_rad * share, unit(along)))
            pose[bone] = moves[joint] @ affine.turn_about(start, turns) @ rest[bone]


def _roll(first: Floats, second: Floats, axis: Floats) -> Floats:
    """(F,) radians about an axis of the rest pose, between two bones' (F, 4, 4) moves from it."""
    turns = affine.decompose(affine.invert(first) @ second)[1]
    along, real = turns[:, :3] @ axis, turns[:, 3]
    roll_rad = 2 * np.arctan2(along * np.copysign(1, real), np.abs(real))
    # At half a turn, of swing or of roll, the sign would flip from one frame to the next.
    faded: Floats = (
        roll_rad * ramp(np.hypot(along, real), 0.1, 0.4) * ramp(np.abs(roll_rad), np.pi, 2.4)
    )
    return faded
