"""How far from its feet a character can reach, so that an arena can pass over distant ones."""

import math

import numpy as np

from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import Skel
from rigtool.maths.arrays import length


def find_extent(sidecar: Sidecar, joint_table: Skel) -> float:
    """With every joint at its longest, and all in a line. No blend, layer or aim can exceed it."""
    keys = np.concatenate(list(joint_table.tracks.values()))
    reaches, sizes = {-1: 0.0}, {-1: 1.0}
    for index, joint in enumerate(sidecar.joints):
        moves, _, grows = (keys[:, c] if c >= 0 else np.zeros((1, 3)) for c in joint.channels)
        longest = float(length(moves + joint.translation).max())
        reaches[index] = reaches[joint.parent] + sizes[joint.parent] * longest
        sizes[index] = sizes[joint.parent] * float(np.abs(grows + joint.scale).max())
    points_m = [
        (reaches[p.joint] + sizes[p.joint] * math.hypot(*p.offset)) * sidecar.hurtbox_bone_scale
        for p in sidecar.points
    ]
    shapes = [*sidecar.hurtboxes, *(hit for state in sidecar.states.values() for hit in state.hits)]
    furthest_m = max(max(points_m[shape.a], points_m[shape.b]) + shape.radius for shape in shapes)
    return math.ceil(furthest_m * 100) / 100
