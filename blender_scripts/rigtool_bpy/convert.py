"""rigtool's converter: a snapshot of each FBX or .blend file of a batch, in one process."""

import json
import os
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

from . import Refusal
from .snapshot import write_snapshot
from .stage import staged
from .takes import (
    Take,
    find_takes,
    frames_per_second,
    named_parts,
    owners,
    parts_for,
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
    source, is_fbx = Path(job["source"]), job["takes"] is not None
    bpy.ops.wm.read_factory_settings(use_empty=True)
    takes = _open_fbx(source, job["takes"]) if is_fbx else _open_blend(source)
    side_files = _SideFiles(source, batch["texture_folders"])
    side_files.check_libraries()
    side_files.find_textures()
    with staged(keep_pose=is_fbx) as stage:
        write_snapshot(folder, stage, takes, batch["tick_rate"], export_apply=not is_fbx)
    notes = side_files.notes
    if bpy.app.autoexec_fail:
        notes.append("its Python scripts and drivers were not run")
    return {"notes": notes, "side_files": sorted(side_files.tried)}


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

    takes: dict[str, Take] = {}
    everything = owners()
    for action in bpy.data.actions:
        if is_native:
            label, parts = action.name, named_parts(action, everything)
        else:  # the older importer makes an action for each owner: `owner|take|layer`
            named = [each for each in everything if action.name.startswith(each.name + "|")]
            if (owner := max(named, key=lambda each: len(each.name), default=None)) is None:
                continue
            label, parts = action.name[len(owner.name) + 1 :], parts_for(owner, action)[:1]
        fitting = (name for name in spans_s if (label + "|").startswith(name + "|"))
        name = max(fitting, key=len, default=label)
        takes.setdefault(name, Take(name)).parts += parts

    keyed = []
    for name in dict.fromkeys([*spans_s, *takes]):
        if name in takes and len(keys := takes[name].key_frames()):
            # The take sets the length, but time before the first key is dead.
            start, stop = (time_s * frames_per_second() for time_s in spans_s.get(name, (0, 0)))
            start = max(start, float(keys[0]))
            takes[name].span = (start, stop) if start < stop and start <= keys[-1] else None
            keyed.append(takes[name])
    return keyed


class _SideFiles:
    """The files that a model names. Only its own neighbours may end up in the output."""

    def __init__(self, source: Path, texture_folders: list[str]) -> None:
        self.home, self.stem, self.texture_folders = source.parent, source.stem, texture_folders
        self.tried: set[str] = set()
        """Relative paths, found or not: the conversion is stale once any of them changes."""
        self.notes: list[str] = []

    def check_libraries(self) -> None:
        for library in bpy.data.libraries:
            path = Path(bpy.path.abspath(library.filepath))
            if not library.packed_file and not self._first_of([path]):
                cause = f"it links to {library.filepath!r}, which is missing or outside its folder"
                raise Refusal(f"{cause}. Use File > External Data > Pack Linked Libraries.")

    def find_textures(self) -> None:
        folders = [self.home, self.home / f"{self.stem}.fbm"]
        for name in self.texture_folders:
            folders += [f / n for f in (self.home, self.home.parent) for n in (name, name.title())]
        for image in list(bpy.data.images):
            if image.packed_file or image.source in ("GENERATED", "VIEWER") or not image.users:
                continue
            written = bpy.path.abspath(image.filepath, library=image.library).replace("\\", "/")
            name = PureWindowsPath(written).name
            found = self._first_of([self.home / written, *(folder / name for folder in folders)])
            if found and image.source == "FILE":
                image.filepath = str(found)
            else:
                self.notes.append(f"left out the texture {name!r}: put it beside the model")
                bpy.data.images.remove(image)

    def _first_of(self, paths: list[Path]) -> Path | None:
        # Judged by name first, so that a network path is never even looked up.
        named = [Path(os.path.normpath(path)) for path in paths]
        allowed = [path for path in named if self._is_near(path) and self._is_near(path.resolve())]
        self.tried.update(Path(os.path.relpath(path, self.home)).as_posix() for path in allowed)
        return next((path for path in allowed if path.is_file()), None)

    def _is_near(self, path: Path) -> bool:
        parts = path.parts[len(self.home.parent.parts) :]
        is_shared = len(parts) > 1 and parts[0].lower() in self.texture_folders
        return path.is_relative_to(self.home.parent if is_shared else self.home)
