"""Removing what earlier builds and earlier versions wrote, and nothing has a use for any more.

A file goes only if a hash shows it to be as rigtool wrote it.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rigtool.character.runtime import RUNTIME_FOLDER, character_scripts
from rigtool.character.stamps import OWNER_KEY, is_as_recorded, read_record
from rigtool.errors import InputError
from rigtool.files import find_files, read_text
from rigtool.formats.sidecar import read_sidecar
from rigtool.godot.import_settings import first_import_file, import_path
from rigtool.godot.project import project_above
from rigtool.manifest.load import JOINTS_ENDING, SUFFIX, Project, load_project
from rigtool.seals import is_sealed
from rigtool.writing import find_obstacles


def remove_outputs(paths: Iterable[Path]) -> None:
    """With the `.uid` that Godot gave each, and a folder of scripts that this leaves empty."""
    for path in paths:
        with suppress(OSError):  # another program has it open
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}.uid").unlink(missing_ok=True)
            if path.parent.name == RUNTIME_FOLDER and not any(path.parent.iterdir()):
                path.parent.rmdir()


def unclaimed(paths: Iterable[Path], folder: Path, besides: Path | None = None) -> list[Path]:
    """The files among `paths` that no build around `folder` records, other than `besides`."""
    files = list(filter(os.path.isfile, paths))
    if not files:
        return []
    jsons = [*_builds_in(folder), *_builds_in(folder / os.pardir)]
    try:
        if home := project_above(folder):
            jsons += map(_json_beside, find_files(home.folder, JOINTS_ENDING))
    except InputError:  # a folder that can't be listed may hold a build
        return []
    others = _places(jsons) - _places([besides] if besides else [])
    claimed = _places(path for json in others for path in recorded_outputs(json))
    return [path for path in files if path.resolve() not in claimed]


def remove_stale_scripts(scripts: Collection[Path]) -> None:
    """Those that another version put beside these. One stays while a built scene names it."""
    current = {str(path).casefold() for path in scripts}  # macOS may list another case
    for folder, suffix in {(path.parent, path.suffix) for path in scripts}:
        found = filter(Path.is_file, folder.glob(f"*{suffix}"))
        others = [path for path in found if str(path).casefold() not in current]
        not_ours = find_obstacles(others)
        ours = [path for path in others if path not in not_ours and path.stat().st_size]
        remove_outputs(unclaimed(ours, folder))


def remove_leftovers(projects: list[Project]) -> dict[Path, list[str]]:
    """After these were built, and while no other is being built. Returns notes, by manifest."""
    projects = [project for project in projects if not project.manifest.existing]
    notes: dict[Path, list[str]] = {}
    for project, json in former_builds(projects):
        notes.setdefault(project.path, []).append(_remove_former_build(project, json))
    for project in {project.out: project for project in projects}.values():
        remove_stale_scripts(character_scripts(project))
    return notes


def former_builds(projects: list[Project]) -> Iterator[tuple[Project, Path]]:
    """The JSON of each build that one of these manifests made under another `name` or `out`.

    Only its output folder and its own are searched.
    """
    owners = {project.path.resolve(): project for project in projects}
    folders = {folder for project in projects for folder in (project.out, project.path.parent)}
    seen = _places(project.json for project in projects)
    for json in (json for folder in sorted(folders) for json in _builds_in(folder)):
        if json.resolve() in seen:
            continue
        seen.add(json.resolve())
        record = read_record(json)
        if record.is_intact and OWNER_KEY in record.inputs:
            owner = owners.get((json.parent / record.inputs[OWNER_KEY]).resolve())
            if owner and not _is_taken_over(json, owner):
                yield owner, json


def recorded_outputs(json: Path) -> dict[Path, str]:
    """The hash of each file that a build wrote, by where it really is."""
    outputs = read_record(json).outputs
    return {(json.parent / name).resolve(): digest for name, digest in outputs.items()}


def _remove_former_build(project: Project, json: Path) -> str:
    """All of it or none: a scene that was edited needs the rest. Returns a note."""
    recorded, model = recorded_outputs(json), json.with_suffix(".glb")
    rewritten = _places([json, *project.own_outputs(), *character_scripts(project)])
    # Not resolved: a link goes, and the file that it leads to stays.
    named = (json.parent / name for name in read_record(json).outputs)
    files = unclaimed((p for p in named if p.resolve() not in rewritten), json.parent, json)

    def is_ours(path: Path, data: bytes) -> bool:
        return is_as_recorded(path, data, recorded[path.resolve()]) or is_sealed(path, data)

    what = f"the files that it built as {json.stem!r} in {json.parent}"
    sources = _places(project.inputs())
    if source := next((path for path in files if path.resolve() in sources), None):
        return f"kept {what}, since {source.name} is a source"
    if edited := next(iter(find_obstacles(files, is_ours)), None):
        return f"kept {what}, since {edited.name} was edited"
    with suppress(InputError):
        settings = import_path(model)
        if read_text(settings).encode() == first_import_file(read_sidecar(json)):
            files.append(settings)
    remove_outputs([*files, json])
    return f"removed {what}: point your scenes and code at {project.playable_scene}"


def _is_taken_over(json: Path, owner: Project) -> bool:
    """Whether a copy of its manifest has kept the old name."""
    for path in owner.path.parent.glob(f"*{SUFFIX}"):
        with suppress(InputError):
            if (
                not path.samefile(owner.path)
                and load_project(path).json.resolve() == json.resolve()
            ):
                return True
    return False


def _builds_in(folder: Path) -> list[Path]:
    return sorted(map(_json_beside, folder.glob(f"*{JOINTS_ENDING}")))


def _json_beside(joints: Path) -> Path:
    return joints.with_name(joints.name.removesuffix(JOINTS_ENDING) + ".json")


def _places(paths: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in paths}
