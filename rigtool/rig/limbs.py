"""Finding the runs of bones that may be limbs, and the joints that bend along each."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, combinations

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, cross, dot, length, unit
from rigtool.rig.body_map import ARM, LEG, SIDES
from rigtool.rig.figure import BoneTree, Figure
from rigtool.rig.symmetry import Symmetry

_MOST_STRANDS = 16
_MOST_BONES = 12
"""A limb's three joints are among this many from its top."""


class Strand(Struct):
    """A run of bones from the trunk to a tip, which has a twin on the other side."""

    base: int
    """The trunk's bone that it hangs from, or -1."""
    bones: list[int]
    length: float


class Fit(Struct):
    """A strand read as a limb."""

    strand: Strand
    joints: list[int]
    cost: float
    """How unlike a limb it is. Real ones come to less than about 2."""

    def before(self) -> list[int]:
        return self.strand.bones[: self.strand.bones.index(self.joints[0])]

    def beyond(self) -> list[int]:
        return self.strand.bones[self.strand.bones.index(self.joints[-1]) + 1 :]


def find_strands(figure: Figure, tree: BoneTree, symmetry: Symmetry) -> list[Strand]:
    """One side's, the longest first. A short stem may carry several, as a spider's does."""
    tops = [b for b in tree.bones if b in symmetry.firsts and tree.parents[b] not in symmetry.twins]
    strands = [
        Strand(tree.parents[top], run, _length(figure, run))
        for top in tops
        for run in _runs(figure, tree, symmetry.twins, top)
    ]
    return sorted(strands, key=lambda strand: -strand.length)[:_MOST_STRANDS]


def _runs(figure: Figure, tree: BoneTree, twins: dict[int, int], top: int) -> Iterator[list[int]]:
    line, stem = [top], 0.0
    while below := [b for b in tree.children[line[-1]] if b in twins]:
        reaches = {b: figure.gap(line[-1], b) + tree.reach[b] for b in below}
        most = max(reaches.values())
        long = [b for b in below if reaches[b] > 0.4 * most and tree.counts[b] > 2]
        if long[1:] and stem < 0.25 * most:
            for bone in long:
                yield from (line + run for run in _runs(figure, tree, twins, bone))
            return
        worth = {b: reaches[b] * (1.5 if tree.children[b] else 1) for b in below}
        worthiest = [b for b in below if worth[b] >= 0.9 * max(worth.values())]
        step = min(worthiest, key=partial(_veer, figure, tree)) if worthiest[1:] else worthiest[0]
        stem += figure.gap(line[-1], step)
        line.append(step)
    yield line


def _veer(figure: Figure, tree: BoneTree, bone: int) -> float:
    """How far its tip is out of line with the limb: least for the middle finger."""
    above = tree.lineage(bone)[1:3]
    tip = figure.rest[tree.below(bone)[-1]] - figure.rest[above[0]]
    axis = unit(figure.rest[above[0]] - figure.rest[above[-1]])
    return float(length(cross(tip, axis)))


def _length(figure: Figure, bones: list[int]) -> float:
    points = np.vstack([figure.rest[bones], tip_of(figure, bones)])
    return float(length(np.diff(points, axis=0)).sum())


def tip_of(figure: Figure, bones: list[int]) -> Floats:
    """Where a run ends: at its last joint, or beyond it if that has skin."""
    last = bones[-1]
    tip: Floats = figure.rest[last]
    return 2 * figure.flesh[last][1] - tip if last in figure.flesh else tip


def off_by(value: float, usual: float, slack: float) -> float:
    """How far a positive value is from the usual one, as a logarithm, past some slack."""
    return max(0.0, abs(math.log(max(value, 1e-6) / usual)) - slack)


def fit_leg(figure: Figure, strand: Strand) -> Fit:
    def cost(top: int, knee: int, ankle: int) -> float:
        rest, poses = figure.rest, figure.poses
        leg = figure.gap(top, knee) + figure.gap(knee, ankle)
        drop = (rest[top] - rest[strand.bones[0]]) @ unit(rest[ankle] - rest[top]) / leg
        thighs, shins = unit(poses[:, knee] - poses[:, top]), unit(poses[:, ankle] - poses[:, knee])
        return float(6 * max(0.0, drop - 0.13) + 1 - dot(thighs, shins).max())

    return _fit(figure, strand, LEG, cost)


def fit_arm(figure: Figure, tree: BoneTree, strand: Strand, trunk: float) -> Fit:
    """`trunk` is the length from the hips to the shoulders."""

    def cost(top: int, elbow: int, wrist: int) -> float:
        arm = figure.gap(top, elbow) + figure.gap(elbow, wrist)
        collar = figure.gap(strand.bones[0], top) / arm
        width = off_by(figure.gap(top, figure.twins[top]) / trunk, 0.8, 0.4)
        fingers = sum(tree.counts[child] > 1 for child in tree.children[wrist])
        has_fingers = fingers > 1 or len(tree.children[wrist]) > 3
        return 1.2 * width + 2 * max(0.0, collar - 0.5) - 0.7 * has_fingers

    return _fit(figure, strand, ARM, cost)


