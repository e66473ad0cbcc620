"""`add`: draft a manifest for a model, and build it."""

import os
from pathlib import Path

from msgspec import Struct

from rigtool.character.assemble import prepare
from rigtool.errors import InputError
from rigtool.files import Paths, StrPath, as_paths, relative_path
from rigtool.jobs.build import BuildReport, build_project
from rigtool.manifest.draft import draft_keys, draft_manifest
from rigtool.manifest.load import SUFFIX, Project, parse_manifest
from rigtool.manifest.validate import UNSAFE_IN_FILE_NAME
from rigtool.ops.options import Axis
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE


class AddReport(Struct):
    manifest: Path
    guesses: list[str]
    build: BuildReport


def add(
    source: StrPath,
    clip_files: Paths = (),
    *,
    out: StrPath,
    name: str | None = None,
    height: float | None = None,
    armature: str | None = None,
    forward: Axis | None = None,
    up: Axis | None = None,
    tick_rate: int = DEFAULT_TICK_RATE,
    blender: StrPath | None = None,
) -> AddReport:
    """Write `out/NAME.rig.toml` and its outputs, or nothing. `height` is in game metres."""
    source, out = Path(source), Path(out)
    name = name or UNSAFE_IN_FILE_NAME.sub("_", source.stem)
    path = out / (name + SUFFIX)
    if os.path.lexists(path):
        fix = "Edit it and run `rigtool build`, or choose another --name."
        raise InputError(path, "this manifest exists, and `add` never overwrites one", fix)

    others = [file for file in as_paths(clip_files) if file.resolve() != source.resolve()]
    keys: dict[str, object] = {"name": name, "source": _as_written(source, out)}
    optional = {
        "clip_files": [_as_written(file, out) for file in others],
        "armature": armature,
        "forward": forward,
        "up": up,
        "tick_rate": tick_rate if tick_rate != DEFAULT_TICK_RATE else None,
    }
    keys |= {key: value for key, value in optional.items() if value}

    sources = Sources(blender)
    bare = Project(path, parse_manifest(draft_keys(keys), path))
    sources.fetch(bare.inputs())
    prepared = prepare(bare, sources)
    text, guesses = draft_manifest(prepared.model, keys, prepared.repairs.height, height, tick_rate)
    project = Project(path, parse_manifest(text, path))
    return AddReport(path, guesses, build_project(sources, project, {path: text.encode()}))


def _as_written(path: Path, folder: Path) -> str:
    """Relative if the two share a folder below the root, and so may move together."""
    is_near = path.resolve().parts[:2] == folder.resolve().parts[:2]
    return relative_path(path, folder) if is_near else path.resolve().as_posix()
