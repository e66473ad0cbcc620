"""rigtool's converter: a snapshot of each FBX or .blend file of a batch, in one process."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from . import Refusal
from .eulers import key_objects_with_quaternions
from .side_files import SideFiles
from .snapshot import write_snapshot
from .studio import open_studio, set_for_now
from .takes import (
    Take,
    armatures,
    find_takes,
    frames_per_second,
    named_uses,
    owners,
    uses_for,
)

_OLDEST = (4, 2)


def main(batch_file: str) -> None:
    """Each job's folder gets `started`, then `result.json`; a crash leaves only the first."""
    batch = json.loads(Path(batch_file).read_text(encoding="utf-8"))
    for job in batch["jobs"]:
        folder = Path(job["folder"])
        (folder / "started").touch()
        try:
            result = _convert(job, folder, batch)
        except Refusal as refusal:
            result = {"error": str(refusal)}
        except Exception as error:  # importers raise anything on a damaged file
            reason = (str(error).strip() or repr(error)).splitlines()[-1][:300]
            cause = f"Blender {bpy.app.version_string} can't read it ({reason})"
            result = {"error": f"{cause}. Export it again, or use a newer Blender."}
        (folder / "result.tmp").write_text(json.dumps(result), encoding="utf-8")
        (folder / "result.tmp").replace(folder / "result.json")
    os._exit(0)  # Blender's own shutdown is slow, and can hang


def _convert(job: dict[str, Any], folder: Path, batch: dict[str, Any]) -> dict[str, Any]:
    if bpy.app.version < _OLDEST:
        raise Refusal(f"Blender {bpy.app.version_string} is too old. Use 4.2 or later.")
    opened, is_fbx = Path(job["opened"]), job["takes"] is not None
    bpy.ops.wm.read_factory_settings(use_empty=True)
    takes = _open_fbx(opened, job["takes"]) if is_fbx else _open_blend(opened)
    project = Path(job["project"]) if job["project"] else None
    side_files = SideFiles(Path(job["source"]), project, batch["texture_folders"])
    side_files.check_libraries()
    side_files.find_textures(opened.parent)
    with open_studio(keep_pose=is_fbx) as studio:
        write_snapshot(folder, studio, takes, batch["tick_rate"], export_apply=not is_fbx)
        _refuse_blocked_drivers()
    return {"notes": side_files.notes, "side_files": sorted(side_files.tried)}


def _open_blend(source: Path) -> list[Take]:
    bpy.ops.wm.open_mainfile(filepath=str(source), load_ui=False, use_scripts=False)
    return find_takes()


def _open_fbx(source: Path, spans_s: dict[str, list[float]]) -> list[Take]:
    is_native = bpy.app.version >= (4, 5)
    if is_native:
        bpy.ops.wm.fbx_import(filepath=str(source), anim_offset=0)
    else:
        bpy.ops.import_scene.fbx(filepath=str(source), anim_offset=0, use_image_search=False)
    if not bpy.context.scene.objects:
        raise Refusal("Blender finds nothing in it. Export or download it again.")

    _disconnect_bones()
    takes: dict[str, Take] = {}
    everything = owners()
    for action in bpy.data.actions:
        if is_native:
            label, uses = action.name, named_uses(action, everything)
        else:  # the older importer makes an action for each owner: `owner|take|layer`
            named = [each for each in everything if action.name.startswith(each.name + "|")]
            if (owner := max(named, key=lambda each: len(each.name), default=None)) is None:
                continue
            label, uses = action.name[len(owner.name) + 1 :], uses_for(owner, action)[:1]
        fitting = (name for name in spans_s if (label + "|").startswith(name + "|"))
        name = max(fitting, key=len, default=label)
        takes.setdefault(name, Take(name)).uses += uses

    keyed = []
    for name in dict.fromkeys([*spans_s, *takes]):
        if name in takes and len(keys := takes[name].key_frames()):
            # The take sets the length, but time before the first key is dead.
            start, stop = (time_s * frames_per_second() for time_s in spans_s.get(name, (0, 0)))
            start = max(start, float(keys[0]))
            takes[name].span = (start, stop) if start < stop and start <= keys[-1] else None
            keyed.append(takes[name])
    key_objects_with_quaternions(keyed)
    return keyed


def _disconnect_bones() -> None:
    """The importers connect a bone that rests on its parent's tip, and it then ignores its
    location keys: hips right above a root bone would stand still."""
    for rig in armatures():
        if any(bone.use_connect for bone in rig.data.bones):
            with ExitStack() as undo:
                set_for_now(undo, rig, "hide_viewport", False)
                bpy.context.view_layer.objects.active = rig
                bpy.ops.object.mode_set(mode="EDIT")
                for bone in rig.data.edit_bones:
                    bone.use_connect = False
                bpy.ops.object.mode_set(mode="OBJECT")


def _refuse_blocked_drivers() -> None:
    """A driver that needs the file's scripts would leave its bone or shape key standing still."""
    if not bpy.app.autoexec_fail:
        return
    for owner in (*owners(), *(rig.data for rig in armatures())):
        for curve in owner.animation_data.drivers if owner.animation_data else ():
            driver = curve.driver
            is_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
            if is_python and not driver.is_valid and not curve.mute:
                cause = f"the driver of {curve.data_path} on {owner.name!r} needs Python scripts"
                raise Refusal(f"{cause}, which rigtool doesn't run. Bake it, or export a GLB.")
