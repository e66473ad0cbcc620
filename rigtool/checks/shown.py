"""A model that rigtool didn't build, as a game imports it and its scene shows it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rigtool.checks import stance
from rigtool.checks.bakes import Pair, Shots
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import Finding
from rigtool.checks.importing import (
    check_clip_names,
    check_import_settings,
    usable_import_settings,
)
from rigtool.checks.motion import loop_pop, root_travel
from rigtool.checks.resources import found_in
from rigtool.formats.sidecar import Point
from rigtool.formats.skel import Skel
from rigtool.godot.import_settings import ImportSettings
from rigtool.godot.names import imported_nodes
from rigtool.godot.placement import ModelPlacement, show_as_placed
from rigtool.godot.shots import godot_shots
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, unit
from rigtool.maths.axes import AXES
from rigtool.rig.anatomy import in_hands
from rigtool.rig.body import Body, measure_body
from rigtool.rig.bone_names import parse_name
from rigtool.rig.clip_roles import sounds_looped
from rigtool.rig.clip_uses import idle_clip
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import START, parent_scales, pose_matrices, scene_positions
from rigtool.rig.standard_points import standard_nodes
from rigtool.rig.surface import load_surface, vertical_extent


class Shown:
    def __init__(self, model: Model, placement: ModelPlacement, tick_rate: int) -> None:
        self.model, self._placement, self._tick_rate = model, placement, tick_rate
        self._settings, self._faults = usable_import_settings(model.path)
        self._carriers = _carriers(model)
        self._drawn = list(check_drawn(model, "Write a copy with `rigtool fix`."))
        show_as_placed(model, self._settings, placement)
        self.shots = godot_shots(model, self._settings, tick_rate)

    @cached_property
    def body(self) -> Body:
        return measure_body(self.model)

    @cached_property
    def standing_height(self) -> float:
        """Of the meshes in idle, roughly, in a fraction of the time of measuring the body."""
        model, parts = self.model, load_surface(self.model)
        held = in_hands(model) if len(parts) > 1 else ()  # a raised spear is no taller a character
        surface = [part.thinned(2000) for part in parts if part.node not in held]
        if not surface or (idle := idle_clip(model)) is None:
            return self.body.height
        low, high = vertical_extent(model, surface, pose_matrices(model.skeleton, idle))
        return (high - low) or 1.0

    def armature_scale(self) -> float:
        """Of the units of its bones, in the model's file."""
        placed = affine.mean_scale(self._placement.matrix) * self._settings.get("nodes/root_scale")
        bones = self.model.skeleton.root_joints()
        return (
            float(parent_scales(self.model.skeleton)[bones[0]] / placed)
            if bones and placed
            else 1.0
        )

    def import_findings(self) -> Iterator[Finding]:
        settings = self._settings
        yield from self._faults or check_import_settings(settings, self._tick_rate, self._carriers)
        yield from self._drawn
        yield from _clip_names(self.model, settings)

    def pair(
        self,
        file: Path,
        bake: Skel,
        points: Sequence[Point],
        visual_scale: float,
        hurtbox_scale: float,
        tolerance_mm: float,
    ) -> Pair:
        numbers = self._tick_rate, visual_scale, hurtbox_scale, tolerance_mm
        return Pair(file, bake, self.model, self.shots, points, *numbers)

    def moved_off_its_bake(
        self, pair: Pair, capsule_m: float | None, fix: str
    ) -> Iterator[Finding]:
        """Code may make up for a bake's floor, but is unlikely to undo what a scene does."""
        tolerance_m, height_m = pair.tolerance_mm / 1000, self.standing_height * pair.model_scale
        raised_m, mover = self._placement.matrix[1, 3] * pair.model_scale, self._placement.mover
        # A scene whose origin is the capsule's centre hangs the model half a capsule below.
        is_hung = abs(pair.lift_m - (capsule_m or height_m) / 2) < (
            tolerance_m if capsule_m else height_m / 5
        )
        if mover and min(abs(raised_m), abs(pair.lift_m)) > tolerance_m and not is_hung:
            mm, side = abs(pair.lift_m) * 1000, "below" if pair.lift_m > 0 else "above"
            message = f"this scene draws {self.model.path.name} {mm:.0f} mm {side} {pair.file.name}"
            finding = found_in(mover, "pose-drift", "transform", message, fix)
            yield replace(finding, measured=round(mm, 1), unit="mm")

    def body_findings(self, scale: float, height: float, pair: Pair | None) -> Iterator[Finding]:
        """A .bin that matches the model spares sampling it again, and measuring a sound body."""
        model, height_m = self.model, height * scale
        idle = idle_clip(model) or next(iter(model.clips), None)
        if pair and pair.is_exact and pair.bake.tracks.keys() >= self.shots.keys():
            points = pair.bake.points
            tracks_m = {name: pair.bake.tracks[name] * pair.hurtbox_scale for name in self.shots}
            hips = [i for i, point in enumerate(points) if parse_name(point)[1] == "hips"]
            [start_m] = (tracks_m[n][0] for n, (clip, _) in self.shots.items() if clip is idle)
            if hips and _stands_plainly(points, tracks_m, start_m, height_m):
                yield from _motion(model, self.shots, tracks_m, points, hips[0], height_m)
                return
        yield from _stance(model, self.body, idle, scale, pair.lift_m if pair else 0.0)
        is_turned = not np.allclose(unit(self._placement.matrix[:3, 2]), AXES["+Z"], atol=1e-3)
        fix = "Its scene turns it: undo that." if is_turned else "Turn it with `rigtool fix`."
        yield from stance.wrong_facing(model.path, model, self.body, "+Z", fix)
        nodes = [self.body.centre, *standard_nodes(model)[0]]
        tracks = scene_positions(model.skeleton, list(self.shots.values()), nodes)
        tracks_m = {name: each * scale for name, each in zip(self.shots, tracks, strict=True)}
        points = list(map(model.skeleton.label, nodes))
        yield from _motion(model, self.shots, tracks_m, points, 0, height_m)


