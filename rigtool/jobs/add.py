"""`add`: draft a manifest for a model, and build it."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from rigtool.edit.options import Axis
from rigtool.errors import InputError
from rigtool.files import Paths, StrPath, as_on_disk, as_paths, read_bytes, relative_path
from rigtool.godot.project import PROJECT_FILE, tick_rate_at
from rigtool.jobs.build import BuildReport, build_project, tidy_up
from rigtool.jobs.drafting import draft_character
from rigtool.manifest.draft import draft_keys
from rigtool.manifest.layout import Layout
from rigtool.manifest.load import SUFFIX, Project, models_in, parse_manifest
from rigtool.manifest.paths import refuse_unspellable
from rigtool.manifest.schema import listed
from rigtool.manifest.validate import UNSAFE_IN_FILE_NAME
from rigtool.seals import BLANK_SEAL, filled, is_sealed
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE
from rigtool.writing import write_outputs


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
    tick_rate: int | None = None,
    force: bool = False,
    blender: StrPath | None = None,
) -> AddReport:
    """Write `out/NAME.rig.toml` and its outputs. `height` is in game metres.

    `tick_rate` is by default that of the Godot project that holds `out`.
    If a change to the manifest could mend a failure, the manifest alone is left, to correct.
    """
    source, out = as_on_disk(source), as_on_disk(out)
    name = name or UNSAFE_IN_FILE_NAME.sub("_", source.stem)
    path = out / (name + SUFFIX)
    refuse_unspellable(path, name)
    if os.path.lexists(path) and not (path.is_file() and is_sealed(path, read_bytes(path))):
        fix = "Edit it and run `rigtool build`, or choose another --name."
        raise InputError(path, "this manifest exists, and `add` never overwrites one", fix)

    given = map(as_on_disk, as_paths(clip_files))
    named = [entry for file in given for entry in _entries(file, source, out)]
    keys: dict[str, object] = {"name": name, "source": relative_path(source, out)}
    tick_rate = tick_rate_at(out) if tick_rate is None else tick_rate
    optional = {
        "clip_files": named,
        "armature": armature,
        "forward": forward,
        "up": up,
        "tick_rate": tick_rate if tick_rate != DEFAULT_TICK_RATE else None,
    }
    keys |= {key: value for key, value in optional.items() if value}

    sources = Sources(blender)
    try:
        bare = Project(path, parse_manifest(draft_keys(keys), path))
    except InputError as error:  # the fault is in an option, and there is no manifest to point at
        raise InputError(source, error.cause, error.fix, error.key) from None
    sources.fetch(bare.inputs())
    text, guesses = draft_keys(keys) + "\n", list[str]()

    try:
        try:
            text, guesses, prepared = draft_character(bare, sources, keys, height)
        except InputError:
            if named:  # the body alone still gives the scale and the hurtboxes
                alone = Project(path, replace(bare.manifest, clip_files=[]))
                with suppress(InputError):
                    text, _, _ = draft_character(alone, sources, keys, height)
            raise
        project = Project(path, parse_manifest(text, path))
        prepared.project = project
        report = build_project(sources, project, {path: text.encode()}, prepared, force=force)
    except InputError as error:
        _leave_to_correct(bare, text, error)
        raise
    tidy_up([project], [report])
    report.notes += _imported_twice(project.inputs()) + _far_sources(project)
    return AddReport(path, guesses, report)


def _leave_to_correct(project: Project, text: str, error: InputError) -> None:
    """If the fault is one to mend in the manifest, write that, and raise an error at its line."""
    path, file = project.path, Path(error.file)
    entries = listed(project.manifest.clip_files)
    holders = (i for i, entry in enumerate(entries) if file in project.files_named(entry))
    if error.key or file == path:
        key = error.key
    elif file != project.source and (index := next(holders, None)) is not None:
        key = ("clip_files", index)
    else:
        return
    # Sealed, so that `add` may be run again with other options until someone edits it.
    text = f"{text}\n# `rigtool add` could not finish this file. {BLANK_SEAL}\n"
    write_outputs({path: filled(path, text.encode())})
    lines = Layout(text)
    line = lines.line(key) or lines.line(("source" if file == project.source else "clip_files",))
    cause = error.cause if file == path else f"{file}: {error.cause}"
    fix = f"{error.fix} The manifest is written: correct it, then run `rigtool build`."
    raise InputError(path, cause, fix, key, line or lines.line(("source",))) from None


def _entries(given: Path, source: Path, out: Path) -> list[str]:
    """What `clip_files` says for a file, a folder or a glob. Later downloads join the last two."""
    if given.is_dir():
        if not models_in(given):
            raise InputError(given, "it holds no FBX, glTF, .blend or BVH file", "Check the path.")
        return [relative_path(given, out)]
    if given.exists():
        return [] if given.resolve() == source.resolve() else [relative_path(given, out)]
    folder = next(parent for parent in given.parents if parent.is_dir())
    pattern = given.relative_to(folder).as_posix()
    if not glob.glob(pattern, root_dir=folder, recursive=True):  # noqa: PTH207
        raise InputError(given, "there is no such file", "Check the path.")
    return [f"{glob.escape(relative_path(folder, out))}/{pattern}"]


def _imported_twice(inputs: list[Path]) -> list[str]:
    """A note for each folder of sources that a Godot project would import as well."""
    notes = []
    for folder in dict.fromkeys(path.resolve().parent for path in inputs):
        for above in (folder, *folder.parents):
            if (above / ".gdignore").exists() or above.name.startswith("."):
                break
            if (above / PROJECT_FILE).exists():
                notes.append(
                    f"Godot will import the sources in {folder} too. Keep them in a folder of"
                    " their own, with an empty file named .gdignore"
                )
                break
    return notes


def _far_sources(project: Project) -> list[str]:
    """A note for each folder of sources that is unlikely to move with the manifest."""
    top = project.path.resolve().parts[:2]
    folders = dict.fromkeys(path.resolve().parent for path in project.inputs())
    return [
        f"{folder} shares no folder with the manifest, so a build on another machine won't find it."
        " Keep the sources beside the project, and correct their paths"
        for folder in folders
        if folder.parts[:2] != top
    ]
