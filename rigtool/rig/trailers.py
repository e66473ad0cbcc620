"""What trails from a body's trunk and would give way to the floor: a tail, a cape, long hair."""

import numpy as np
from msgspec import Struct

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length
from rigtool.rig.body import Body
from rigtool.rig.clip_roles import words_of
from rigtool.rig.hull import Hull, Pose, skin_hull
from rigtool.rig.model import Skeleton

_CLOTH_WORDS = {"cape", "cloak", "mantle", "ponytail", "scarf", "tail"}
"""A mesh that has no bones of its own may be as stiff as a backpack, unless it is called so."""
_SHORTEST = 0.12
"""Of the height."""
_ROOT = 0.3
"""Of its length: skin this near to where it hangs can't be swung clear."""


class Trailer(Struct):
    node: int
    """It swings as one piece, with all below it."""
    pivot: Floats
    """(3,) in the node's space."""
    hull: Hull

    def pivots(self, pose: Pose) -> Floats:
        """(F, 3)"""
        return affine.transform_points(pose[self.node], self.pivot)


def find_trailers(skeleton: Skeleton, body: Body, tops: list[int]) -> list[Trailer]:
    """Among `tops`, which hang from the trunk and carry no part of the body."""
    found = []
    for node in tops:
        is_bone = node in body.bones
        if not is_bone and _CLOTH_WORDS.isdisjoint(words_of(skeleton.label(node))):
            continue
        if (hull := skin_hull(body.surface, set(skeleton.subtree(node)))) is None:
            continue
        skin = hull.positions(body.matrices)
        top = skin[skin[:, 1] >= skin[:, 1].max() - np.ptp(skin[:, 1]) / 10].mean(axis=0)
        pivot = body.matrices[node, :3, 3] if is_bone else top
        reaches = length(skin - pivot)
        if reaches.max() > _SHORTEST * body.height:
            own = affine.transform_points(affine.invert(body.matrices[node]), pivot)
            far = Hull(hull.bones, hull.points[reaches > _ROOT * reaches.max()])
            found.append(Trailer(node, own, far))
    return found
