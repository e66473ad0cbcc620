"""A model that no manifest speaks for, with its .bin if one is given."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from rigtool.checks import stance
from rigtool.checks.bakes import Pair, Shots, built_shots, point_order, sidecar_beside
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import Finding, found, from_error
from rigtool.checks.importing import (
    check_built_import,
    check_clip_names,
    check_import_settings,
    usable_import_settings,
)
from rigtool.checks.motion import loop_pop, root_travel
from rigtool.checks.resources import found_in
from rigtool.errors import InputError
from rigtool.formats.sidecar import Point
from rigtool.formats.skel import Skel, read_bake
from rigtool.godot.import_settings import ImportSettings
from rigtool.godot.names import imported_nodes
from rigtool.godot.placement import Placement, find_placement, show_as_placed
from rigtool.godot.resources import Files
from rigtool.godot.shots import godot_shots
from rigtool.rig.body import Body, idle_clip, measure_body
from rigtool.rig.clip_roles import sounds_looped
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model
from rigtool.rig.sampler import START, parent_scales, scene_positions
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import NEED_BLENDER
from rigtool.ticks import DEFAULT_TICK_RATE

_WRITE_A_COPY = "Write a copy with `rigtool fix`."
_LIKELY_HEIGHTS_M = (0.2, 10)
"""A model outside these is taken to be scaled by the game to a person's height."""


class Game(Struct, frozen=True):
    """What the user says about how the game reads a model and its .bin. None is unknown."""

    visual_scale: float | None = None
    hurtbox_scale: float | None = None
    capsule_height: float | None = None
    tick_rate: int | None = None
    bones: Sequence[str] = ()
    tolerance_mm: float = 1.0
    scene: Path | None = None
    guesses_scales: bool = False
    """For a .bin and a model that were paired by their names alone."""


def check_lone_bin(game: Game, path: Path) -> list[Finding]:
    try:
        points = read_bake(path).points
    except InputError as error:
        return [from_error("damaged-bin", error)]
    sidecar = sidecar_beside(path)
    wanted = game.bones or ([point.bone for point in sidecar.points] if sidecar else [])
    message = "no one model has its name, so its poses and scale were not compared"
    fix = "Pass its manifest, or its model with --model and this file with --bin."
    return list(point_order(path, points, wanted)) or [found("not-checked", path, message, fix)]


class Shown:
    """A model that rigtool didn't build, as the game shows it."""

    def __init__(self, model: Model, placement: Placement, tick_rate: int) -> None:
        self.model, self._placement, self._tick_rate = model, placement, tick_rate
        self._settings, self._faults = usable_import_settings(model.path)
        self._carriers = _carriers(model)
        self._drawn = list(check_drawn(model, _WRITE_A_COPY))
        self.armature_scale = (
            parent_scales(model.skeleton)[model.bones()[0]] if model.bones() else 1
        )
        show_as_placed(model, self._settings, placement)
        self.shots = godot_shots(model, self._settings, tick_rate)
        self.body = measure_body(model)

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

    def moved_off_its_bake(self, pair: Pair, capsule_m: float | None) -> Iterator[Finding]:
        """Code may make up for a bake's floor, but is unlikely to undo what a scene does."""
        tolerance_m, height_m = pair.tolerance_mm / 1000, self.body.height * pair.model_scale
        raised_m, mover = self._placement.matrix[1, 3] * pair.model_scale, self._placement.mover
        # A scene whose origin is the capsule's centre hangs the model half a capsule below.
        is_hung = abs(pair.lift_m - (capsule_m or height_m) / 2) < (
            tolerance_m if capsule_m else height_m / 5
        )
        if mover and min(abs(raised_m), abs(pair.lift_m)) > tolerance_m and not is_hung:
            mm, side = abs(pair.lift_m) * 1000, "below" if pair.lift_m > 0 else "above"
            message = f"this scene draws {self.model.path.name} {mm:.0f} mm {side} {pair.file.name}"
            fix = "Move it back, or bake the scene as it is: see `rigtool adopt`."
            finding = found_in(mover, "pose-drift", "transform", message, fix)
            yield replace(finding, measured=round(mm, 1), unit="mm")

    def body_findings(self, scale: float, pair: Pair | None) -> Iterator[Finding]:
        yield from _stance(self.model, self.body, scale, pair.lift_m if pair else 0.0)
        yield from _motion(self.model, self.body, self.shots, scale)