def _fit(
    figure: Figure, strand: Strand, roles: tuple[str, ...], own: Callable[[int, int, int], float]
) -> Fit:
    """The three joints that divide the strand most as a limb is divided."""
    bones = strand.bones[:_MOST_BONES]
    if len(bones) < 3:
        return _stubby(strand)
    points = figure.rest[strand.bones]
    along = list(accumulate(length(points[1:] - points[:-1]).tolist(), initial=0.0))
    favours = [[_favour(figure, bone, role) for bone in bones] for role in roles]
    if (run := tuple(bones)) not in figure.span_costs:
        figure.span_costs[run] = _span_costs(figure.poses[:, bones])
    spans = figure.span_costs[run]
    best = _stubby(strand)
    for indices in combinations(range(len(bones)), 3):
        top, middle, end = indices
        joints = [bones[index] for index in indices]
        upper, lower = figure.gap(*joints[:2]), figure.gap(*joints[1:])
        if min(upper, lower) < 1e-3 * figure.size:
            continue
        cost = spans[top][middle] + spans[middle][end] + 1.5 * off_by(upper / lower, 1.05, 0.2)
        cost += 2 * max(0.0, (along[-1] - along[end]) / (upper + lower) - 0.6)
        cost += 0.3 * sum(map(figure.is_bare, joints)) + figure.is_still(joints[2])
        for after in bones[end + 1 : end + 2]:  # a wrist bone, just short of the hand that has skin
            is_near = figure.gap(joints[2], after) < 0.4 * lower
            cost += 0.8 * (is_near and figure.share(joints[2]) < 0.3 * figure.share(after))
        for index, by_bone in zip(indices, favours, strict=True):
            cost -= by_bone[index]
        if cost - 0.7 < best.cost and (cost := cost + own(*joints)) < best.cost:
            best = Fit(strand, joints, cost)
    return best


def _stubby(strand: Strand) -> Fit:
    """The strand as a limb with no third joint."""
    return Fit(strand, strand.bones[:2], 2.5 if strand.bones[1:] else 3.0)


def _favour(figure: Figure, bone: int, role: str) -> float:
    """Which side is which isn't known yet, so a role on either counts, for it or its twin."""
    roles, twin = [side + role for side in SIDES], figure.twins.get(bone, bone)
    return max(figure.favour(bone, *roles), figure.favour(twin, *roles))


def _span_costs(poses: Floats) -> list[list[float]]:
    """By two of a run's joints, the cost of taking those between as twist bones, which stay in
    line in every pose. `poses` are the run's (K, bones, 3) positions."""
    count = poses.shape[1]
    start, between, end = np.array(list(combinations(range(count), 3))).T
    span, offsets = poses[:, end] - poses[:, start], poses[:, between] - poses[:, start]
    size = np.maximum(length(span), 1e-9)
    strays = length(cross(offsets, unit(span))) / size
    at_start = length(offsets[0]) < 0.2 * size[0]  # then that one is the joint
    costs = np.zeros((count, count))
    np.add.at(costs, (start, end), 0.1 + 3 * (strays[0] + strays.mean(axis=0)) + 0.5 * at_start)
    rows: list[list[float]] = costs.tolist()
    return rows


def pick_head(figure: Figure, tree: BoneTree, line: list[int], misplaced: list[float]) -> int:
    """Of the bones from the neck outwards, given what speaks against each one's place."""
    shares = [figure.share(bone) for bone in line]
    if line[1:] and _ends_in_marker(figure, tree, line, misplaced):
        line, shares = line[:-1], [*shares[:-2], sum(shares[-2:])]
    heaviest = max(shares) or 1.0

    def cost(index: int) -> float:
        bone = line[index]
        has_face = len(tree.children[bone]) > 1
        looks = shares[index] / heaviest + 0.6 * has_face + figure.favour(bone, "Head")
        return misplaced[index] + 0.6 * figure.is_bare(bone) - looks

    return line[min(range(len(line)), key=cost)]


def _ends_in_marker(
    figure: Figure, tree: BoneTree, line: list[int], misplaced: list[float]
) -> bool:
    """Whether the last bone only marks the top of the head: it has no skin, or lies far out."""
    last = line[-1]
    if tree.children[last] or figure.favour(last, "Head"):
        return False
    is_far = len(line) > 2 and figure.gap(*line[-2:]) > 1.25 * figure.gap(*line[-3:-1])
    return figure.is_bare(last) or (is_far and misplaced[-1] > misplaced[-2])
