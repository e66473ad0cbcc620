"""Making the first capsules start on given bones' own origins, which games read by index."""

import numpy as np

from rigtool.fitting.capsules import axis_distances
from rigtool.fitting.target import Capsules, FitTarget
from rigtool.maths.arrays import Floats, length

_NEAR = 1.25
"""An end moves to an anchor that lies within this many of its capsule's radii."""
_CLEAR = 0.06
"""Not if the capsule would then reach this far below the body, in the target's units."""
_NEAREST_SHARE = 0.005


def anchored(
    target: FitTarget, capsules: Capsules, anchors: list[int]
) -> tuple[Capsules, list[int]]:
    """The capsules with those first whose end has moved to an anchor, and those anchors' bones."""
    places = target.frames[anchors, :, :3, 3].swapaxes(0, 1)
    gaps = length(capsules.ends(target)[:, None] - places[:, :, None, None]).mean(axis=0)
    gaps /= capsules.radii[:, None]
    heights = np.median(places[..., 1] - target.points[..., 1].min(axis=1, keepdims=True), axis=0)
    gaps[capsules.radii - heights[:, None] > _CLEAR] = np.inf
    bones, offsets = capsules.bones.copy(), capsules.offsets.copy()
    taken: dict[int, int] = {}
    for flat in np.argsort(gaps, axis=None, kind="stable")[: np.count_nonzero(gaps < _NEAR)]:
        anchor, index, end = map(int, np.unravel_index(flat, gaps.shape))
        if index not in taken and anchors[anchor] not in taken.values():
            taken[index] = anchors[anchor]
            bones[index] = anchors[anchor], bones[index, 1 - end]
            offsets[index] = np.zeros(3), offsets[index, 1 - end].copy()
    order = np.array([*taken, *(index for index in range(len(bones)) if index not in taken)])
    return Capsules(bones, offsets, capsules.radii).only(order), list(taken.values())


def is_in_the_open(target: FitTarget, capsules: Capsules, bone: int) -> bool:
    """Whether a bone's origin lies clear of the body, as a root bone's on the floor may."""
    distances, _ = axis_distances(target.frames[bone, :, None, :3, 3], capsules.ends(target))
    gaps = (distances[..., 0] - capsules.radii).min(axis=1)
    return bool(np.quantile(gaps, 0.75) > _CLEAR)


def inner_radius(target: FitTarget, bone: int) -> float:
    """Of a sphere on a bone's origin that just reaches the surface round it."""
    distances: Floats = length(target.points - target.frames[bone, :, None, :3, 3])
    return float(np.median(np.quantile(distances, _NEAREST_SHARE, axis=1)))
