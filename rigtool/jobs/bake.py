"""`bake`: a .bin for each model as it is, with no manifest."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from rigtool import limits
from rigtool.batch import SERIAL, Batch, run_batch
from rigtool.errors import InputError
from rigtool.files import Paths, StrPath, as_paths, refuse_clashes, sweep
from rigtool.formats.skel import Skel, encode_skel
from rigtool.godot.import_settings import read_import_settings
from rigtool.godot.names import imported_nodes
from rigtool.godot.shots import godot_shots
from rigtool.rig.anatomy import find_bone
from rigtool.rig.clip_uses import idle_clip
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import scene_positions
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE
from rigtool.writing import find_obstacles, refuse_obstacles, write_outputs

if TYPE_CHECKING:
    from rigtool.edit.ground import Ground


class BakeReport(Struct):
    model: Path
    output: Path
    points: list[str]
    stand_ins: dict[str, str]
    """The bone used for each standard point that the rig lacks."""
    frames: dict[str, int]
    """By track."""
    hurtbox_bone_scale: float
    model_y_offset: float
    """Game metres from the bottom of the capsule up to the model's origin."""
    notes: list[str]
    copies: list[Path] = []
    """Of the file that `force` replaced."""


def bake(
    models: Paths,
    out: StrPath,
    *,
    bones: Sequence[str] = (),
    ground: "Ground" = "bones",
    tick_rate: int = DEFAULT_TICK_RATE,
    visual_scale: float = 1.0,
    force: bool = False,
    blender: StrPath | None = None,
    batch: Batch = SERIAL,
) -> list[BakeReport]:
    """Write `out/<stem>_skeleton.bin` for each model. With no `bones`, the standard points."""
    paths, sources = as_paths(models), Sources(blender)
    refuse_clashes(((path, _output(path, out)) for path in paths), paths)
    obstacles = find_obstacles((_output(path, out) for path in paths), is_skel)
    if not force:
        refuse_obstacles(obstacles)
    sources.fetch(paths)
    job = partial(_bake_one, sources, out, bones, ground, tick_rate, visual_scale, force=force)
    reports = run_batch(job, paths, batch)
    sweep([Path(out)])
    return reports


def is_skel(_path: Path, data: bytes) -> bool:
    """Making a .bin again is this job's purpose, whoever made it last."""
    return data.startswith(b"SKEL")


def _output(model: Path, out: StrPath) -> Path:
    return Path(out) / f"{model.stem}_skeleton.bin"


def _floor_clip(model: Model) -> Clip:
    """The one that stands on the floor: idle, which may take measuring, or else the first."""
    idle = idle_clip(model) if len(model.clips) > 1 else None
    return idle or model.clips[0]


def _bake_one(
    sources: Sources,
    out: StrPath,
    bones: Sequence[str],
    ground: "Ground",
    tick_rate: int,
    visual_scale: float,
    path: Path,
    *,
    force: bool,
) -> BakeReport:
    model, settings = sources.load(path), read_import_settings(path)
    if not model.clips:
        raise InputError(path, "it has no clips to bake", "Export it with its animations.")
    if bones:
        nodes, stand_ins = [find_bone(model, bone) for bone in bones], dict[str, str]()
    else:
        nodes, stand_ins = standard_nodes(model)
    shots = godot_shots(model, settings, tick_rate)
    frames = {name: len(times_s) for name, (_, times_s) in shots.items()}
    limits.enforce(path, "frames times points", sum(frames.values()) * len(nodes), limits.SAMPLES)

    tracks = scene_positions(model.skeleton, list(shots.values()), nodes, dtype=np.float32)
    idle, root_scale = _floor_clip(model), settings.get("nodes/root_scale")
    if ground == "bones":  # already sampled, and this way the lowest point is 0 to the digit
        index = next(index for index, clip in enumerate(model.clips) if clip is idle)
        floor = float(tracks[index][0, :, 1].min())
    else:
        from rigtool.edit.ground import floor_height

        floor = floor_height(model, idle, ground, nodes)
    for positions in tracks:
        positions[..., 1] -= floor
        positions *= root_scale
    names, output = imported_nodes(model.skeleton), _output(path, out)
    baked = Skel([names[node] for node in nodes], dict(zip(shots, tracks, strict=True)))
    refuse_clashes([(path, output)], model.document.side_files)
    obstacles = find_obstacles(filter(Path.exists, [output]), is_skel)
    copies = write_outputs({output: encode_skel(baked)}, obstacles, force=force).copies

    notes = list(model.notes)
    if settings.get("optimizer/enabled") or settings.get("animation/fps") % tick_rate:
        notes.append(
            "Godot's import settings can move bones by centimetres: turn the AnimationPlayer's"
            f" optimizer off and set animation/fps to {tick_rate}, or use `rigtool add`"
        )
    y_offset = 0.0 - floor * root_scale * visual_scale
    return BakeReport(
        path, output, baked.points, stand_ins, frames, visual_scale, y_offset, notes, copies
    )