def _stands_plainly(
    points: list[str], tracks_m: dict[str, Floats], start_m: Floats, height_m: float
) -> bool:
    """Upright on the origin, and facing +Z. `start_m` is idle's first frame."""
    low_m, high_m = start_m.min(axis=0), start_m.max(axis=0)
    return bool(
        abs(low_m[1]) < stance.OFF_GROUND * height_m
        and np.argmax(high_m - low_m) == 1
        and np.abs(low_m + high_m)[::2].max() < height_m / 2
        and stance.plainly_faces(points, tracks_m.values(), "+Z")
    )


def _clip_names(model: Model, settings: ImportSettings) -> Iterator[Finding]:
    names = [clip.name for clip in model.clips]
    return check_clip_names(model.path, names, settings, set(filter(sounds_looped, names)))


def _carriers(model: Model) -> list[str]:
    names = imported_nodes(model.skeleton)
    return [names[node] for node in model.skeleton.with_ancestors(model.bones())]


def _stance(
    model: Model, body: Body, clip: Clip | None, scale: float, lift_m: float
) -> Iterator[Finding]:
    feet_m = stance.feet_height(model, clip, lift_m / scale) * scale
    fix = "Move the model by that much in its scene; `rigtool bake` prints the offset."
    name, height_m = clip.name if clip else None, body.height * scale
    yield from stance.feet_off_ground(model.path, name, feet_m, height_m, fix)
    [start] = scene_positions(model.skeleton, [(clip, START)], standard_nodes(model)[0])
    fix = "Move it to the origin with `rigtool fix`."
    yield from stance.off_origin(model.path, name, start[0] * scale, height_m, fix)


def _motion(
    model: Model,
    shots: Shots,
    tracks_m: dict[str, Floats],
    points: list[str],
    centre: int,
    height_m: float,
) -> Iterator[Finding]:
    fix = "Take it out with `rigtool fix`."
    for name, (clip, _) in shots.items():
        travel = list(root_travel(model.path, name, tracks_m[name][:, [centre]], height_m, fix))
        yield from travel
        if sounds_looped(clip.name) and not travel:
            yield from loop_pop(model.path, name, tracks_m[name], points, height_m)
