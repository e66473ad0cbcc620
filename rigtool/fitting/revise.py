"""The changes that descent can't make: other bones, fewer capsules, and the final size."""

import numpy as np
from msgspec.structs import replace

from rigtool.fitting.capsules import axis_distances
from rigtool.fitting.target import SMALLEST_RADIUS, Capsules, FitTarget
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints

_LEAST_USE = 0.02
"""A capsule is spare if it alone holds less than this much of an even share of the surface."""


def survey(target: FitTarget, capsules: Capsules) -> tuple[Ints, Floats, Floats]:
    """For each (P, S) sample: its nearest capsule, how far outside it lies, and how far along."""
    found = []
    for points, ends in zip(target.points, capsules.ends(target), strict=True):
        distances, shares = axis_distances(points[None], ends[None])
        gaps = distances[0] - capsules.radii.astype(np.float32)[:, None]
        nearest = gaps.argmin(axis=0), np.arange(len(points))
        found.append((nearest[0], gaps[nearest], shares[0][nearest]))
    owners, gaps, shares = map(np.array, zip(*found, strict=True))
    return owners, gaps, shares


def rebind(target: FitTarget, capsules: Capsules, *, spheres: bool) -> Capsules:
    """Hang each end from the bone that best follows the surface around it."""
    owners, _, shares = survey(target, capsules)
    ends, bones, offsets = capsules.ends(target), capsules.bones.copy(), capsules.offsets.copy()
    by_end = [target.weights * (1 if spheres else near**2) for near in (1 - shares, shares)]
    for index in range(len(bones)):
        for end, votes in enumerate(by_end):
            claims = np.where(owners == index, votes, 0).sum(axis=0)
            if not claims.any():
                continue
            by_bone = np.bincount(target.bones, claims)
            options = np.flatnonzero(by_bone >= 0.1 * by_bone.max())
            path = (claims / claims.sum()) @ target.points
            seen = affine.transform_points(target.inverse_frames[options], path)
            # Of bones that follow equally well, the one that owns the surface reads best.
            drift = seen.std(axis=1).sum(axis=1) + 0.002 * (1 - by_bone[options] / by_bone.max())
            bones[index, end] = bone = options[drift.argmin()]
            seen = affine.transform_points(target.inverse_frames[bone], ends[:, index, end])
            offsets[index, end] = np.median(seen, axis=0)
    return replace(capsules, bones=bones, offsets=offsets)


def hold_share(target: FitTarget, capsules: Capsules, share: float) -> Capsules:
    """Grow or shrink all radii alike, to hold just that share of the samples."""
    gaps = survey(target, capsules)[1].ravel()
    order = gaps.argsort()
    held = np.cumsum(target.weights.ravel()[order], dtype=float)
    margin = np.interp(share * held[-1], held, gaps[order])
    return replace(capsules, radii=np.maximum(capsules.radii + margin, SMALLEST_RADIUS))


def without_spares(target: FitTarget, capsules: Capsules, kept: int = 0) -> Capsules:
    """Drop the capsules that others have swallowed, one by one. The first `kept` stay."""
    some = slice(None, None, 5)
    distances, _ = axis_distances(target.points[some], capsules.ends(target)[some])
    holds = (distances <= capsules.radii[:, None]).swapaxes(0, 1).reshape(len(capsules.radii), -1)
    weights, left = target.weights[some].ravel(), np.arange(len(holds))
    while len(left) > max(kept, 1):
        alone = holds[left].sum(axis=0) == 1
        uses = holds[left[kept:]][:, alone] @ weights[alone]
        if uses.min() >= _LEAST_USE * weights.sum() / len(holds):
            break
        left = np.delete(left, kept + uses.argmin())
    return capsules.only(left)
