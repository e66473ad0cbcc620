"""Conversions on disk, named by the content of the source, its side files and the converter.

Every file is put in place whole and never changed, so runs may overlap or be killed.
"""

import hashlib
import json
import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from rigtool import __version__
from rigtool.errors import InputError
from rigtool.files import read_bytes, write_files
from rigtool.gltf.uris import project_folder

MOST_BYTES = 2 * 2**30
_ENTRY = re.compile(r"[0-9a-f]{32}\.(glb|json)")


def cache_folder() -> Path:
    if chosen := os.environ.get("RIGTOOL_CACHE"):
        return Path(chosen)
    variable, usual = {
        "win32": ("LOCALAPPDATA", "AppData/Local"),
        "darwin": ("XDG_CACHE_HOME", "Library/Caches"),
    }.get(sys.platform, ("XDG_CACHE_HOME", ".cache"))
    return Path(os.environ.get(variable) or Path.home() / usual) / "rigtool"


def source_key(source: Path, data: bytes) -> str:
    """Blender's version is left out, so that finding a conversion needs no Blender.

    The file's name and its place in a project are in, as they decide where textures are sought.
    """
    home = source.parent.resolve()
    project = project_folder(home)
    place = json.dumps([source.stem, project and home.relative_to(project).as_posix()])
    return _digest((_converter_digest() + place).encode() + hashlib.sha256(data).digest())


def find(source: Path, key: str) -> tuple[Path, list[Path]] | None:
    """The converted GLB, and every place where a side file was sought, found or not."""
    index = cache_folder() / f"{key}.json"
    try:
        names = msgspec.json.decode(index.read_bytes(), type=list[str])
    except (OSError, msgspec.DecodeError):
        return None
    entry, side_files = _entry(source, key, names)
    with suppress(OSError):  # a read-only cache still serves
        os.utime(entry)
        os.utime(index)
    return (entry, side_files) if entry.is_file() else None


def store(source: Path, key: str, side_names: list[str], glb: bytes) -> None:
    """`side_names` are all the places where the converter looked for a side file."""
    index = cache_folder() / f"{key}.json"
    try:
        write_files(
            {_entry(source, key, side_names)[0]: glb, index: json.dumps(side_names).encode()}
        )
    except InputError as error:
        fix = "Set RIGTOOL_CACHE to a folder that you can write to."
        raise InputError(error.file, error.cause, fix) from None


def prune() -> None:
    """Delete the conversions that were used longest ago, down to `MOST_BYTES`.

    Those of the last hour stay, whatever their size: a run may be about to load them.
    """
    with suppress(OSError):  # another run is pruning too
        ours = [path for path in cache_folder().iterdir() if _ENTRY.fullmatch(path.name)]
        newest_first = sorted(((path.stat(), path) for path in ours), key=lambda e: -e[0].st_mtime)
        total_bytes, recent = 0, time.time() - 3600
        for status, path in newest_first:
            total_bytes += status.st_size
            if total_bytes > MOST_BYTES and status.st_mtime < recent:
                path.unlink()


def _entry(source: Path, key: str, side_names: list[str]) -> tuple[Path, list[Path]]:
    home = source.parent.resolve()
    present = {name: home / name for name in side_names if os.path.isfile(home / name)}  # noqa: PTH113
    digests = {name: _digest(read_bytes(path)) for name, path in present.items()}
    name = _digest(json.dumps([key, digests]).encode())
    sought = [Path(os.path.normpath(home / each)) for each in side_names]
    return cache_folder() / f"{name}.glb", sought


@cache
def _converter_digest() -> str:
    folders = files("rigtool.blender_scripts") / "rigtool_bpy", files("rigtool.blender")
    code = [file for folder in folders for file in sorted(folder.iterdir(), key=str)]
    code.append(files("rigtool.rig") / "posed.py")
    text = b"".join(file.read_bytes() for file in code if file.name.endswith(".py"))
    return _digest(__version__.encode() + text.replace(b"\r\n", b"\n"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
