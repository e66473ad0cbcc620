"""The readers and the driver, which ship in `bake/`."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from rigtool.manifest.load import Project
from rigtool.seals import sealed_script

RUNTIME_FOLDER = "rigtool_runtime"
"""Beside a built character, with the scripts that its fighter scene uses."""
Language = Literal["gdscript", "csharp"]


def runtime_files(folder: Path, language: Language) -> dict[Path, bytes]:
    """The scripts that ship in `bake/`, by the paths they get in `folder`."""
    suffix = {"gdscript": ".gd", "csharp": ".cs"}[language]
    sources = _sources(suffix)
    return {folder / name: sealed_script(Path(name), source) for name, source in sources.items()}


def character_scripts(project: Project) -> dict[Path, bytes]:
    """The scripts that a built character needs. Others may share them, so each has a seal."""
    return runtime_files(project.out / RUNTIME_FOLDER, "gdscript")


@cache
def _sources(suffix: str) -> dict[str, bytes]:
    scripts = [file for file in files("rigtool.runtime").iterdir() if file.name.endswith(suffix)]
    return dict(sorted((script.name, script.read_bytes()) for script in scripts))
