"""Conversions on disk, named by the content of the source, its side files and the converter.

Every file is put in place whole and never changed, so runs may overlap or be killed.
"""

import hashlib
import json
import os
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from rigtool import __version__
from rigtool.errors import InputError
from rigtool.files import read_bytes, write_files


def cache_folder() -> Path:
    if chosen := os.environ.get("RIGTOOL_CACHE"):
        return Path(chosen)
    variable, usual = {
        "win32": ("LOCALAPPDATA", "AppData/Local"),
        "darwin": ("XDG_CACHE_HOME", "Library/Caches"),
    }.get(sys.platform, ("XDG_CACHE_HOME", ".cache"))
    return Path(os.environ.get(variable) or Path.home() / usual) / "rigtool"


def source_key(data: bytes) -> str:
    """Blender's version is left out, so that finding a conversion needs no Blender."""
    return _digest(_converter_digest().encode() + hashlib.sha256(data).digest())


def find(source: Path, key: str) -> tuple[Path, list[Path]] | None:
    """The converted GLB, and the side files that went into it."""
    try:
        names = msgspec.json.decode((cache_folder() / f"{key}.json").read_bytes(), type=list[str])
    except (OSError, msgspec.DecodeError):
        return None
    entry, side_files = _entry(source, key, names)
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


def _entry(source: Path, key: str, side_names: list[str]) -> tuple[Path, list[Path]]:
    home = source.parent.resolve()
    present = {name: home / name for name in side_names if os.path.isfile(home / name)}  # noqa: PTH113
    digests = {name: _digest(read_bytes(path)) for name, path in present.items()}
    name = _digest(json.dumps([key, digests]).encode())
    return cache_folder() / f"{name}.glb", list(present.values())


@cache
def _converter_digest() -> str:
    inside = files("rigtool.blender_scripts") / "rigtool_bpy"
    code = [inside / f"{name}.py" for name in ("convert", "snapshot", "stage", "takes")]
    code += [files("rigtool.blender") / f"{name}.py" for name in ("convert", "headers", "snapshot")]
    code.append(files("rigtool.rig") / "posed.py")
    text = b"".join(file.read_bytes() for file in code).replace(b"\r\n", b"\n")
    return _digest(__version__.encode() + text)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
