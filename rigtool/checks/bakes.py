"""A .bin against its model: the points' names and order, the tracks, the scale and the poses."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool import limits
from rigtool.character.played import played_clips
from rigtool.checks.drift import Comparison
from rigtool.checks.findings import Finding, found
from rigtool.edit.resample import key_times
from rigtool.errors import InputError, suggest
from rigtool.formats.sidecar import Point, Sidecar, read_sidecar
from rigtool.formats.skel import Skel
from rigtool.godot.names import imported_nodes
from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_body, find_roles, match_bone
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import pose_matrices, scene_positions
from rigtool.rig.standard_points import STANDARD_POINTS, standard_nodes
from rigtool.ticks import frame_count

BIN_ENDING = "_skeleton.bin"
_CORE_POINTS = 7
"""A .bin that has the first so many standard points was meant to have them in that order."""
_REBAKE = "Bake or build it again."

Shots = dict[str, tuple[Clip, Floats]]


def sidecar_beside(path: Path) -> Sidecar | None:
    """The JSON of the built character that a model or .bin belongs to, if it belongs to one."""
    name = path.name.removesuffix(BIN_ENDING) if path.name.endswith(BIN_ENDING) else path.stem
    try:
        return read_sidecar(path.parent / f"{name}.json")
    except InputError:
        if (path.parent / f"{name}_joints.dat").exists():  # only a build writes that
            raise
        return None


def built_shots(model: Model, sidecar: Sidecar) -> Shots:
    """A built model's clips as they were baked."""
    rate = sidecar.tick_rate
    return {
        name: (clip, key_times(frame_count(clip.duration_s, rate), rate))
        for name, clip in played_clips(model, sidecar).items()
    }


def point_order(
    file: Path, points: Sequence[str], wanted: Sequence[str], model: Model | None = None
) -> Iterator[Finding]:
    """`wanted` names the bone of each hurtbox; with none, the standard points, if it has them."""
    have: list[Hashable] = list(map(strip_prefix, points))
    want: list[Hashable] = list(map(strip_prefix, wanted or STANDARD_POINTS))
    if model:
        have = list(_nodes_of(model, points))
        want = list(_nodes_of(model, wanted) if wanted else standard_nodes(model)[0])
    if not wanted:
        if not set(want) <= set(have):
            want = want[:_CORE_POINTS]
        # Where one bone stands in for two points, a manifest lists it once.
        if not set(want) <= set(have) or have[: len(set(want))] == list(dict.fromkeys(want)):
            return
    wrong = [i for i, bone in enumerate(want) if have[i : i + 1] != [bone]]
    if wrong:
        index, names = wrong[0], wanted or list(STANDARD_POINTS)
        there = points[index] if index < len(points) else "missing"
        message = (
            f"point {index} is {there}, but hurtbox {index} is on {names[index]};"
            f" {len(wrong)} of {len(want)} are out of place"
        )
        fix = "Bake it in the hurtboxes' order, or give their order: [[hurtboxes]], or --bones."
        yield found("point-order", file, message, fix, figure=(len(wrong), "points"))


def has_standard_points(model: Model, points: Sequence[str]) -> bool:
    """Whether they are the first so many of the standard points, in any order."""
    return set(_nodes_of(model, points)) == set(standard_nodes(model)[0][: len(points)])


def is_grounded(bake: Skel) -> bool:
    """Whether some track starts with its lowest point at Y=0, as `bake` leaves idle."""
    return any(abs(frames[0, :, 1].min(initial=1)) < 1e-6 for frames in bake.tracks.values())


