"""The readers and the driver, which ship in `bake/`."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

from rigtool.godot.project import project_above
from rigtool.manifest.load import Project
from rigtool.seals import sealed_script

ADDON_FOLDER = "addons/rigtool"
"""In a Godot project, with the scripts that all its fighters use."""
RUNTIME_FOLDER = "rigtool_runtime"
"""Has them instead, beside a character that is built outside any project."""
DRIVER = "fighter.gd"
PLUGIN_FILE = "plugin.cfg"
Language = Literal["gdscript", "csharp"]

_CLASS_NAME = re.compile(rb"^class_name \w+\r?\n", re.MULTILINE)


def runtime_files(folder: Path, language: Language) -> dict[Path, bytes]:
    """The scripts that ship in `bake/`, by the paths they get in `folder`.

    Only a project's addon has the editor plugin, and `class_name`s: Godot refuses a second class
    of one name.
    """
    is_addon = folder.absolute().match(ADDON_FOLDER)
    return {folder / name: script for name, script in _scripts(language, is_addon).items()}


def character_scripts(project: Project) -> dict[Path, bytes]:
    """The scripts that a built character needs. Others may share them, so each has a seal."""
    home = project_above(project.out)
    folder = home.folder / ADDON_FOLDER if home else project.out / RUNTIME_FOLDER
    return runtime_files(folder, "gdscript")


def script_paths(project: Project) -> dict[str, str]:
    """By its name, how the character's scenes refer to each script."""
    folder = f"res://{ADDON_FOLDER}" if project_above(project.out) else RUNTIME_FOLDER
    return {name: f"{folder}/{name}" for name in _sources("gdscript")}


@cache
def _scripts(language: Language, is_addon: bool) -> dict[str, bytes]:
    sources = _sources(language) | (_plugin() if is_addon and language == "gdscript" else {})
    return {
        name: sealed_script(Path(name), source if is_addon else _CLASS_NAME.sub(b"", source))
        for name, source in sources.items()
    }


def _plugin() -> dict[str, bytes]:
    addon = files("rigtool.runtime") / "godot"
    scripts = (file for file in (addon / "editor").iterdir() if file.name.endswith(".gd"))
    by_name = dict(sorted((f"editor/{file.name}", file.read_bytes()) for file in scripts))
    return by_name | {PLUGIN_FILE: (addon / PLUGIN_FILE).read_bytes()}


@cache
def _sources(language: Language) -> dict[str, bytes]:
    folder, suffix = {"gdscript": ("godot", ".gd"), "csharp": ("csharp", ".cs")}[language]
    shipped = (files("rigtool.runtime") / folder).iterdir()
    return dict(sorted((f.name, f.read_bytes()) for f in shipped if f.name.endswith(suffix)))
