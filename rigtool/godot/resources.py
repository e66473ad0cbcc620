"""Godot's text resources on disk, and the references between them."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.godot.project import UID, GodotProject, project_above, project_at
from rigtool.godot.text import Call, Section, parse


class TextFile:
    """A .tscn or .tres."""

    def __init__(self, path: Path) -> None:
        self.path, self.sections = path, parse(read_text(path), path)
        if not self.sections or self.sections[0].tag not in ("gd_scene", "gd_resource"):
            raise InputError(
                path, "this is not a Godot scene or resource", "Pass a .tscn or .tres."
            )
        self.inner, self.outer = (
            {str(s.attributes.get("id")): s for s in self.sections if s.tag == tag}
            for tag in ("sub_resource", "ext_resource")
        )

    def main(self) -> "Resource | None":
        """What a .tres holds."""
        section = next((s for s in self.sections if s.tag == "resource"), None)
        kind = str(self.sections[0].attributes.get("type"))
        return Resource(self, section, kind) if section else None

    def external(self, value: Any) -> Section | None:
        return self.outer.get(argument(value, "ExtResource") or "")


class Resource(Struct, frozen=True):
    file: TextFile
    section: Section
    type: str


def argument(value: Any, kind: str) -> str | None:
    """The text in a value such as `NodePath("a")`."""
    is_kind = isinstance(value, Call) and value.name == kind and value.args
    return str(value.args[0]) if is_kind else None


class Files:
    """Reads each file once, and finds what it refers to."""

    def __init__(self) -> None:
        self.opened: dict[Path, TextFile] = {}
        self._roots: dict[Path, GodotProject | None] = {}
        self._by_folder: dict[Path, GodotProject] = {}

    def open(self, path: Path) -> TextFile:
        if path not in self.opened:
            self.opened[path] = TextFile(path)
        return self.opened[path]

    def resource(self, file: TextFile, value: Any) -> Resource | None:
        """What a SubResource or ExtResource is, if it is there and in a text file."""
        if section := file.inner.get(argument(value, "SubResource") or ""):
            return Resource(file, section, str(section.attributes.get("type")))
        path = self.locate(file, file.external(value))
        return self.open(path).main() if path and path.suffix.lower() == ".tres" else None

    def locate(self, file: TextFile, reference: Section | None) -> Path | None:
        """The file of an `[ext_resource]`, if it exists."""
        if reference is None:
            return None
        written, root = str(reference.attributes.get("path")), self.root(file)
        if not is_rooted(written):
            path = file.path.parent / written
        elif root:
            path = root.folder / written.removeprefix("res://")
        else:  # a scene taken out of its project often has its model beside it
            path = file.path.parent / written.rpartition("/")[2]
        if os.path.isfile(path):  # noqa: PTH113 (false, not an error, for a name that is too long)
            return Path(os.path.normpath(path))
        # Godot follows a moved file by its uid.
        uid = UID.fullmatch(str(reference.attributes.get("uid", written)))
        return root.uids.get(uid[0]) if root and uid else None

    def root(self, file: TextFile) -> GodotProject | None:
        """The folder of project.godot; else the one from which some res:// path leads to a file."""
        if file.path not in self._roots:
            root = project_above(file.path) or _implied_root(file)
            self._roots[file.path] = root and self._by_folder.setdefault(root.folder, root)
        return self._roots[file.path]


def _implied_root(file: TextFile) -> GodotProject | None:
    paths = [str(section.attributes.get("path")) for section in file.outer.values()]
    marks = [path.removeprefix("res://") for path in paths if path.startswith("res://")]
    folders = file.path.resolve().parents
    folder = next((f for mark in marks for f in folders if os.path.isfile(f / mark)), None)  # noqa: PTH113
    return project_at(folder, file.path) if folder else None


def is_rooted(path: str) -> bool:
    return path.startswith(("res://", "uid://"))
