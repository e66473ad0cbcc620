"""Pairing a figure's bones with their mirror images, and joining up a flattened hierarchy."""

from itertools import combinations, product

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length, median, unit
from rigtool.rig.figure import BoneTree, Figure

_NEAR = 0.04
"""Of the figure's size. Rigs placed by hand or by a model mirror no better than this."""
_MOST_PLANES = 12
_MOST_SIBLINGS = 150
"""Pairs are sought among this many children of one bone, the longest first."""


class Symmetry(Struct):
    twins: dict[int, int]
    """Both ways round."""
    firsts: set[int]
    """One of each pair. If the pose mirrors, all are on the side that `across` points to."""
    across: Floats | None
    """The normal of the mirror plane. None if the pose doesn't mirror, as in mid-stride."""


def find_symmetry(figure: Figure, tree: BoneTree, *, by_pose: bool = True) -> Symmetry:
    """Twins hang from one bone or from twins, and are built alike: that holds in any pose."""
    plane = _mirror_plane(figure, tree) if by_pose else None
    middles = {bone: figure.rest[bone].copy() for bone in tree.bones}
    for bone in reversed(tree.bones):
        if tree.parents[bone] >= 0:
            middles[tree.parents[bone]] += middles[bone]
    middles = {bone: total / tree.counts[bone] for bone, total in middles.items()}

    def mismatch(first: int, second: int) -> float:
        """Under 1 for twins."""
        built = _unlikeness(figure, tree, first, second)
        if plane is None:
            return built
        across, offset = plane
        ours, theirs = (np.array([figure.rest[b], middles[b]]) for b in (first, second))
        sideways = ours @ across - offset
        apart = float((middles[first] - middles[second]) @ across)
        if (
            sideways[1] * (middles[second] @ across - offset) >= 0
            or abs(apart) < 1e-3 * figure.size
        ):
            return np.inf
        misses = length(ours - 2 * sideways[:, None] * across - theirs)
        allowed = min(_NEAR * figure.size + 0.25 * abs(apart), 0.8 * abs(apart))
        return float(misses.mean() / allowed + 0.1 * min(built, 3))

    symmetry = Symmetry({}, set(), None if plane is None else plane[0])
    for parent in (-1, *tree.bones):
        if parent in symmetry.firsts:
            pairs = list(product(_longest(tree, parent), _longest(tree, symmetry.twins[parent])))
        else:
            pairs = [] if parent in symmetry.twins else [*combinations(_longest(tree, parent), 2)]
        for cost, first, second in sorted((mismatch(*pair), *pair) for pair in pairs):
            is_only_choice = len(pairs) == 1 and parent in symmetry.firsts
            if (cost < 1 or is_only_choice) and symmetry.twins.keys().isdisjoint((first, second)):
                if plane and parent not in symmetry.firsts and middles[first] @ plane[0] < plane[1]:
                    first, second = second, first
                symmetry.twins |= {first: second, second: first}
                symmetry.firsts.add(first)
    return symmetry


def _longest(tree: BoneTree, parent: int) -> list[int]:
    return sorted(tree.children[parent], key=lambda bone: -tree.reach[bone])[:_MOST_SIBLINGS]


def _unlikeness(figure: Figure, tree: BoneTree, first: int, second: int) -> float:
    """By lengths and numbers of bones, which no pose changes. Under 1 if they could be twins."""

    def differs(one: float, other: float, slack: float) -> float:
        return abs(one - other) / (max(one, other) + slack)

    small = 0.02 * figure.size
    offsets = [figure.gap(b, tree.parents[b]) * (tree.parents[b] >= 0) for b in (first, second)]
    return (
        2 * differs(offsets[0], offsets[1], small)
        + 3 * differs(tree.reach[first], tree.reach[second], small)
        + 1.5 * differs(tree.counts[first], tree.counts[second], 1)
    )


