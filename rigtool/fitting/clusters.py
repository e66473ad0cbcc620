"""One capsule round one part of the surface, along its longest axis."""

import math

import numpy as np
from msgspec import Struct

from rigtool.fitting.target import FitTarget
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints, dot

_POSES, _MOST_POINTS = 8, 400
_MISS_COST = 0.12
"""The volume that it is worth taking to hold one more unit of area."""
_END_INSETS = np.array([0.2, 0.6, 1.0])[:, None]
"""How far inside a part's tips to try its capsule's ends, in radii."""


class Cluster(Struct, frozen=True, eq=False):
    members: Ints
    bone: int
    ends: Floats
    """(2, 3) offsets on the bone."""
    radius: float
    cost: float
    """The capsule's volume, plus the price of what it misses."""
    path: Floats
    """The members' centre in a few poses, end to end."""


def fit_cluster(target: FitTarget, members: Ints, spheres: bool) -> Cluster:
    """The cheapest capsule along the members' longest axis, as their main bone sees them."""
    bone = int(np.bincount(target.bones[members]).argmax())
    some = members[:: math.ceil(len(members) / _MOST_POINTS)]
    # Each point is seen in another pose, so parts that move apart make a poor capsule.
    some = np.tile(some, min(_POSES, _MOST_POINTS // len(some)))
    poses = np.arange(len(some)) % len(target.points)
    points = affine.transform_points(target.inverse_frames[bone, poses], target.points[poses, some])
    centre, axes = _principal_axes(points)
    along = (points - centre) @ axes[0]
    across_squared = np.maximum(dot(points - centre, points - centre) - along**2, 0)
    tips = np.sort(along)[[len(along) // 50, -1 - len(along) // 50]]
    insets = np.minimum(_END_INSETS * 1.2 * across_squared.mean() ** 0.5, (tips[1] - tips[0]) / 2)
    stops = np.full((1, 2), tips.mean()) if spheres else tips + insets * [1, -1]
    past = along - np.clip(along, stops[:, :1], stops[:, 1:])
    radii = np.sqrt(np.sort(across_squared + past**2, axis=1))
    missed = np.linspace(1, 0, len(some)) * len(members) / len(target.bones)
    # Half of the caps, as a rule, lies inside the neighbours.
    costs = np.pi * radii**2 * (np.diff(stops) + 2 / 3 * radii) + _MISS_COST * missed
    costs[:, : len(some) // 2] = np.inf  # a capsule holds at least half of its part
    best = np.unravel_index(costs.argmin(), costs.shape)
    ends = centre + stops[best[0], :, None] * axes[0]
    path = target.points[:: math.ceil(len(target.points) / _POSES), some[:50]].mean(axis=1).ravel()
    return Cluster(members, bone, ends, float(radii[best]), float(costs[best]), path)


def cuts_of(target: FitTarget, cluster: Cluster) -> list[tuple[Ints, Ints]]:
    """The members halved across their longest axis, and along it."""
    members = cluster.members
    points = affine.transform_points(
        target.inverse_frames[cluster.bone, 0], target.points[0, members]
    )
    centre, axes = _principal_axes(points)
    sides = [(points - centre) @ axis > 0 for axis in axes[:2]]
    return [(members[s], members[~s]) for s in sides if min(s.sum(), (~s).sum()) >= 4]


def _principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """The centre, and the axes as rows, longest first."""
    centre = points.mean(axis=0)
    return centre, np.linalg.eigh((points - centre).T @ (points - centre))[1].T[::-1]