class Pair(Struct):
    """A .bin and the model that it should match."""

    file: Path
    bake: Skel
    model: Model
    shots: Shots
    """The model's clips, by the names that their tracks should have."""
    points: Sequence[Point]
    """For their offsets. One that isn't here is at its bone."""
    tick_rate: int
    model_scale: float
    hurtbox_scale: float
    tolerance_mm: float
    lift_m: float = 0.0
    """Set by `check`: how far above the model's own space the .bin lies."""
    size_ratio: float = 1.0
    """Set by `check`: how much larger than the model the .bin is."""
    is_exact: bool = False
    """Set by `check`: whether nothing but `lift_m` parts the two."""

    def check(self, *, any_height: bool) -> list[Finding]:
        nodes = _nodes_of(self.model, self.bake.points)
        findings = [*self._missing_bones(nodes), *self._tracks()]
        if (comparison := self._compare(nodes)) is None:
            return findings
        if (offset_m := comparison.only_offset_m()) is not None and any_height:
            self.lift_m, self.is_exact = offset_m, not findings
            return findings
        self.size_ratio = ratio = comparison.size_ratio()
        if ratio != 1:
            findings.append(self._scale_mismatch(ratio))
            # Put right, so that what else is wrong shows in the same run.
            comparison.baked = {name: frames / ratio for name, frames in comparison.baked.items()}
        self.lift_m = float(comparison.offset_m()[1])
        return findings + list(comparison.drift(any_height=any_height))

    def _missing_bones(self, nodes: list[int | None]) -> Iterator[Finding]:
        names = imported_nodes(self.model.skeleton)
        for point, node in dict(zip(self.bake.points, nodes, strict=True)).items():
            if node is None:
                message = f"there is no bone for its point {point!r} in {self.model.path.name}"
                yield found("missing-bone", self.file, message, suggest(point, names))

    def _tracks(self) -> Iterator[Finding]:
        tracks, model = self.bake.tracks, self.model.path.name
        for name, (_, times_s) in self.shots.items():
            if name not in tracks and name != "RESET":
                message = f"it has no track for clip {name!r} of {model}, so a server reads idle"
                yield found("missing-track", self.file, message, _REBAKE, clip=name)
            elif name in tracks and abs(over := len(tracks[name]) - len(times_s)) > 1:
                message = (
                    f"{name!r} has {len(tracks[name])} frames, but its clip has {len(times_s)}"
                )
                fix, figure = f"{_REBAKE} Check the tick rate.", (over, "ticks")
                yield found("pose-drift", self.file, message, fix, clip=name, figure=figure)
        for name in tracks:
            if name not in self.shots:
                message = f"its track {name!r} has no clip in {model}"
                yield found("extra-track", self.file, message, _REBAKE, clip=name)

    def _compare(self, nodes: list[int | None]) -> Comparison | None:
        known = {point: node for point, node in enumerate(nodes) if node is not None}
        tracks, skeleton = self.bake.tracks, self.model.skeleton
        shots = {
            name: (clip, times_s[: len(tracks[name])])
            for name, (clip, times_s) in self.shots.items()
            if name in tracks
        }
        if not known or not shots:
            return None
        samples = sum(len(times_s) for _, times_s in shots.values()) * len(known)
        limits.enforce(self.file, "frames times points", samples, limits.SAMPLES)
        drawn = scene_positions(
            skeleton,
            list(shots.values()),
            list(known.values()),
            self._offsets()[list(known)],
            np.float32,
        )
        return Comparison(
            self.file,
            [self.bake.points[point] for point in known],
            {
                name: tracks[name][: len(times_s)].take(list(known), axis=1).astype(float)
                * self.hurtbox_scale
                for name, (_, times_s) in shots.items()
            },
            {name: frames * self.model_scale for name, frames in zip(shots, drawn, strict=True)},
            self._rest_hips,
            self.tick_rate,
            self.tolerance_mm / 1000,
        )

    def _rest_hips(self) -> Floats:
        hips = find_body(self.model, find_roles(self.model))
        matrix: Floats = pose_matrices(self.model.skeleton)[hips] * self.model_scale
        return matrix

    def _offsets(self) -> Floats:
        """Each point's place on its bone, found by name, so that a wrong order is only that."""
        own: dict[str, list[tuple[float, float, float]]] = {}
        for point in reversed(self.points):
            own.setdefault(point.bone, []).append(point.offset)
        return np.array(
            [own[p].pop() if own.get(p) else (0, 0, 0) for p in self.bake.points], float
        )

    def _scale_mismatch(self, ratio: float) -> Finding:
        message = (
            f"at HurtboxBoneScale {self.hurtbox_scale:g}, its skeleton is {ratio:.4g} times the"
            f" size of {self.model.path.name} at scale {self.model_scale:g}"
        )
        fix = f"Set HurtboxBoneScale to {self.hurtbox_scale / ratio:.4g}, or bake it again."
        return found("scale-mismatch", self.file, message, fix, figure=(ratio, "x"))


def _nodes_of(model: Model, names: Sequence[str]) -> list[int | None]:
    in_godot = {name: node for node, name in enumerate(imported_nodes(model.skeleton))}
    nodes = {
        name: in_godot[name] if name in in_godot else next(iter(match_bone(model, name)), None)
        for name in set(names)
    }
    return [nodes[name] for name in names]
