"""The .bin of an `[existing]` character: what a build writes, and what the game makes of it."""

from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool import limits
from rigtool.character.existing import GameNumbers, at_game_scale, game_numbers
from rigtool.character.prepare import prepare
from rigtool.character.shapes import PointSet
from rigtool.formats.sidecar import Point
from rigtool.formats.skel import Skel
from rigtool.godot.names import imported_nodes
from rigtool.manifest.lines import errors_located
from rigtool.manifest.load import Project
from rigtool.manifest.uses import CodeReader
from rigtool.maths.arrays import Floats
from rigtool.rig.model import Model
from rigtool.rig.sampler import scene_positions, tick_times
from rigtool.sources import Sources


class ExistingBake(Struct):
    bake: Skel
    """Each clip whole, by its name in Godot, in the scene's units."""
    points: list[Point]
    hurtboxes: int
    height_m: float
    lift_m: float
    """How far `ground` raised the points above the scene's bones."""
    numbers: GameNumbers
    side_files: list[Path]

    def as_read(self, on_disk: Skel) -> dict[str, Floats]:
        """Where the server puts a .bin's points: game metres from the scene's origin."""
        lift_m = self.lift_m if self.numbers.lift_m is None else self.numbers.lift_m
        scale = np.float64(self.numbers.hurtbox_scale)
        return {name: frames * scale - [0, lift_m, 0] for name, frames in on_disk.tracks.items()}


def bake_existing(project: Project) -> ExistingBake:
    numbers = game_numbers(project, CodeReader().read(project))
    with errors_located(project.path):
        prepared = prepare(at_game_scale(project, numbers), Sources())
        model, height_m = prepared.model, prepared.repairs.height * numbers.visual_scale
        points = PointSet(prepared.project, model, height_m)
    rate = project.manifest.tick_rate
    shots = {clip.name: (clip, tick_times(clip.duration_s, rate)) for clip in model.clips}
    samples = sum(len(times_s) for _, times_s in shots.values()) * len(points.nodes)
    limits.enforce(project.path, "frames times points", samples, limits.SAMPLES)
    tracks = scene_positions(
        model.skeleton, list(shots.values()), points.nodes, points.offset_array()
    )
    named = named_points(model, points)
    bake = Skel([point.bone for point in named], dict(zip(shots, tracks, strict=True)))
    lift_m = 0.0 - prepared.floor * numbers.visual_scale
    side_files = model.document.side_files
    return ExistingBake(bake, named, len(points.hurtboxes), height_m, lift_m, numbers, side_files)


def named_points(model: Model, points: PointSet) -> list[Point]:
    """With no table of joints for them to point into."""
    names, pairs = imported_nodes(model.skeleton), zip(points.nodes, points.offsets, strict=True)
    return [Point(names[node], -1, offset) for node, offset in pairs]
