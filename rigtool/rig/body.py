"""The measurements of a character that many operations need."""

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_body, find_roles
from rigtool.rig.model import Model
from rigtool.rig.props import body_surface
from rigtool.rig.reference_pose import plain_clip, reference_pose
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import Part, vertical_extent

_REARS = 1.5
"""Bones that reach this many times as high in idle were bound lying flat, as a snake's are."""


class Body(Struct, frozen=True):
    """As measured in the reference pose, in scene space. Measure again after moving the model."""

    bones: list[int]
    roles: dict[str, int]
    centre: int
    """The hips, or the node that does their job."""
    surface: list[Part]
    """Without its props."""
    matrices: Floats
    """(N, 4, 4) of the reference pose."""
    height: float
    """Of the meshes, or of the bones if there are none. Never zero."""

    def flesh_of(self, bones: set[int]) -> Floats:
        """(V, 3) the vertices that these bones move most."""
        found: list[Floats] = [np.zeros((0, 3))]
        for part in self.surface:
            if (is_own := np.isin(part.bones, list(bones))[part.strongest_slots()]).any():
                found.append(part.posed(self.matrices)[is_own])
        return np.concatenate(found)


def measure_body(model: Model, bones: list[int] | None = None) -> Body:
    """`bones` picks one armature of several."""
    roles, surface = find_roles(model, bones), body_surface(model)
    centre = find_body(model, roles, bones)
    matrices = reference_pose(model, roles, centre)
    tallest = matrices
    if idle := plain_clip(model, "idle"):
        standing, joints = pose_matrices(model.skeleton, idle), model.bones()
        if np.ptp(standing[joints, 1, 3]) > _REARS * np.ptp(matrices[joints, 1, 3]):
            tallest = standing
    low, high = vertical_extent(model, surface, tallest)
    return Body(bones or model.bones(), roles, centre, surface, matrices, (high - low) or 1.0)
