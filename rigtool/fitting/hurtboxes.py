"""From a character to the hurtboxes of its manifest."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.shapes import PointSet, shape_growth
from rigtool.fitting.anchors import anchored, inner_radius, is_in_the_open
from rigtool.fitting.guess import first_guess
from rigtool.fitting.inherit import may_stay
from rigtool.fitting.poses import Poses
from rigtool.fitting.refine import refine
from rigtool.fitting.revise import hold_share, rebind, survey, without_spares
from rigtool.fitting.samples import Samples, sample_surface
from rigtool.fitting.target import SMALLEST_RADIUS, Capsules, FitTarget
from rigtool.manifest.bone_name import bone_name
from rigtool.manifest.load import Project
from rigtool.manifest.schema import HurtboxTable, Manifest, Offset
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.anatomy import mirrored_pairs
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.spelling import unique_name
from rigtool.rig.surface import Part

_SMALLEST_PART = 0.2
"""As a share of one capsule's surface. A smaller part, such as a finger, joins its parent."""
_PHASES = 0.2, 0.8
_ORIGIN: Offset = (0.0, 0.0, 0.0)


class Effort(Struct, frozen=True):
    poses: int
    samples: tuple[int, int]
    """To fit the shapes on, and to size them on."""
    rounds: tuple[tuple[int, tuple[float, float]], ...]
    """Steps of descent, and their first and last length."""


THOROUGH = Effort(
    40, (8000, 4000), ((80, (0.003, 0.002)), (100, (0.003, 0.0015)), (220, (0.0025, 0.0002)))
)
QUICK = Effort(16, (2500, 1500), ((40, (0.004, 0.002)), (70, (0.003, 0.0005))))


class Sitter(Struct, frozen=True):
    """A character to fit hurtboxes to."""

    project: Project
    model: Model
    """With the names that manifests use."""
    parts: list[Part]
    height_m: float
    poses: Callable[[int, float], Poses]
    """Given a count and a phase."""


def fit_hurtboxes(
    sitter: Sitter,
    count: int,
    share: float,
    *,
    spheres: bool = False,
    effort: Effort = THOROUGH,
    anchors: Sequence[int] = (),
) -> list[HurtboxTable]:
    """At most `count`, parents first. Before them comes one that starts on each node of `anchors`.

    Where a fitted capsule ends near an anchor it serves as that one; the rest are small spheres.
    There are none if the body has no surface.
    """
    # Shapes are fitted on one draw and sized on another. The report has a third, so that it
    # can't flatter the fit.
    model, draws = sitter.model, []
    for seed, (phase, wanted) in enumerate(zip(_PHASES, effort.samples, strict=True), start=1):
        matrices = sitter.poses(effort.poses, phase).matrices
        if not (samples := sample_surface(model, sitter.parts, matrices, wanted, seed)):
            return []
        draws.append((samples, matrices))
    fitted_on, _ = draws[0]
    carriers = _carriers(model.skeleton, fitted_on.bones, _SMALLEST_PART / count)
    nodes = [n for n in model.skeleton.order if carriers.get(n) == n or n in anchors]
    bone_of = {node: nodes.index(carrier) for node, carrier in carriers.items()}
    unit_m = math.sqrt(fitted_on.area_m2)
    axes = _metre_axes(sitter, nodes)
    target, unseen = (_target(*draw, nodes, axes, bone_of, unit_m) for draw in draws)

    pairs = [p for p in mirrored_pairs(model) if all(carriers.get(node) == node for node in p)]
    mirrors = [(bone_of[left], bone_of[right]) for left, right in pairs]
    capsules = first_guess(target, mirrors, count, spheres=spheres)
    starts, held = [nodes.index(node) for node in anchors], list[int]()
    for index, (steps, strides) in enumerate(effort.rounds, start=1):
        capsules = rebind(target, capsules, spheres=spheres)
        if starts and index == len(effort.rounds):
            capsules, held = anchored(target, capsules, starts)
        capsules = refine(
            target, capsules, share, steps=steps, strides=strides, spheres=spheres, kept=len(held)
        )
    capsules = hold_share(unseen, without_spares(unseen, capsules, kept=len(held)), share)

    written_height_m = height_to_fit_for(sitter.project.manifest, sitter.height_m)
    writer = _Writer(model, nodes, unit_m * written_height_m / sitter.height_m)
    first = [
        writer.anchored(capsules, held.index(bone))
        if bone in held
        else writer.sphere(unseen, capsules, bone)
        for bone in starts
    ]
    return first + writer.free(unseen, capsules, range(len(held), len(capsules.radii)))


def height_to_fit_for(manifest: Manifest, height_m: float) -> float:
    """The manifest's next `shapes_for_height`: today's, unless kept shapes are for another."""
    shapes = [
        s for _, s in manifest.shapes() if not isinstance(s, HurtboxTable) or may_stay(manifest, s)
    ]
    has_lengths = any(shape.radius or any(shape.offset) or shape.to_offset for shape in shapes)
    if manifest.shapes_for_height and (has_lengths or shape_growth(manifest, height_m) == 1):
        return manifest.shapes_for_height
    return height_m


