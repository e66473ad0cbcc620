"""The bone that does the job of a standard one that a rig lacks, so that one moveset suits all."""

import numpy as np

from rigtool.maths.affine import transform_points
from rigtool.maths.arrays import Floats, length
from rigtool.rig.anatomy import find_anatomy, find_bone, match_bone
from rigtool.rig.body import Body
from rigtool.rig.body_map import ROLES, nearest_role
from rigtool.rig.model import Model, Skeleton

_FAR_SHARE = 0.8
"""A limb's end is the flesh beyond this share of the way to its furthest vertex."""


def stand_in(model: Model, name: str) -> int | None:
    """None unless `name` is a standard name that the rig lacks, and has a neighbour of."""
    if name not in ROLES or match_bone(model, name):
        return None
    return nearest_role(find_anatomy(model).standard_names(), name)


def bone_or_stand_in(model: Model, name: str, asked_in: object = None) -> int:
    node = stand_in(model, name)
    return find_bone(model, name, asked_in) if node is None else node


def place_on_stand_in(skeleton: Skeleton, body: Body, name: str, node: int) -> Floats:
    """(3,) in the node's space. A missing hand or toe lies at the far end of what stands in."""
    flesh = body.flesh_of(set(skeleton.subtree(node)))
    if name.endswith(("Neck", "Head", "Shoulder")) or not len(flesh):
        return np.zeros(3)
    away = length(flesh - body.matrices[node, :3, 3])
    end = flesh[away >= _FAR_SHARE * away.max()]
    middle = (end.min(axis=0) + end.max(axis=0)) / 2
    return transform_points(np.linalg.pinv(body.matrices[node]), middle)
