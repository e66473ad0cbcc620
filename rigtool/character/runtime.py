"""The readers and the driver, which ship in `bake/`."""

from importlib.resources import files
from pathlib import Path
from typing import Literal

from rigtool.files import marked_copy

RUNTIME_FOLDER = "rigtool_runtime"
"""Beside a built character, with the scripts that its fighter scene uses."""
Language = Literal["gdscript", "csharp"]


def runtime_files(folder: Path, language: Language) -> dict[Path, bytes]:
    """The scripts that ship in `bake/`, by the paths they get in `folder`."""
    suffix = {"gdscript": ".gd", "csharp": ".cs"}[language]
    scripts = [file for file in files("rigtool.runtime").iterdir() if file.name.endswith(suffix)]
    return dict(sorted((folder / s.name, marked_copy(s.name, s.read_bytes())) for s in scripts))
