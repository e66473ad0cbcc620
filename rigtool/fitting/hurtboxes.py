"""From a character to the hurtboxes of its manifest."""

import math

import numpy as np
from msgspec.structs import replace

from rigtool.character.assemble import Built
from rigtool.character.shapes import PointSet, shape_growth
from rigtool.fitting.guess import first_guess
from rigtool.fitting.inherit import may_stay
from rigtool.fitting.poses import pick_poses
from rigtool.fitting.refine import refine
from rigtool.fitting.revise import hold_share, rebind, survey, without_spares
from rigtool.fitting.samples import Samples, no_surface, sample_surface
from rigtool.fitting.target import Capsules, Target
from rigtool.manifest.draft import bone_name
from rigtool.manifest.load import Project
from rigtool.manifest.schema import Hurtbox, Offset
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.anatomy import mirrored_pairs, strip_prefix
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.spelling import unique_name
from rigtool.rig.surface import Part

_SMALLEST_PART = 0.2
"""As a share of one capsule's surface. A smaller part, such as a finger, joins its parent."""
_POSES = 40
_DRAWS = (0.2, 8000), (0.8, 4000)
"""The phase of the poses, and the number of samples."""
_ROUNDS = (80, (0.003, 0.002)), (100, (0.003, 0.0015)), (220, (0.0025, 0.0002))
"""Steps of descent, and their first and last length."""


def fit_hurtboxes(
    character: Built,
    named: Model,
    parts: list[Part],
    count: int,
    share: float,
    *,
    spheres: bool,
) -> list[Hurtbox]:
    """At most `count`, parents first. `named` is the model with the names that manifests use."""
    # Shapes are fitted on one draw and sized on another. The report has a third, so that it
    # can't flatter the fit.
    draws = []
    for seed, (phase, samples_wanted) in enumerate(_DRAWS, start=1):
        matrices = pick_poses(character, _POSES, phase).matrices
        if not (samples := sample_surface(character.model, parts, matrices, samples_wanted, seed)):
            raise no_surface(character.model)
        draws.append((samples, matrices))
    carriers = _carriers(named.skeleton, draws[0][0].bones, _SMALLEST_PART / count)
    nodes = [node for node in named.skeleton.order if carriers.get(node) == node]
    bone_of = {node: nodes.index(carrier) for node, carrier in carriers.items()}
    unit_m = math.sqrt(draws[0][0].area_m2)
    target, unseen = (_target(character, *draw, nodes, bone_of, unit_m) for draw in draws)

    pairs = [pair for pair in mirrored_pairs(named) if set(pair) <= set(nodes)]
    mirrors = [(bone_of[left], bone_of[right]) for left, right in pairs]
    capsules = first_guess(target, mirrors, count, spheres=spheres)
    for steps, strides in _ROUNDS:
        capsules = rebind(target, capsules, spheres=spheres)
        capsules = refine(target, capsules, share, steps=steps, strides=strides, spheres=spheres)
    capsules = without_spares(unseen, capsules)
    written_unit_m = unit_m * height_to_fit_for(character) / character.sidecar.height
    return _entries(named, nodes, unseen, hold_share(unseen, capsules, share), written_unit_m)


def height_to_fit_for(character: Built) -> float:
    """The manifest's next `shapes_for_height`: today's, unless kept shapes are for another."""
    manifest = character.project.manifest
    shapes = [
        s for _, s in manifest.shapes() if not isinstance(s, Hurtbox) or may_stay(manifest, s)
    ]
    has_lengths = any(shape.radius or any(shape.offset) or shape.to_offset for shape in shapes)
    if manifest.shapes_for_height and (
        has_lengths or shape_growth(manifest, character.sidecar.height) == 1
    ):
        return manifest.shapes_for_height
    return character.sidecar.height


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


def _target(
    character: Built,
    samples: Samples,
    matrices: Floats,
    nodes: list[int],
    bone_of: dict[int, int],
    unit_m: float,
) -> Target:
    unscaled = replace(character.project.manifest, shapes_for_height=None)
    project = Project(character.project.path, unscaled)
    points = PointSet(project, character.model, character.sidecar.height)
    frames = matrices[:, nodes].swapaxes(0, 1).copy()
    frames[..., :3, :3] *= np.array([points.local(node, (1, 1, 1)) for node in nodes])[
        :, None, None
    ]
    centres_m = samples.positions_m.mean(axis=1)
    frames[..., :3, 3] = (frames[..., :3, 3] - centres_m) / unit_m
    return Target(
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


def _entries(
    named: Model, nodes: list[int], target: Target, capsules: Capsules, unit_m: float
) -> list[Hurtbox]:
    digits = max(3, 3 - math.floor(math.log10(unit_m * 3)))  # millimetres, or finer for an insect

    def metres(offset: Floats) -> Offset:
        x, y, z = ((offset * unit_m).round(digits) + 0.0).tolist()
        return x, y, z

    owners, gaps, _ = survey(target, capsules)
    held = [
        np.flatnonzero(((owners == i) & (gaps <= 0)).ravel()) for i in range(len(capsules.radii))
    ]
    main_bones = {
        index: _main_bone(target.bones[rows % len(target.bones)])
        for index, rows in enumerate(held)
        if len(rows)
    }
    boxes, taken = [], set[str]()
    for index in sorted(main_bones, key=lambda i: (main_bones[i], -len(held[i]))):
        # From the end nearer the body to the further one.
        (first, offset), (second, to_offset) = sorted(
            zip(capsules.bones[index].tolist(), map(metres, capsules.offsets[index]), strict=True),
            key=lambda end: (end[0], math.hypot(*end[1])),
        )
        label = strip_prefix(named.skeleton.label(nodes[main_bones[index]]))
        boxes.append(
            Hurtbox(
                name=unique_name(label, taken, "_"),
                bone=bone_name(named, nodes[first]),
                offset=offset,
                to=bone_name(named, nodes[second]) if second != first else None,
                to_offset=to_offset if (second, to_offset) != (first, offset) else None,
                radius=round(float(capsules.radii[index]) * unit_m, digits),
            )
        )
    return boxes
