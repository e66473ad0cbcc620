"""Repairs that rigtool works out from a snapshot, and that are then made in the open file."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import Refusal
from .keys import key_to_match, parents_of
from .snapshot import write_snapshot
from .studio import Studio, open_studio
from .takes import Take, armatures, find_takes


def repair(repairs: dict[str, Any], rigtool: str | None, only: list[str]) -> list[str]:
    """`repairs` has the keys of a manifest; `only` names actions. Returns what was done."""
    takes = chosen_takes(only)
    with open_studio() as studio, _solved(studio, takes, repairs, rigtool) as (answer, folder):
        parents, things = parents_of(studio), answer["things"]
        plays = [studio.record(take) for take in takes]
        with studio.at_rest():
            rest = studio.matrices()[None]
        moves = np.load(folder / "rest_moves.npy")
        set_rest(studio, (_spread(moves, things, parents) @ rest)[0])
        for index, (take, frames, poses) in enumerate(plays):
            moves = _spread(np.load(folder / f"{index}_moves.npy"), things, parents)
            wanted = _through_controls(studio, moves, answer["body"]) @ poses
            key_to_match(studio, take, frames, wanted)
    lines: list[str] = answer["lines"]
    return lines


def new_names(repairs: dict[str, Any], rigtool: str | None) -> dict[tuple[str, str], str]:
    """By armature and bone."""
    with open_studio() as studio, _solved(studio, [], repairs, rigtool) as (answer, _):
        return {studio.things[int(thing)]: name for thing, name in answer["names"].items()}


def chosen_takes(only: list[str]) -> list[Take]:
    takes = {take.name: take for take in find_takes()}
    for name in only:
        if name not in takes:
            raise Refusal(f"There is no action {name!r}. Choose from: {', '.join(takes)}.")
    return [take for name, take in takes.items() if name in only or not only]


def set_rest(studio: Studio, wanted: Any) -> None:
    """Give the top objects, and the bones at rest, these (things, 4, 4) world transforms."""
    with studio.at_rest():
        for each, matrix in zip(studio.objects, wanted, strict=False):
            if each.parent is None and not np.allclose(each.matrix_world, matrix, atol=1e-6):
                each.matrix_world = Matrix(matrix)
                studio.keep_place(each)
        bpy.context.view_layer.update()
        now = studio.matrices()
    moved = ~np.isclose(now, wanted, atol=2e-5 * np.abs(wanted[:, :3]).max()).all(axis=(1, 2))
    for rig in studio.rigs:
        rows = {
            bone: row for row, (name, bone) in enumerate(studio.things) if name == rig.name and bone
        }
        if moved[list(rows.values())].any():
            into_rig = np.linalg.inv(now[studio.objects.index(rig)])
            _edit_bones(rig, {bone: into_rig @ wanted[row] for bone, row in rows.items()})
            studio.forget_pose()


def _edit_bones(rig: Any, matrices: dict[str, Any]) -> None:
    was_hidden = rig.hide_get()
    rig.hide_set(False)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    connected = [bone for bone in bones if bone.use_connect]
    for bone in connected:
        bone.use_connect = False
    for name, matrix in matrices.items():
        bones[name].matrix = Matrix(matrix).normalized()
    for bone in connected:
        bone.use_connect = (bone.head - bone.parent.tail).length <= 1e-4 * bone.length
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.hide_set(was_hidden)


def _spread(moves: Any, things: list[int], parents: list[int]) -> Any:
    """(F, all things, 4, 4). What rigtool didn't see goes with its parent, or stays."""
    columns = {thing: column for column, thing in enumerate(things)}
    spread = np.tile(np.eye(4), (len(moves), len(parents), 1, 1))
    for thing in range(len(parents)):
        above = thing
        while above >= 0 and above not in columns:
            above = parents[above]
        if above >= 0:
            spread[:, thing] = moves[:, columns[above]]
    return spread


def _through_controls(studio: Studio, moves: Any, body: int) -> Any:
    """Keys can't move bones that constraints drive, so such a rig moves whole, as its body does."""
    rig = bpy.data.objects[studio.things[body][0]]
    if rig.pose and any(bone.constraints for bone in rig.pose.bones):
        inside = {each.name for each in rig.children_recursive if each.parent_type == "BONE"}
        rows = [
            row
            for row, (name, bone) in enumerate(studio.things)
            if (name == rig.name and bone) or name in inside
        ]
        moves[:, rows] = moves[:, [body]]
    return moves


@contextmanager
def _solved(
    studio: Studio, takes: list[Take], repairs: dict[str, Any], rigtool: str | None
) -> Iterator[tuple[dict[str, Any], Path]]:
    if not armatures():
        raise Refusal("The scene has no armature. Open the character's file.")
    command = shutil.which(rigtool or os.environ.get("RIGTOOL") or "rigtool")
    if command is None:
        fix = "Install it, and if it is not on PATH, pass --rigtool PATH or set RIGTOOL."
        raise Refusal(f"The rigtool command was not found. {fix}")
    with TemporaryDirectory(prefix="rigtool-") as scratch:
        folder = Path(scratch)
        plain = {"export_materials": "NONE", "export_def_bones": False, "export_apply": False}
        write_snapshot(folder, studio, takes, None, **plain)
        request = {"file": bpy.data.filepath or "untitled.blend", "repairs": repairs}
        (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
        # Blender's own Python must not leak into rigtool's.
        env = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
        done = subprocess.run(
            [command, "blender-scripts", "--solve", scratch], capture_output=True, env=env
        )
        if done.returncode:
            raise Refusal(done.stderr.decode(errors="replace").strip())
        yield json.loads((folder / "answer.json").read_bytes()), folder
