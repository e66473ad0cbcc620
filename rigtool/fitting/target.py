"""What the fit works on, and what it makes.

Bones are numbered parents first. Lengths are in units of the square root of the surface's area,
so that no size is special.
"""

import numpy as np
from msgspec import Struct

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints

SMALLEST_RADIUS = 0.003


class FitTarget(Struct, frozen=True):
    """Samples of the surface and the bones that can carry a capsule, in P poses."""

    points: Floats
    """(P, S, 3)"""
    weights: Floats
    """(P, S), each row summing to 1."""
    bones: Ints
    """(S,) the bone that moves each sample most."""
    frames: Floats
    """(B, P, 4, 4) from an offset on each bone into the scene."""
    inverse_frames: Floats


class Capsules(Struct, frozen=True):
    bones: Ints
    """(K, 2) the bone of each end."""
    offsets: Floats
    """(K, 2, 3). A sphere has the same bone and offset twice."""
    radii: Floats

    def ends(self, target: FitTarget) -> Floats:
        """(P, K, 2, 3) in the scene."""
        ends = affine.transform_points(target.frames[self.bones], self.offsets[:, :, None])
        return np.moveaxis(ends, 2, 0).astype(np.float32)

    def only(self, kept: Ints) -> "Capsules":
        return Capsules(self.bones[kept], self.offsets[kept], self.radii[kept])