def _mirror_plane(figure: Figure, tree: BoneTree) -> tuple[Floats, float] | None:
    """Its normal, and its distance from the origin, if most of the bones mirror in one."""
    some = sorted(tree.bones, key=lambda bone: -tree.reach[bone])[:300]
    points, near = figure.rest[some], _NEAR * figure.size
    alike = (
        (first, second)
        for first, second in combinations(some[:60], 2)
        if tree.counts[first] == tree.counts[second]
        and figure.gap(first, second) > near
        and _unlikeness(figure, tree, first, second) < 0.5
    )
    planes: list[tuple[Floats, float]] = [
        (axis, float(median(points @ axis))) for axis in np.eye(3)
    ]
    for (first, second), _ in zip(alike, range(_MOST_PLANES), strict=False):
        across = unit(figure.rest[first] - figure.rest[second])
        planes.append((across, float((figure.rest[first] + figure.rest[second]) @ across / 2)))

    def matches(across: Floats, offset: float) -> tuple[Floats, Floats]:
        """For each bone: how well its image lands on a bone, and whether it is off the plane."""
        sideways = points @ across - offset
        images = points - 2 * sideways[:, None] * across
        misses = length(images[:, None] - points).min(axis=1)
        fits = np.clip(1 - misses / (near + 0.15 * np.abs(sideways)), 0, 1)
        return fits, (np.abs(sideways) > 0.6 * near).astype(float)

    best = max(planes, key=lambda plane: float(np.dot(*matches(*plane))))
    fits, is_aside = matches(*best)
    mirrored = (fits > 0) @ is_aside
    return best if mirrored >= max(2, 0.75 * is_aside.sum()) else None


def _tips(figure: Figure, twins: dict[int, int]) -> Floats:
    """(N, 3) where each bone ends: as far beyond the middle of its skin as its joint lies before
    it, unless a bare child marks the joint that comes next."""
    tips = figure.rest.copy()
    for bone, (_, middle) in figure.flesh.items():
        tips[bone] = 2 * middle - figure.rest[bone]
    for marker in figure.markers:
        parent = figure.parents[marker]
        if parent in twins and parent in figure.flesh:
            tips[parent] = figure.rest[marker]
    return tips


def rejoined(figure: Figure, tree: BoneTree, symmetry: Symmetry) -> BoneTree:
    """The tree with each loose piece hung from the bone that it lies next to.

    Exporters flatten rigs, and IK leaves a foot hanging from the root instead of its shin.
    """
    rest, twins = figure.rest, symmetry.twins
    stands = [b for b in tree.bones if b in figure.flesh or tree.parents[b] in figure.flesh]
    if not figure.flesh:
        stands = [bone for bone in tree.bones if length(rest[bone]) > _NEAR * figure.size]
    body = {below for bone in stands for below in tree.below(bone)}
    body |= {tree.parents[b] for b in body if b in twins and tree.parents[b] in twins}
    tips = _tips(figure, twins)

    def is_loose(bone: int) -> bool:
        parent = tree.parents[bone]
        is_on_trunk = parent in figure.flesh and tree.parents[parent] in figure.flesh
        return parent not in body or (bone in twins and parent not in twins and not is_on_trunk)

    loose = [b for b in tree.bones if b in body and is_loose(b)]
    parents = {bone: tree.parents[bone] for bone in tree.bones if bone in body}
    hung: list[int] = []

    def hang(top: int, parent: int) -> None:
        parents[top], piece = parent, [top]
        for bone in piece:
            piece += [child for child in tree.children[bone] if not is_loose(child)]
        hung.extend(bone for bone in piece if not figure.is_bare(bone) or bone not in twins)

    def hang_nearest_first(tops: list[int]) -> None:
        while tops and hung:
            joints = rest[tops, None]
            gaps = np.minimum(length(joints - rest[hung]), 1.2 * length(joints - tips[hung]))
            gaps *= np.where(np.equal.outer([tree.parents[top] for top in tops], hung), 0.7, 1)
            row, column = np.unravel_index(gaps.argmin(), gaps.shape)
            top, parent = tops.pop(row), hung[column]
            if top in twins and parent not in twins and tree.parents[top] in hung:
                parent = tree.parents[top]  # the file knows best where on the trunk it hangs
            hang(top, parent)
            if top in twins and twins[top] in parents:
                parents[twins[top]] = twins.get(parent, parent)

    if not (centre := [bone for bone in loose if bone not in twins]):
        return tree
    # It grows from the pelvis. A lone bone at the origin only holds vertices that have no other.
    pieces = [bone for bone in centre if length(rest[bone]) > _NEAR * figure.size] or centre
    lowest = min(pieces, key=lambda bone: rest[bone, 1] + tips[bone, 1])
    hang(lowest, -1)
    hang_nearest_first([bone for bone in pieces if bone != lowest])
    hang_nearest_first([bone for bone in loose if bone in symmetry.firsts])
    return BoneTree({b: p if p in parents else -1 for b, p in parents.items()}, rest)