def _carriers(skeleton: Skeleton, owners: Ints, least_share: float) -> dict[int, int]:
    """For each node with surface on or above it, the bone that stands for it."""
    shares = np.bincount(owners, minlength=len(skeleton.names)) / len(owners)
    above: dict[int, int] = {}
    for node in skeleton.order:
        if (parent := skeleton.parents[node]) >= 0 and (shares[parent] or parent in above):
            above[node] = parent if shares[parent] else above[parent]
    for node in reversed(skeleton.order):
        if node in above and shares[node] < least_share:
            shares[above[node]] += shares[node]
            shares[node] = 0
    carriers: dict[int, int] = {}
    for node in skeleton.order:
        if shares[node] or node in above:
            carriers[node] = node if shares[node] else carriers[above[node]]
    return carriers


def _metre_axes(sitter: Sitter, nodes: list[int]) -> Floats:
    """(B, 3) a game metre along each axis of each node, in the node's own units."""
    unscaled = replace(
        sitter.project.manifest, shapes_for_height=None, hurtboxes=[], states={}, moves={}
    )
    points = PointSet(Project(sitter.project.path, unscaled), sitter.model, sitter.height_m)
    return np.array([points.local(node, (1, 1, 1)) for node in nodes])


def _target(
    samples: Samples,
    matrices: Floats,
    nodes: list[int],
    metre_axes: Floats,
    bone_of: dict[int, int],
    unit_m: float,
) -> FitTarget:
    frames = matrices[:, nodes].swapaxes(0, 1).copy()
    frames[..., :3, :3] *= metre_axes[:, None, None]
    centres_m = samples.positions_m.mean(axis=1)
    frames[..., :3, 3] = (frames[..., :3, 3] - centres_m) / unit_m
    return FitTarget(
        ((samples.positions_m - centres_m[:, None]) / unit_m).astype(np.float32),
        samples.weights,
        np.array([bone_of.get(node, 0) for node in samples.bones.tolist()]),
        frames,
        affine.invert(frames),
    )


def _main_bone(bones: Ints) -> int:
    """The highest with a fair part of the samples, so that left and right get like names."""
    counts = np.bincount(bones)
    return int(np.argmax(counts >= 0.6 * counts.max()))


class _Writer:
    """Turns capsules into a manifest's entries, each with a name of its own."""

    def __init__(self, model: Model, nodes: list[int], unit_m: float) -> None:
        self._model, self._nodes, self._unit_m = model, nodes, unit_m
        # Millimetres, or finer for an insect.
        self._digits = max(3, 3 - math.floor(math.log10(unit_m * 3)))
        self._taken: set[str] = set()

    def sphere(self, target: FitTarget, capsules: Capsules, bone: int) -> HurtboxTable:
        """One that only keeps its point in the .bin is switched off."""
        radius = min(inner_radius(target, bone), float(np.median(capsules.radii)))
        box = self._entry(bone, (bone, _ORIGIN), (bone, _ORIGIN), max(radius, SMALLEST_RADIUS))
        return replace(box, enabled=False) if is_in_the_open(target, capsules, bone) else box

    def anchored(self, capsules: Capsules, index: int) -> HurtboxTable:
        start, end = self._ends(capsules, index)
        return self._entry(start[0], start, end, float(capsules.radii[index]))

    def free(self, target: FitTarget, capsules: Capsules, indices: range) -> list[HurtboxTable]:
        owners, gaps, _ = survey(target, capsules)
        held = {i: np.flatnonzero(((owners == i) & (gaps <= 0)).ravel()) for i in indices}
        main_bones = {
            index: _main_bone(target.bones[rows % len(target.bones)])
            for index, rows in held.items()
            if len(rows)
        }
        boxes = []
        for index in sorted(main_bones, key=lambda i: (main_bones[i], -len(held[i]))):
            # From the end nearer the body to the further one.
            start, end = sorted(
                self._ends(capsules, index), key=lambda e: (e[0], math.hypot(*e[1]))
            )
            boxes.append(self._entry(main_bones[index], start, end, float(capsules.radii[index])))
        return boxes

    def _ends(self, capsules: Capsules, index: int) -> list[tuple[int, Offset]]:
        offsets_m = ((capsules.offsets[index] * self._unit_m).round(self._digits) + 0.0).tolist()
        bones = capsules.bones[index].tolist()
        return [(bone, (x, y, z)) for bone, (x, y, z) in zip(bones, offsets_m, strict=True)]

    def _entry(
        self, namesake: int, start: tuple[int, Offset], end: tuple[int, Offset], radius: float
    ) -> HurtboxTable:
        label = strip_prefix(self._model.skeleton.label(self._nodes[namesake]))
        box = HurtboxTable(
            name=unique_name(label, self._taken, "_"),
            bone=bone_name(self._model, self._nodes[start[0]]),
            to=bone_name(self._model, self._nodes[end[0]]) if end[0] != start[0] else None,
            to_offset=end[1] if end != start else None,
            radius=round(radius * self._unit_m, self._digits),
        )
        return replace(box, offset=start[1]) if any(start[1]) else box
