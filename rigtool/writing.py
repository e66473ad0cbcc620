"""The one rule for every file that a command writes.

rigtool replaces only what it wrote and nobody has changed since. Any other file in the way stops
the command before it writes anything; with `force`, that file is copied and then replaced.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct

from rigtool.errors import ChangedError, InputError, OverwriteError, RigtoolError
from rigtool.files import read_bytes, write_files
from rigtool.seals import is_sealed

IsOurs = Callable[[Path, bytes], bool]
"""Whether the file at a path, which holds these bytes, is as rigtool wrote it."""
Obstacles = dict[Path, str]
"""The files that may not simply be replaced, each with the reason."""

NOT_OURS = "rigtool didn't write this file, or it has been changed since"


class Written(Struct):
    files: list[Path]
    """Only those that changed."""
    copies: list[Path]
    """Of the files that were in the way."""


def find_obstacles(paths: Iterable[Path], is_ours: IsOurs = is_sealed) -> Obstacles:
    """The files that are in the way of outputs at these paths."""
    paths = list(paths)
    _refuse_case_twins(paths)
    obstacles = {}
    for path in filter(os.path.exists, paths):
        if not path.is_file():
            cause = "an output has this name, but this is not a file"
            raise InputError(path, cause, "Move it away, or choose another output folder.")
        try:
            data = read_bytes(path)
        except InputError as error:
            obstacles[path] = error.cause
            continue
        if data and not is_ours(path, data):
            obstacles[path] = NOT_OURS
    return obstacles


def merged_obstacles(outcomes: Iterable[Obstacles | RigtoolError]) -> Obstacles:
    """Those of a whole batch. An item that failed will fail again in its turn, and say why."""
    found = (each for each in outcomes if not isinstance(each, RigtoolError))
    return {path: reason for each in found for path, reason in each.items()}


def refuse_obstacles(obstacles: Obstacles) -> None:
    if obstacles:
        raise OverwriteError(obstacles)


def write_outputs(
    contents: Mapping[Path, bytes], obstacles: Obstacles | None = None, *, force: bool = False
) -> Written:
    """Write all the files or none. By default, the obstacles are the files with no whole seal."""
    if obstacles is None:
        obstacles = find_obstacles(contents)
    if not force:
        refuse_obstacles(obstacles)
    copies = [_keep_copy(path) for path in obstacles]
    return Written(write_files(contents), copies)


def refuse_changed(as_read: Mapping[Path, bytes]) -> None:
    for path, data in as_read.items():
        if not path.is_file() or read_bytes(path) != data:
            raise ChangedError(path)


def save_edits(
    contents: Mapping[Path, bytes], as_read: Mapping[Path, bytes], *, keep_copies: bool = False
) -> Written:
    """Change files that the user asked to have changed, unless any has changed since it was read.

    With no copies, the caller must be able to undo it.
    """
    refuse_changed(as_read)
    return write_outputs(
        contents, dict.fromkeys(contents if keep_copies else (), NOT_OURS), force=True
    )


def _keep_copy(path: Path) -> Path:
    """`hero.tscn.1.bak`, or the next free number. Neither Godot nor a compiler takes it up."""
    import shutil

    try:
        with path.open("rb") as old:
            for number in count(1):
                copy = path.with_name(f"{path.name}.{number}.bak")
                with suppress(FileExistsError), copy.open("xb") as new:
                    shutil.copyfileobj(old, new)
                    break
        with suppress(OSError):  # a drive with no permissions
            shutil.copymode(path, copy)
    except OSError as error:
        fix = "Check its permissions, and the folder's free space."
        raise InputError(path, f"can't keep a copy of it ({error.strerror})", fix) from None
    return copy


def _refuse_case_twins(paths: list[Path]) -> None:
    """`hero.glb` beside `Hero.glb` works on Linux, and then breaks a checkout anywhere else."""
    with_folders = dict.fromkeys(each for path in paths for each in (path, *path.parents))
    new = [path for path in with_folders if not os.path.lexists(path)]
    names_by_folder = {
        folder: {name.casefold(): name for name in os.listdir(folder)}  # noqa: PTH208
        for folder in {path.parent for path in new}
        if os.access(folder, os.R_OK) and folder.is_dir()
    }
    for path in new:
        twin = names_by_folder.get(path.parent, {}).get(path.name.casefold(), path.name)
        if twin != path.name:
            cause = f"on Windows and macOS, it and {twin} would be one and the same"
            raise InputError(
                path, cause, "Spell it alike, choose another name, or delete the old files."
            )
