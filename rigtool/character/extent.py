"""How far from its feet a character can reach, so that an arena can pass over distant ones."""

import math

import numpy as np

from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import Skel
from rigtool.maths import quat
from rigtool.maths.arrays import length

_ACROSS = np.diag([1.0, 0.0, 1.0])
_STILL = 1e-6


def find_extent(sidecar: Sidecar, joint_table: Skel, *, across_ground: bool = False) -> float:
    """With every joint at its longest, and all in a line. No blend, layer or aim can exceed it.

    `across_ground` leaves out the height of the joints that nothing above them turns.
    """
    keys = np.concatenate(list(joint_table.tracks.values()))
    reaches, sizes = {-1: 0.0}, {-1: 1.0}
    bent = sidecar.aim.joints if sidecar.aim else []
    # For each joint that never turns, from its space to the ground, with no scale above 1.
    to_ground = {-1: _ACROSS} if across_ground else {}
    for index, joint in enumerate(sidecar.joints):
        moves, turns, grows = (keys[:, c] if c >= 0 else np.zeros((1, 3)) for c in joint.channels)
        above = to_ground.get(joint.parent, np.eye(3))
        longest = float(length((moves + joint.translation) @ above.T).max())
        reaches[index] = reaches[joint.parent] + sizes[joint.parent] * longest
        sizes[index] = sizes[joint.parent] * float(np.abs(grows + joint.scale).max())
        is_still = max(np.abs(turns).max(), np.abs(grows).max()) < _STILL and index not in bent
        if is_still and joint.parent in to_ground:
            shape = np.divide(joint.scale, np.abs(joint.scale).max() or 1)
            to_ground[index] = above @ quat.to_matrix(np.array(joint.rotation)) * shape
    points_m = [
        (reaches[p.joint] + sizes[p.joint] * math.hypot(*p.offset)) * sidecar.hurtbox_bone_scale
        for p in sidecar.points
    ]
    shapes = [*sidecar.hurtboxes, *(hit for state in sidecar.states.values() for hit in state.hits)]
    furthest_m = max(max(points_m[shape.a], points_m[shape.b]) + shape.radius for shape in shapes)
    return math.ceil(furthest_m * 100) / 100
