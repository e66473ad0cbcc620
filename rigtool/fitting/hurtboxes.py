"""From a character to the hurtboxes of its manifest."""

import math

import numpy as np

from rigtool.character.assemble import Character
from rigtool.character.shapes import PointSet
from rigtool.fitting.clusters import first_guess
from rigtool.fitting.poses import pick_poses
from rigtool.fitting.refine import hold_share, rebind, refine, survey
from rigtool.fitting.samples import Samples, sample_surface
from rigtool.fitting.target import Capsules, Target
from rigtool.godot.names import unique_name
from rigtool.manifest.draft import bone_name
from rigtool.manifest.schema import Hurtbox, Offset
from rigtool.maths import affine
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.surface import Part

_POSES, _SAMPLES = 40, 10_000


def fit_hurtboxes(
    character: Character,
    named: Model,
    parts: list[Part],
    count: int,
    share: float,
    *,
    spheres: bool,
) -> list[Hurtbox]:
    """At most `count`, parents first. `named` is the model with the names that manifests use."""
    # Other poses and other samples than the report's, so that it can't flatter the fit.
    matrices = pick_poses(character, _POSES, phase=0.2).matrices
    samples = sample_surface(character.model, parts, matrices, _SAMPLES, seed=1)
    if samples is None:
        return []
    carriers = set(samples.bones.tolist())
    nodes = [node for node in named.skeleton.order if node in carriers]
    unit_m = math.sqrt(samples.area_m2)
    target = _target(character, samples, matrices, nodes, unit_m)

    capsules = first_guess(target, count, spheres=spheres)
    for steps, strides in ((60, (0.006, 0.004)), (100, (0.006, 0.002)), (240, (0.004, 0.0002))):
        capsules = rebind(target, capsules, spheres=spheres)
        capsules = refine(target, capsules, share, steps=steps, strides=strides, spheres=spheres)
    capsules = hold_share(target, capsules, share)
    return _entries(named, nodes, target, capsules, unit_m)


def _target(
    character: Character, samples: Samples, matrices: Floats, nodes: list[int], unit_m: float
) -> Target:
    points = PointSet(character.project, character.model, character.sidecar.height)
    frames = matrices[:, nodes].swapaxes(0, 1).copy()
    frames[..., :3, :3] *= np.array([points.local(node, (1, 1, 1)) for node in nodes])[
        :, None, None
    ]
    centres_m = samples.positions_m.mean(axis=1)
    frames[..., :3, 3] = (frames[..., :3, 3] - centres_m) / unit_m
    bone_of = {node: bone for bone, node in enumerate(nodes)}
    lineage = character.model.skeleton.lineage
    return Target(
        ((samples.positions_m - centres_m[:, None]) / unit_m).astype(np.float32),
        samples.weights,
        np.array([bone_of[node] for node in samples.bones.tolist()]),
        frames,
        affine.invert(frames),
        [next((bone_of[n] for n in lineage(node)[1:] if n in bone_of), -1) for node in nodes],
    )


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
        index: int(np.bincount(target.bones[rows % len(target.bones)]).argmax())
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
