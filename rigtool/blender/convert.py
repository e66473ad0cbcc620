"""FBX and .blend files as models: from the cache, or else through Blender."""

from collections.abc import Iterable
from pathlib import Path

from rigtool.blender import cache
from rigtool.blender.headers import read_takes
from rigtool.blender.joints import with_joints_as_bones
from rigtool.errors import InputError, RigtoolError, ToolError
from rigtool.files import StrPath, read_bytes, sweep, write_files
from rigtool.gltf.uris import project_folder
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model, keep_length
from rigtool.rig.takes import is_unnamed

_NOTES = "rigtool_notes"


def convert_missing(paths: Iterable[Path], blender: StrPath | None) -> dict[Path, RigtoolError]:
    """Put the files into the cache, with at most one Blender. Returns those that failed."""
    failures: dict[Path, RigtoolError] = {}
    missing = {}
    for path in paths:
        try:
            data = read_bytes(path)
            key = cache.source_key(path, data)
            if cache.find(path, key) is None:
                takes = read_takes(path, data)
                mended = None if takes is None else with_joints_as_bones(path, data)
                missing[path] = key, takes, mended
        except InputError as error:
            failures[path] = error
    if not missing:
        return failures

    from tempfile import TemporaryDirectory

    from rigtool.blender.run import Job, run_jobs

    with TemporaryDirectory(prefix="rigtool-", ignore_cleanup_errors=True) as scratch:
        jobs: list[Job] = []
        for path, (_, takes, mended) in missing.items():
            source, folder = path.parent.resolve() / path.name, Path(scratch, str(len(jobs)))
            folder.mkdir()
            opened = folder.resolve() / path.name if mended else source
            if mended:
                write_files({opened: mended})
            jobs.append(Job(source, takes, folder, opened, project_folder(source.parent)))
        try:
            results = run_jobs(blender, jobs, Path(scratch))
        except ToolError as error:
            return failures | {path: ToolError(f"{path}: {error}") for path in missing}
        for (path, (key, *_)), job, result in zip(missing.items(), jobs, results, strict=True):
            try:
                if result.error:
                    cause, _, fix = result.error.rpartition(". ")
                    raise InputError(path, cause, fix)
                glb = _encode(path, job.folder, list(job.takes or ()), result.notes)
                if cache.source_key(path, read_bytes(path)) != key:
                    raise InputError(path, "it changed while Blender read it", "Run this again.")
                cache.store(path, key, result.side_files, glb)
            except InputError as error:
                failures[path] = error
    sweep([cache.cache_folder()])
    cache.prune()
    return failures


def load_converted(path: Path, blender: StrPath | None) -> Model:
    """Its clips are named as its takes or actions are."""
    if (model := _load_cached(path)) is None:
        if failures := convert_missing([path], blender):
            raise failures[path]
        if (model := _load_cached(path)) is None:
            cause = f"its conversion vanished from {cache.cache_folder()}"
            raise InputError(path, cause, "Run this again.")
    return model


def _load_cached(path: Path) -> Model | None:
    if (found := cache.find(path, cache.source_key(path, read_bytes(path)))) is None:
        return None
    entry, side_files = found
    try:
        model = load_gltf(entry)
    except InputError:  # damaged on disk: convert again
        entry.unlink(missing_ok=True)
        return None
    model.path = model.document.path = path
    model.notes = [f"{path.name}: {note}" for note in model.document.json.pop(_NOTES, [])]
    model.document.side_files = side_files
    return model


def _encode(path: Path, folder: Path, takes: list[str], notes: list[str]) -> bytes:
    from rigtool.blender.snapshot import read_snapshot
    from rigtool.rig.save import encode_glb

    snapshot = read_snapshot(folder, path)
    model = snapshot.model
    if not model.bones():
        raise InputError(path, "its scene has nothing that renders", "Pass the character's file.")
    keyed = {clip.name for clip in model.clips}
    notes = notes + [f"dropped the empty take {name!r}" for name in takes if name not in keyed]
    for clip in list(model.clips):
        # A character comes with a take that only holds its pose for two frames.
        is_pose = clip.duration_s * snapshot.fps < 1.01 and is_unnamed(clip.name)
        if is_pose and takes and model.document.items("meshes"):
            model.clips = [other for other in model.clips if other is not clip]
            notes.append(f"dropped {clip.name!r}, a two-frame pose")
        else:
            keep_length(model, clip)
    model.document.json[_NOTES] = notes
    return encode_glb(model)
