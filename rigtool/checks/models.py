"""A model that no manifest speaks for, with its .bin if one is given."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from rigtool.checks import stance
from rigtool.checks.bakes import BIN_ENDING, Pair, Shots, built_shots, point_order, sidecar_beside
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import Finding, found, from_error
from rigtool.checks.importing import (
    check_built_import,
    check_clip_names,
    check_import_settings,
    usable_import_settings,
)
from rigtool.checks.motion import loop_pop, root_travel
from rigtool.errors import InputError
from rigtool.formats.skel import read_bake
from rigtool.godot.names import imported_nodes
from rigtool.godot.shots import godot_shots
from rigtool.rig.body import Body, idle_clip, measure_body
from rigtool.rig.clip_roles import sounds_looped
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model
from rigtool.rig.sampler import START, scene_positions
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import NEED_BLENDER
from rigtool.ticks import DEFAULT_TICK_RATE


class Game(Struct, frozen=True):
    """What the user says about how the game reads a model and its .bin. None is unknown."""

    visual_scale: float | None = None
    hurtbox_scale: float | None = None
    capsule_height: float | None = None
    tick_rate: int | None = None
    bones: Sequence[str] = ()
    tolerance_mm: float = 1.0


def check_lone_bin(game: Game, path: Path) -> list[Finding]:
    try:
        points = read_bake(path).points
    except InputError as error:
        return [from_error("damaged-bin", error)]
    sidecar = sidecar_beside(path)
    built_model = path.with_name(path.name.removesuffix(BIN_ENDING) + ".glb")
    if sidecar and built_model.exists():
        return check_model(path, game, built_model)[0]
    wanted = game.bones or ([point.bone for point in sidecar.points] if sidecar else [])
    message = "no model is known for it, so its poses and scale were not compared"
    fix = "Pass its manifest, or its model with --model and this file with --bin."
    return list(point_order(path, points, wanted)) or [found("not-checked", path, message, fix)]


def check_model(bin: Path | None, game: Game, path: Path) -> tuple[list[Finding], float]:
    """The findings, and the character's height in game metres."""
    if path.suffix.lower() in NEED_BLENDER:
        cause = "reading it takes Blender, which `check` never starts"
        raise InputError(path, cause, "Pass a GLB; `rigtool fix` writes one.")
    model, sidecar = load_gltf(path), sidecar_beside(path)
    settings, findings = usable_import_settings(path)
    tick_rate = game.tick_rate or (sidecar.tick_rate if sidecar else DEFAULT_TICK_RATE)
    visual_scale = game.visual_scale or (sidecar.visual_scale if sidecar else 1.0)
    scale, body = visual_scale * settings.get("nodes/root_scale"), measure_body(model)
    height_m, names = body.height * abs(scale), [clip.name for clip in model.clips]
    shots = built_shots(model, sidecar) if sidecar else godot_shots(model, settings, tick_rate)
    if sidecar:
        findings = check_built_import(path, sidecar)
    elif not findings:
        findings += check_import_settings(settings, tick_rate, _carriers(model))
    findings += check_drawn(model, "Write a copy with `rigtool fix`.")
    loops = names if sidecar else list(filter(sounds_looped, names))  # a build sets loop modes
    findings += check_clip_names(path, names, settings, loops)

    lift_m = 0.0
    if bin:
        try:
            bake = read_bake(bin)
        except InputError as error:
            findings.append(from_error("damaged-bin", error))
        else:
            own = sidecar_beside(bin)
            wanted = game.bones or ([point.bone for point in own.points] if own else [])
            scales = scale, game.hurtbox_scale or visual_scale
            # `bake` keeps a root bone's motion, which a build leaves out.
            baked = built_shots(model, own) if own else godot_shots(model, settings, tick_rate)
            pair = Pair(bin, bake, model, baked, own, tick_rate, *scales, game.tolerance_mm)
            findings += [
                *point_order(bin, bake.points, wanted, model),
                *pair.check(any_height=True),
            ]
            lift_m = pair.lift_m
    if game.capsule_height:
        findings += stance.capsule_height(path, height_m, game.capsule_height)
    if not sidecar and scale:  # else its manifest knows better, and holds the waivers
        findings += _stance(model, body, scale, lift_m)
        findings += _motion(model, body, shots, scale)
    return findings, height_m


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
