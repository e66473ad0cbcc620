"""Godot's text resources on disk, and the references between them."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.checks.findings import Finding, found
from rigtool.errors import InputError
from rigtool.files import read_bytes, read_text
from rigtool.godot.project import UID, GodotProject, project_above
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

    def unloadable(self) -> Iterator[Finding]:
        if read_bytes(self.path).startswith(BOM_UTF8):
            message = "it starts with a byte-order mark, so Godot can't load it"
            yield found("damaged-file", self.path, message, "Save it as UTF-8 without BOM.", line=1)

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

    def found(
        self, rule: str, key: str, message: str, fix: str, clip: str | None = None
    ) -> Finding:
        """A finding on the line of one of its properties, or else of its heading."""
        line = self.section.lines.get(key, self.section.line)
        return found(rule, self.file.path, message, fix, line=line, clip=clip)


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
        written, root = str(reference.attributes.get("path")), self._root(file)
        if not _is_rooted(written):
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

    def missing(self, file: TextFile, excused: Section | None = None) -> Iterator[Finding]:
        """References that lead nowhere. `excused` is one that something stands in for."""
        lost = [s for s in file.outer.values() if s is not excused and not self.locate(file, s)]
        paths = [str(section.attributes.get("path")) for section in lost]
        unknown = [] if self._root(file) else list(filter(_is_rooted, paths))
        for section, path in zip(lost, paths, strict=True):
            if not (unknown and _is_rooted(path)):
                message, fix = f"there is no file {path}", "Restore it, or correct the path."
                yield found("missing-resource", file.path, message, fix, line=section.line)
        if unknown:
            message = f"it is in no Godot project, so {len(unknown)} res:// paths were not checked"
            fix = f"Check it where it lies in the project. The first is {unknown[0]}."
            yield found("not-checked", file.path, message, fix)
        for section in file.sections:
            for key, value in (*section.attributes.items(), *section.properties.items()):
                for call in _calls(value):
                    known = {"SubResource": file.inner, "ExtResource": file.outer}.get(call.name)
                    if known is not None and (name := argument(call, call.name)) not in known:
                        message = f"{key} refers to {call.name} {name!r}, which the file lacks"
                        fix = "Define it, or correct the id."
                        yield Resource(file, section, "").found(
                            "missing-resource", key, message, fix
                        )

    def _root(self, file: TextFile) -> GodotProject | None:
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
    if folder is None:
        return None
    return GodotProject(folder if file.path.is_absolute() else Path(os.path.relpath(folder)))


def _is_rooted(path: str) -> bool:
    return path.startswith(("res://", "uid://"))


def _calls(value: Any) -> Iterator[Call]:
    if isinstance(value, Call):
        yield value
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _calls(item)
