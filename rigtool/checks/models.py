"""A model that no manifest speaks for, with its .bin if one is given."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from rigtool.checks import stance
from rigtool.checks.bakes import Pair, built_shots, point_order, sidecar_beside
from rigtool.checks.findings import Finding, found, from_error
from rigtool.checks.importing import check_built_import
from rigtool.checks.shown import Shown
from rigtool.errors import InputError
from rigtool.formats.skel import read_bake
from rigtool.godot.placement import ModelPlacement, find_placement
from rigtool.godot.resources import Files
from rigtool.rig.load import load_gltf
from rigtool.sources import NEED_BLENDER
from rigtool.ticks import DEFAULT_TICK_RATE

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


def check_model(bin: Path | None, game: Game, path: Path) -> tuple[list[Finding], float]:
    """The findings, and the character's height in game metres."""
    if path.suffix.lower() in NEED_BLENDER:
        cause = "reading it takes Blender, which `check` never starts"
        raise InputError(path, cause, "Pass a GLB; `rigtool fix` writes one.")
    model, sidecar = load_gltf(path), sidecar_beside(path)
    tick_rate = game.tick_rate or (sidecar.tick_rate if sidecar else DEFAULT_TICK_RATE)
    scale = game.visual_scale or (sidecar.visual_scale if sidecar else 1.0)
    placed = None
    if game.scene and not sidecar:  # a built scene has the visual scale in it
        placed = find_placement(Files(), game.scene, path, any_model=not game.guesses_scales)
    shown = Shown(model, placed or ModelPlacement(), tick_rate)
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
            points = own.points if own else []
            read_at = game.hurtbox_scale or scale
            pair = shown.pair(bin, bake, points, scale, read_at, game.tolerance_mm)
            if own:  # `bake` keeps a root bone's motion, which a build leaves out
                pair.shots = built_shots(model, own)
            wanted = game.bones or [point.bone for point in points]
            findings += point_order(bin, bake.points, wanted, model)
            is_guess = game.guesses_scales and not own
            findings += _at_likely_scales(shown, pair) if is_guess else pair.check(any_height=True)
            fix = "Move it back, or bake the scene as it is: see `rigtool adopt`."
            findings += shown.moved_off_its_bake(pair, game.capsule_height, fix)
            scale = pair.model_scale
    if game.capsule_height:
        findings += stance.capsule_height(path, height_m, game.capsule_height)
    if not sidecar and height_m:  # else its manifest knows better, and holds the waivers
        findings += shown.body_findings(scale, shown.body.height, pair)
    return findings, height_m


def _at_likely_scales(shown: Shown, pair: Pair) -> list[Finding]:
    """With no word of the game's scales: a .bin is in the model's units or in its armature's."""
    if not _LIKELY_HEIGHTS_M[0] < shown.body.height < _LIKELY_HEIGHTS_M[1]:
        pair.model_scale = pair.hurtbox_scale = stance.PERSON_M / shown.body.height
    findings = pair.check(any_height=True)
    if abs(pair.size_ratio * shown.armature_scale() - 1) < 0.01:
        return [each for each in findings if each.rule != "scale-mismatch"]
    return findings
