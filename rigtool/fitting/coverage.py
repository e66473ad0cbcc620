"""How much of a character's surface its hurtboxes hold, and how much room they take."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from rigtool.character.assemble import Built
from rigtool.fitting.capsules import count_holders, union_volume
from rigtool.fitting.meshes import body_parts
from rigtool.fitting.poses import Poses, pick_poses
from rigtool.fitting.samples import Samples, sample_surface
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.surface import Part

_POSES, _SAMPLES = 32, 6000


class Coverage(Struct):
    """Means over poses of the states and moves."""

    surface_share: float
    """From 0 to 1: the area inside at least one hurtbox. 0 if there is no mesh."""
    volume_m3: float
    """Of the hurtboxes' union."""
    worst_part: str | None
    """The bone with the most uncovered surface; None if nothing is uncovered."""
    worst_share: float
    """That bone's uncovered surface, as a share of the whole surface."""
    surface_m2: float
    """0 if there is no mesh."""
    hurtboxes: int
    uncovered: dict[str, float]
    """Like `worst_share`, for every bone with uncovered surface, worst first."""


class Gauge(Struct, frozen=True):
    """The posed surface of one character, to measure any hurtboxes against."""

    model: Model
    poses: Poses
    samples: Samples | None

    def measure(self, character: Built) -> Coverage:
        """The hurtboxes as its .bin has them. In all else it is the gauge's own character."""
        sidecar, tracks = character.sidecar, character.bake.tracks
        points = np.concatenate([tracks[name][shown] for name, shown in self.poses.frames.items()])
        boxes = [box for box in sidecar.hurtboxes if box.enabled] or sidecar.hurtboxes
        ends = points[:, [[box.a, box.b] for box in boxes]] * sidecar.hurtbox_bone_scale
        radii = np.array([box.radius for box in boxes])
        volume_m3 = float(f"{union_volume(ends, radii):.4g}")
        if (samples := self.samples) is None:
            return Coverage(0.0, volume_m3, None, 0.0, 0.0, len(radii), {})
        holders = [
            count_holders(*pose, radii) for pose in zip(samples.positions_m, ends, strict=True)
        ]
        bare = (samples.weights * (np.array(holders) == 0)).sum(axis=0) / samples.weights.sum()
        by_bone = np.bincount(samples.bones, bare)
        uncovered: dict[str, float] = {}
        for bone in np.argsort(-by_bone, kind="stable")[: np.count_nonzero(by_bone.round(4))]:
            label = self.model.skeleton.label(int(bone))
            name = label if strip_prefix(label) in uncovered else strip_prefix(label)
            uncovered.setdefault(name, round(float(by_bone[bone]), 4))
        worst, worst_share = next(iter(uncovered.items()), (None, 0.0))
        share, area_m2 = round(abs(1 - float(by_bone.sum())), 4), float(f"{samples.area_m2:.4g}")
        return Coverage(share, volume_m3, worst, worst_share, area_m2, len(radii), uncovered)


def make_gauge(character: Built, parts: list[Part]) -> Gauge:
    poses = pick_poses(character, _POSES, phase=0.5)
    samples = sample_surface(character.model, parts, poses.matrices, _SAMPLES, seed=0)
    return Gauge(character.model, poses, samples)


def measure_coverage(character: Built, exclude: Sequence[str] = ()) -> Coverage:
    """`exclude` holds names or globs of meshes that don't count."""
    return make_gauge(character, body_parts(character.model, exclude)).measure(character)
