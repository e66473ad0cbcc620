"""The files of a user's project that an import needs: scripts, what they load, and plugins."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from rigtool.files import find_files, read_bytes
from rigtool.godot.project import UID, GodotProject
from rigtool.godot.text import Call, format_value

_REFERRING = (".import", ".gd", ".tscn", ".tres", ".cfg", ".gdshader", ".gdshaderinc")
_DATA = (".json", ".res", ".scn", ".material", ".mesh", ".anim")
_QUOTED = re.compile(r""""([^"\n]{1,500})"|'([^'\n]{1,500})'""")
_IN_DATA = re.compile(r'(?:res|uid)://[^\0"]+')
_COMMENT = re.compile(r"^\s*#.*", re.MULTILINE)
_CLASS_NAME = re.compile(r"^(?:@\w+\s+|extends\s+\S+\s+)*class_name\s+(\w+)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"[^/]*[%{].*")
_IMPORT_HOOKS = re.compile(
    "add_scene_post_import_plugin|add_scene_format_importer_plugin|register_gltf_document_extension"
)


class Dependencies:
    """Found by reading, so a path that a script works out is known only by its folder."""

    def __init__(self, home: GodotProject) -> None:
        self._home = home
        self._direct: dict[Path, list[Path]] = {}
        self.folders: set[Path] = set()
        """Those that the files name, which an import may save into."""

    def of(self, paths: Iterable[Path]) -> set[Path]:
        """The given files, and all that they lead to."""
        found, waiting = set[Path](), list(paths)
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                if path not in self._direct:
                    self._direct[path] = list(self._referred_to_by(path))
                waiting += self._direct[path]
        return found

    def of_setting(self, value: object) -> list[Path]:
        """The files that a value in project.godot names."""
        return list(self._named_in(format_value(value), self._home.folder))

    @cached_property
    def import_plugins(self) -> dict[str, Path]:
        """The enabled editor plugins that hook into a scene's import, by their `res://` path."""
        enabled = self._home.settings("editor_plugins").get("enabled")
        return {
            name: config
            for name in (enabled.args if isinstance(enabled, Call) else ())
            for config in self.of_setting(name)
            if any(_IMPORT_HOOKS.search(_text(each)) for each in find_files(config.parent, ".gd"))
        }

    @cached_property
    def autoloads(self) -> dict[str, Path]:
        return {
            name: script
            for name, written in self._home.settings("autoload").items()
            for script in self.of_setting(written)
        }

    @cached_property
    def _globals(self) -> dict[str, Path]:
        """The scripts that others reach by name alone."""
        scripts = (path for path in self._home.files if path.suffix == ".gd")
        classes = {name: path for path in scripts for name in _CLASS_NAME.findall(_text(path))}
        return classes | self.autoloads

    def _referred_to_by(self, path: Path) -> Iterator[Path]:
        beside = (path.with_name(path.name + ending) for ending in (".uid", ".import"))
        yield from filter(Path.is_file, beside)
        if path.suffix in _DATA:  # a relative path in these is not Godot's to follow
            for written in _IN_DATA.findall(_text(path)):
                yield from self._locate(written, path.parent)
        elif path.suffix in _REFERRING:
            text = _text(path)
            if path.suffix == ".gd":
                text = _COMMENT.sub("", text)
                words = set(re.findall(r"\w+", _QUOTED.sub("", text)))
                yield from (self._globals[word] for word in words & self._globals.keys())
            elif path.suffix == ".import":  # above this it names only itself and Godot's cache
                text = text.partition("[params]")[2]
            yield from self._named_in(text, path.parent)

    def _named_in(self, text: str, folder: Path) -> Iterator[Path]:
        for written in {double or single for double, single in _QUOTED.findall(text)}:
            yield from self._locate(written.removeprefix("*"), folder)  # `*` marks an autoload

    def _locate(self, written: str, folder: Path) -> list[Path]:
        home = self._home
        if UID.fullmatch(written):
            return [home.uids[written]] if written in home.uids else []
        is_rooted = written.startswith("res://")
        if not is_rooted and not re.fullmatch(r"[^:\0]+\.\w+", written):
            return []
        if is_rooted:
            folder, written = home.folder, written.removeprefix("res://")
        place = home.place(folder / written)
        if place is None or any(part.startswith(".") for part in place.parts):
            return []
        if os.path.isfile(path := home.folder / place):  # noqa: PTH113 (any text may come here)
            return [path]
        if not is_rooted:
            return []
        if os.path.isdir(path.parent):  # noqa: PTH112
            self.folders.add(path.parent)
        path = home.folder / _PLACEHOLDER.sub("", place.as_posix())
        if path == home.folder or not os.path.isdir(path):  # noqa: PTH112
            return []
        self.folders.add(path)
        return find_files(path, "")


def _text(path: Path) -> str:
    return read_bytes(path).decode(errors="replace")
