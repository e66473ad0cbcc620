"""A first guess: the surface is cut up by bone, then split and merged into capsule-like parts."""

from functools import cache

import numpy as np
from msgspec import Struct

from rigtool.fitting.target import Capsules, Target
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints, dot, length

_POSES, _MOST_POINTS = 8, 400
_SMALLEST_PART = 0.1
"""As a share of one capsule's surface. A smaller part, such as a finger, joins its parent."""
_NEIGHBOURS = 5
_MISS_COST = 0.12
"""The volume that it is worth taking to hold one more unit of area."""
_END_INSETS = np.array([0.2, 0.6, 1.0])[:, None]
"""How far inside a part's tips to try its capsule's ends, in radii."""


class _Cluster(Struct, frozen=True, eq=False):
    members: Ints
    bone: int
    ends: Floats
    """(2, 3) offsets on the bone."""
    radius: float
    cost: float
    """The capsule's volume, plus the price of what it misses."""


def first_guess(target: Target, count: int, *, spheres: bool) -> Capsules:
    def fit(members: Ints) -> _Cluster:
        return _fit(target, members, spheres)

    clusters = [fit(members) for members in _by_bone(target, _SMALLEST_PART / count)]

    @cache
    def halves(cluster: _Cluster) -> list[_Cluster]:
        cuts = [[fit(half) for half in cut] for cut in _cuts(target, cluster)]
        return min(cuts, key=lambda pair: pair[0].cost + pair[1].cost, default=[])

    def gain(cluster: _Cluster) -> float:
        return cluster.cost - sum(h.cost for h in halves(cluster)) if halves(cluster) else -np.inf

    # Splitting too far and merging back lets a big head trade places with two small bones.
    for _ in range(max(count - len(clusters), 0) + count // 2):
        if gain(worst := max(clusters, key=gain)) == -np.inf:
            break
        clusters = [each for each in clusters if each is not worst] + halves(worst)

    @cache
    def merged(first: _Cluster, second: _Cluster) -> _Cluster:
        return fit(np.union1d(first.members, second.members))

    @cache
    def centres(cluster: _Cluster) -> Floats:
        return target.points[:, cluster.members].mean(axis=1).ravel()

    while len(clusters) > count:
        places = np.array([centres(cluster) for cluster in clusters])
        nearest = np.argsort(length(places[:, None] - places), axis=1)[:, : _NEIGHBOURS + 1]
        near = {(min(i, j), max(i, j)) for i, row in enumerate(nearest.tolist()) for j in row}
        pairs = [(clusters[i], clusters[j]) for i, j in sorted(near) if i != j]
        pair = min(pairs, key=lambda two: merged(*two).cost - two[0].cost - two[1].cost)
        clusters = [each for each in clusters if each not in pair] + [merged(*pair)]
    return Capsules(
        np.array([[cluster.bone] * 2 for cluster in clusters]),
        np.array([cluster.ends for cluster in clusters], float),
        np.array([cluster.radius for cluster in clusters]),
    )


def _by_bone(target: Target, least_share: float) -> list[Ints]:
    owners = target.bones.copy()
    for bone, parent in reversed(list(enumerate(target.parents))):
        if parent >= 0 and (own := owners == bone).mean() < least_share:
            owners[own] = parent
    return [np.flatnonzero(owners == bone) for bone in np.unique(owners)]


def _fit(target: Target, members: Ints, spheres: bool) -> _Cluster:
    """The cheapest capsule along the members' longest axis, as their main bone sees them."""
    bone = int(np.bincount(target.bones[members]).argmax())
    some = members[:: -(-len(members) // _MOST_POINTS)]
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
    costs = np.pi * radii**2 * (np.diff(stops) + 4 / 3 * radii) + _MISS_COST * missed
    costs[:, : len(some) // 2] = np.inf  # a capsule holds at least half of its part
    best = np.unravel_index(costs.argmin(), costs.shape)
    ends = centre + stops[best[0], :, None] * axes[0]
    return _Cluster(members, bone, ends, float(radii[best]), float(costs[best]))


def _cuts(target: Target, cluster: _Cluster) -> list[tuple[Ints, Ints]]:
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
