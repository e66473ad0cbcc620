"""The standard points, and their best equivalents on a rig that lacks them."""

import numpy as np

from rigtool.rig.anatomy import find_body, find_roles, match_names
from rigtool.rig.body_map import nearest_role
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import reference_pose

STANDARD_POINTS = {
    "Head": 0.11,
    "Spine2": 0.13,
    "Hips": 0.13,
    "RightHand": 0.06,
    "LeftHand": 0.06,
    "RightFoot": 0.075,
    "LeftFoot": 0.075,
    "RightToeBase": 0.045,
    "LeftToeBase": 0.045,
    "RightToe_End": 0.035,
    "LeftToe_End": 0.035,
}
"""In .bin order, each with a hurtbox radius as a share of the character's height."""


def standard_nodes(model: Model) -> tuple[list[int], dict[str, str]]:
    """A node for each standard point, and the bone that stands in for each missing one.

    There are always eleven, because a game reads them by index. A node may serve twice.
    """
    found = dict(zip(STANDARD_POINTS, match_names(model, STANDARD_POINTS), strict=True))
    if all(found.values()):
        return [nodes[0] for nodes in found.values()], {}

    roles = find_roles(model)
    nodes, stand_ins = [], {}
    for point, exact in found.items():
        side = next((side for side in ("Left", "Right") if point.startswith(side)), "")
        part = point.removeprefix(side)
        node = exact[0] if exact else nearest_role(roles, point)
        nodes.append(_by_position(model, roles, side, part) if node is None else node)
        if not exact:
            stand_ins[point] = model.skeleton.label(nodes[-1])
    return nodes, stand_ins


def _by_position(model: Model, roles: dict[str, int], side: str, part: str) -> int:
    """With no name to go by: the bone furthest in the direction where that part would be."""
    body = find_body(model, roles)
    if part in ("Hips", "Spine2"):
        return body
    outward = {"Left": 1.0, "Right": -1.0, "": 0.0}[side]
    direction = {"Head": (0, 1, 0), "Hand": (outward, 0, 0)}.get(part, (outward / 4, -1, 0))
    bones = model.bones()
    positions = reference_pose(model, roles, body)[bones, :3, 3]
    return bones[int(np.argmax(positions @ np.array(direction)))]
