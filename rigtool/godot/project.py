"""The user's Godot project: where it is, its settings, and which file has which uid."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from rigtool.files import find_files, read_text
from rigtool.godot.text import Section, parse
from rigtool.ticks import DEFAULT_TICK_RATE

PROJECT_FILE = "project.godot"
OLDEST_GODOT = (4, 5)
"""The first with `Basis.scaled_local`, and with the import option `nodes/use_name_suffixes`."""
TOO_OLD = "rigtool needs {}.{} or later".format(*OLDEST_GODOT)
TICK_RATE_KEY = "common/physics_ticks_per_second"
_GODOT_TICK_RATE = 60
UID = re.compile(r"uid://\w+")


class GodotProject:
    """`folder` is `res://`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / PROJECT_FILE

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {section.tag: section for section in parse(read_text(self.file), self.file)}

    def settings(self, tag: str) -> dict[str, Any]:
        return self.sections[tag].properties if tag in self.sections else {}

    @property
    def tick_rate(self) -> int:
        rate: int = self.settings("physics").get(TICK_RATE_KEY, _GODOT_TICK_RATE)
        return rate

    @cached_property
    def files(self) -> list[Path]:
        return list(filter(Path.is_file, find_files(self.folder, ""))) if self.file.exists() else []

    @cached_property
    def uids(self) -> dict[str, Path]:
        uids: dict[str, Path] = {}
        for path in self.files:
            if path.suffix in (".uid", ".import", ".tscn", ".tres"):
                owner = path.with_suffix("") if path.suffix in (".uid", ".import") else path
                with path.open("rb") as file:
                    head = file.read(400) if owner != path else file.readline(400)
                if (uid := UID.search(head.decode(errors="replace"))) and owner.exists():
                    uids[uid[0]] = owner
        return uids

    def place(self, path: Path) -> Path | None:
        """What follows `res://` for a path; None if it lies outside."""
        root = _unresolved(self.folder)
        inside = (each for each in _spellings(path) if each.is_relative_to(root))
        return next((each.relative_to(root) for each in inside), None)


def project_above(path: Path) -> GodotProject | None:
    """The nearest project that holds a file or folder."""
    folders = (folder for each in _spellings(path) for folder in (each, *each.parents))
    folder = next((each for each in folders if os.path.isfile(each / PROJECT_FILE)), None)  # noqa: PTH113
    return project_at(folder, path) if folder else None


def tick_rate_at(path: Path) -> int:
    """Of the project that holds a file or folder; outside any, the default."""
    home = project_above(path)
    return home.tick_rate if home else DEFAULT_TICK_RATE


def project_at(folder: Path, path: Path) -> GodotProject:
    """Spelt as `path` is, relative or absolute. A relative path can't lead to another drive."""
    is_near = not path.is_absolute() and folder.drive == Path.cwd().drive
    return GodotProject(Path(os.path.relpath(folder)) if is_near else folder)


def _spellings(path: Path) -> tuple[Path, Path]:
    """As written first: Godot follows a link inside a project as if it were a folder."""
    return _unresolved(path), path.resolve()


def _unresolved(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100
