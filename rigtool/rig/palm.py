"""Where a bone holds a prop, from the shape of the body and never from the bone's own axes."""

import numpy as np

from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES
from rigtool.rig.body import Body
from rigtool.rig.body_map import SIDES, nearest_role
from rigtool.rig.bone_names import parse_name
from rigtool.rig.model import Skeleton

_UP = AXES["+Y"]
_TO_THE_FIST = 1.6
"""From an arm's joint, as a multiple of the way to its middle."""


def _hands(roles: dict[str, int]) -> dict[str, int]:
    """By side. An arm with no hand bone holds things with its last bone."""
    hands = {side: nearest_role(roles, side + "Hand") for side in SIDES}
    return {side: hand for side, hand in hands.items() if hand is not None}


def holding_frame(
    skeleton: Skeleton, body: Body, bone: int, forward: Floats, *, for_shield: bool
) -> Floats:
    """(4, 4) with a grip's unit axes, in the scene of the body's reference pose.

    A blade leaves a fist beside the thumb, with its edge towards the knuckles. A shield covers the
    back of the hand. On any other bone, a prop stands upright and looks ahead.
    """
    origin, lineage = body.matrices[bone, :3, 3], skeleton.lineage(bone)
    hands = _hands(body.roles)
    side = next((side for side, hand in hands.items() if hand in lineage), None)
    if side is None:
        return _frame(_UP, np.cross(forward, _UP) if for_shield else forward, origin)

    hand, is_whole_arm = hands[side], side + "Hand" not in body.roles
    wrist, flesh = body.matrices[hand, :3, 3], body.flesh_of(set(skeleton.subtree(hand)))
    elbow = body.roles.get(side + "ForeArm", hand)
    digits = _digits(skeleton, body, elbow)  # some rigs have a palm bone for each finger
    knuckles = [spot for name, spot in digits.items() if name != "thumb"]
    forearm = wrist - body.matrices[body.roles.get(side + "ForeArm", skeleton.parents[hand]), :3, 3]
    if knuckles:
        to_grip = 0.85 * (np.mean(knuckles, axis=0) - wrist)
    elif len(flesh):
        to_grip = (flesh.min(axis=0) + flesh.max(axis=0)) / 2 - wrist
    else:
        to_grip = 0.3 * forearm
    if is_whole_arm:
        forearm, to_grip = to_grip, _TO_THE_FIST * to_grip
    # A hand that is one rigid lump has its origin in its middle, and says nothing of direction.
    fingers = unit(to_grip if knuckles or to_grip @ forearm > 0.2 * forearm @ forearm else forearm)
    thumb = _thumb_side(digits, wrist, fingers, forward)
    back = np.cross(fingers, thumb) * (1 if side == "Right" else -1)

    centre, depth = wrist + to_grip, 0.3 * float(length(to_grip))
    if bone != hand:  # a socket that the rig's maker has placed
        centre, depth = origin, 0.0
    if for_shield:
        behind = float(((flesh - centre) @ back).max()) if len(flesh) else depth
        return _frame(thumb, np.cross(back, thumb), centre + back * min(behind, length(to_grip)))
    return _frame(thumb, fingers, centre - back * (depth if knuckles else 0))


def _frame(blade: Floats, edge: Floats, origin: Floats) -> Floats:
    frame = np.eye(4)
    frame[:3] = np.stack([np.cross(blade, edge), blade, edge, origin], axis=1)
    return frame


def _digits(skeleton: Skeleton, body: Body, top: int) -> dict[str, Floats]:
    """Where each finger starts, and where the thumb ends."""
    found: dict[str, Floats] = {}
    role_of = {node: role for role, node in body.roles.items()}
    for node in skeleton.subtree(top):
        words = parse_name(role_of.get(node, skeleton.names[node]))[1]
        for digit in ("thumb", "index", "middle", "ring", "pinky", "little"):
            is_new = digit == "thumb" or digit not in found
            if digit in words and "metacarpal" not in words and is_new:
                found[digit] = body.matrices[node, :3, 3]
    return found


def _thumb_side(
    digits: dict[str, Floats], wrist: Floats, fingers: Floats, forward: Floats
) -> Floats:
    """With no bones to say, it is ahead, as in a T-pose, an A-pose and with the arms hanging."""
    last = next((digits[name] for name in ("pinky", "little", "ring") if name in digits), None)
    guesses = [digits["index"] - last] if last is not None and "index" in digits else []
    guesses += [digits["thumb"] - wrist] if "thumb" in digits and not guesses else []
    across = [each - fingers * (each @ fingers) for each in map(unit, [*guesses, forward, _UP])]
    return unit(next((each for each in across if length(each) > 0.3), across[-1]))
