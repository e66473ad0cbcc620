"""A first guess: the surface is cut up by bone, then split and merged into capsule-like parts.

What is done to a left limb is done to the right, so that both get the same capsules.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from rigtool.fitting.clusters import Cluster, cuts_of, fit_cluster
from rigtool.fitting.target import Capsules, FitTarget
from rigtool.maths.arrays import Ints, length

_NEIGHBOURS = 5
_TWIN_RATIO = 1.5
"""Mirrored bones whose surfaces differ more, say by a shield, go their own ways."""

_Group = tuple[Cluster, ...]


def first_guess(
    target: FitTarget, mirrors: list[tuple[int, int]], count: int, *, spheres: bool
) -> Capsules:
    """At most `count` capsules. `mirrors` are pairs of a left and a right bone."""
    layout = _Layout(target, mirrors, spheres)
    # Splitting too far and merging back lets a big head trade places with two small bones.
    most = max(count, len(layout.clusters)) + count // 2
    while len(layout.clusters) < most and layout.split_best(room=2):
        pass
    while len(layout.clusters) > count:
        layout.merge_cheapest(len(layout.clusters) - count)
    layout.split_best(room=count - len(layout.clusters))  # a last merge of twins may leave one
    return Capsules(
        np.array([[cluster.bone] * 2 for cluster in layout.clusters]),
        np.array([cluster.ends for cluster in layout.clusters], float),
        np.array([cluster.radius for cluster in layout.clusters]),
    )


class _Layout:
    def __init__(self, target: FitTarget, mirrors: list[tuple[int, int]], spheres: bool) -> None:
        self._target, self._spheres = target, spheres
        self._halves, self._merged = cache(self._best_halves), cache(self._union)
        by_bone = {
            bone: self._fit(np.flatnonzero(target.bones == bone))
            for bone in np.unique(target.bones).tolist()
        }
        self.clusters = list(by_bone.values())
        self._twins: dict[Cluster, Cluster] = {}
        for left, right in mirrors:
            if left in by_bone and right in by_bone:
                sizes = len(by_bone[left].members), len(by_bone[right].members)
                if max(sizes) <= _TWIN_RATIO * min(sizes):
                    self._pair(by_bone[left], by_bone[right])

    def split_best(self, room: int) -> bool:
        """Add at most `room` clusters. False if none can be split."""
        options = [self._with_twins(each) for each in self.clusters]
        options = [
            group for group in options if len(group) <= room and all(map(self._halves, group))
        ]
        if not options:
            return False
        group = min(options, key=lambda each: _cost(self._all_halves(each), each) / len(each))
        if len(group) == 2:
            for twins in zip(*map(self._halves, group), strict=True):
                self._pair(*twins)
        self._swap(group, self._all_halves(group))
        return True

    def merge_cheapest(self, excess: int) -> None:
        def cost(groups: tuple[_Group, ...]) -> float:
            old, new = sum(groups, ()), tuple(map(self._merged, groups))
            return _cost(new, old) / min(len(old) - len(new), excess)

        groups = min(self._merges(), key=cost)
        merged = tuple(map(self._merged, groups))
        if len(merged) == 2:
            self._pair(*merged)
        self._swap(sum(groups, ()), merged)

    def _merges(self) -> Iterator[tuple[_Group, ...]]:
        """For each two neighbours, the group or two that merging them and their twins makes."""
        paths = np.array([cluster.path for cluster in self.clusters])
        nearest = np.argsort(length(paths[:, None] - paths), axis=1)[:, : _NEIGHBOURS + 1]
        near = {(min(i, j), max(i, j)) for i, row in enumerate(nearest.tolist()) for j in row}
        for i, j in sorted(near):
            if i == j:
                continue
            pair = self.clusters[i], self.clusters[j]
            everyone = self._with_twins(*pair)
            if len(everyone) == 4:
                yield pair, everyone[2:]
            else:
                yield (everyone,)

    def _all_halves(self, group: _Group) -> _Group:
        return tuple(half for cluster in group for half in self._halves(cluster))

    def _with_twins(self, *clusters: Cluster) -> _Group:
        return tuple(dict.fromkeys([*clusters, *(self._twins.get(c, c) for c in clusters)]))

    def _pair(self, first: Cluster, second: Cluster) -> None:
        self._twins |= {first: second, second: first}

    def _swap(self, old: _Group, new: _Group) -> None:
        self.clusters = [each for each in self.clusters if each not in old] + list(new)

    def _fit(self, members: Ints) -> Cluster:
        return fit_cluster(self._target, members, self._spheres)

    def _union(self, group: _Group) -> Cluster:
        return self._fit(np.sort(np.concatenate([cluster.members for cluster in group])))

    def _best_halves(self, cluster: Cluster) -> _Group:
        """The half nearer the bone's head comes first, as it does for the twin."""
        cuts = [tuple(map(self._fit, cut)) for cut in cuts_of(self._target, cluster)]
        best = min(cuts, key=lambda halves: _cost(halves, ()), default=())
        return tuple(sorted(best, key=lambda half: float(length(half.ends.mean(axis=0)))))


def _cost(new: _Group, old: _Group) -> float:
    return sum(cluster.cost for cluster in new) - sum(cluster.cost for cluster in old)