def check_model(bin: Path | None, game: Game, path: Path) -> tuple[list[Finding], float]:
    """The findings, and the character's height in game metres."""
    if path.suffix.lower() in NEED_BLENDER:
        cause = "reading it takes Blender, which `check` never starts"
        raise InputError(path, cause, "Pass a GLB; `rigtool fix` writes one.")
    model, sidecar = load_gltf(path), sidecar_beside(path)
    tick_rate = game.tick_rate or (sidecar.tick_rate if sidecar else DEFAULT_TICK_RATE)
    scale = game.visual_scale or (sidecar.visual_scale if sidecar else 1.0)
    # A built scene has the visual scale in it.
    placed = (
        game.scene
        and not sidecar
        and find_placement(Files(), game.scene, path, any_model=not game.guesses_scales)
    )
    shown = Shown(model, placed or Placement(), tick_rate)
    height_m = shown.body.height * scale
    findings = list(shown.import_findings())
    if sidecar:
        findings = check_built_import(path, sidecar) + [
            each for each in findings if Path(each.file) == path
        ]

    pair = None
    if bin:
        try:
            bake = read_bake(bin)
        except InputError as error:
            findings.append(from_error("damaged-bin", error))
        else:
            own = sidecar_beside(bin)
            points, read_at = own.points if own else [], game.hurtbox_scale or scale
            pair = shown.pair(bin, bake, points, scale, read_at, game.tolerance_mm)
            if own:  # `bake` keeps a root bone's motion, which a build leaves out
                pair.shots = built_shots(model, own)
            wanted = game.bones or [point.bone for point in points]
            findings += point_order(bin, bake.points, wanted, model)
            is_guess = game.guesses_scales and not own
            findings += _at_likely_scales(shown, pair) if is_guess else pair.check(any_height=True)
            findings += shown.moved_off_its_bake(pair, game.capsule_height)
            scale = pair.model_scale
    if game.capsule_height:
        findings += stance.capsule_height(path, height_m, game.capsule_height)
    if not sidecar and height_m:  # else its manifest knows better, and holds the waivers
        findings += shown.body_findings(scale, pair)
    return findings, height_m


def _at_likely_scales(shown: Shown, pair: Pair) -> list[Finding]:
    """With no word of the game's scales: a .bin is in the model's units or in its armature's."""
    if not _LIKELY_HEIGHTS_M[0] < shown.body.height < _LIKELY_HEIGHTS_M[1]:
        pair.model_scale = pair.hurtbox_scale = stance.PERSON_M / shown.body.height
    findings = pair.check(any_height=True)
    if abs(pair.size_ratio * shown.armature_scale - 1) < 0.01:
        return [each for each in findings if each.rule != "scale-mismatch"]
    return findings


def _clip_names(model: Model, settings: ImportSettings) -> Iterator[Finding]:
    names = [clip.name for clip in model.clips]
    return check_clip_names(model.path, names, settings, set(filter(sounds_looped, names)))


def _carriers(model: Model) -> list[str]:
    names = imported_nodes(model.skeleton)
    return [names[node] for node in model.skeleton.with_ancestors(model.bones())]


def _stance(model: Model, body: Body, scale: float, lift_m: float) -> Iterator[Finding]:
    clip = idle_clip(model) or next(iter(model.clips), None)
    feet_m = stance.feet_height(model, clip, lift_m / scale) * scale
    fix = "Move the model by that much in its scene; `rigtool bake` prints the offset."
    name, height_m = clip.name if clip else None, body.height * scale
    yield from stance.feet_off_ground(model.path, name, feet_m, height_m, fix)
    [start] = scene_positions(model.skeleton, [(clip, START)], standard_nodes(model)[0])
    fix = "Move it to the origin with `rigtool fix`."
    yield from stance.off_origin(model.path, name, start[0] * scale, height_m, fix)
    yield from stance.wrong_facing(model.path, model, body, "+Z", "Turn it with `rigtool fix`.")


def _motion(model: Model, body: Body, shots: Shots, scale: float) -> Iterator[Finding]:
    nodes, height_m = [body.centre, *standard_nodes(model)[0]], body.height * scale
    points, fix = list(map(model.skeleton.label, nodes)), "Take it out with `rigtool fix`."
    tracks = scene_positions(model.skeleton, list(shots.values()), nodes)
    for (name, (clip, _)), positions in zip(shots.items(), tracks, strict=True):
        travel = list(root_travel(model.path, name, positions[:, :1] * scale, height_m, fix))
        yield from travel
        if sounds_looped(clip.name) and not travel:
            yield from loop_pop(model.path, name, positions * scale, points, height_m)
