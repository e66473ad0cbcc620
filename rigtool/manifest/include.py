"""A manifest's keys with those of the files that it includes, and which file gave each."""

import os
import posixpath
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rigtool.errors import InputError, Key
from rigtool.files import as_on_disk, read_text, relative_path
from rigtool.manifest.layout import Layout
from rigtool.manifest.merge import merge_file
from rigtool.manifest.paths import BACKSLASH, start_paths_at_manifest
from rigtool.manifest.traced import Origin, Traced, has_part, items_of, leaves_of, traced

_MOST_FILES = 100


Texts = Mapping[Path, str]
"""What to read in place of some files."""


class MergedKeys:
    """Paths among them start at the manifest, whichever file names them."""

    def __init__(self, manifest: Path, texts: Texts | None = None) -> None:
        self.manifest = manifest
        self.texts: dict[Path, str] = {}
        """Of the manifest, then of each file that it includes."""
        self._given = texts or {}
        self._root = Traced({}, [])

    def read(self) -> dict[str, Any]:
        *included, own = self._read(self.manifest, "", ())
        if included:
            for shared in included:
                shared.data.pop("name", None)
                shared.data.pop("include", None)
                merge_file(self._root, shared)
            merge_file(self._root, own)
        else:
            self._root = own
        merged: dict[str, Any] = self._root.plain()
        return merged

    def origins(self, key: Key) -> list[Origin]:
        """Of the key or, if no file sets it, of the nearest table above it."""
        value = self._root
        for part in key:
            if not has_part(value.data, part):
                break
            value = value.data[part]
        return value.origins if value is not self._root else []

    def leaves(self, key: Key = ()) -> Iterator[tuple[Key, Any, Origin]]:
        """Each value under the key that holds no table: a number, say, or a list of names."""
        value = self._root
        for part in key:
            if not has_part(value.data, part):
                return
            value = value.data[part]
        yield from leaves_of(key, value)

    def _read(self, file: Path, folder: str, includers: tuple[Path, ...]) -> Iterator[Traced]:
        """The files that this one includes, each once, and then itself.

        `folder` is the file's, as the manifest would write it.
        """
        text = self.texts[file] = self._given[file] if file in self._given else read_text(file)
        try:
            own = traced(parse_toml(text, file), file, ())
            start_paths_at_manifest(own, folder)
            for entry in items_of(own.data["include"]) if "include" in own.data else ():
                if included := self._to_include(entry, (*includers, file)):
                    yield from self._read(included, self._folder(entry), (*includers, file))
        except InputError as error:
            if error.line or not error.key:
                raise
            line = Layout(text).line(error.key)
            raise InputError(file, error.cause, error.fix, error.key, line) from None
        yield own

    def _folder(self, entry: Traced) -> str:
        if Path(entry.data).is_absolute():
            return posixpath.dirname(str(entry.data))
        home = self.manifest.parent
        return posixpath.dirname(relative_path(home / entry.data, home))

    def _to_include(self, entry: Traced, includers: tuple[Path, ...]) -> Path | None:
        """None if it has been read already."""

        def fault(cause: str, fix: str) -> InputError:
            return InputError(includers[-1], cause, fix, entry.origins[0].key)

        if not isinstance(entry.data, str) or not entry.data:
            raise fault("it takes the paths of files", 'Try include = ["sword.toml"].')
        path = self.manifest.parent / as_on_disk(entry.data, self.manifest.parent)
        real = os.path.realpath(path)
        if os.path.realpath(tidy := os.path.normpath(path)) == real:
            path = Path(tidy)
        if real in map(os.path.realpath, includers):
            circle = " > ".join(each.name for each in (*includers, path))
            raise fault(f"the files include one another: {circle}", "Remove one `include`.")
        if real in map(os.path.realpath, self.texts):
            return None
        if len(self.texts) >= _MOST_FILES:
            raise fault(f"it includes more than {_MOST_FILES} files", "Join some of them.")
        if not os.path.isfile(path):  # noqa: PTH113
            self.texts[path] = ""  # so that a watcher waits for it
            raise fault(f"there is no file {path}", "A path starts at the file that names it.")
        if path.suffix.lower() != ".toml":
            raise fault(f"{path.name} is not a .toml file", "Models go in `clip_files`.")
        return path


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # tomllib gives the place only in its message.
        lines, number = text.rstrip().split("\n"), re.search(r"at line (\d+)", str(error))
        line = min(int(number[1]), len(lines)) if number else len(lines)
        said = lines[line - 1].strip().partition("\r")[0][:200]
        cause = f"this is not valid TOML: {error}: {said}"
        raise InputError(path, cause, _likely_fix(lines[line - 1]), line=line) from None


def _likely_fix(line: str) -> str:
    line = line.removesuffix("\r").replace("\t", " ")
    if "\r" in line:
        return "Its lines end in CR alone. Save it with LF or CRLF."
    if unseen := next((char for char in line if not char.isprintable()), None):
        name = unicodedata.name(unseen, "control character").lower()
        return f"The line holds a {name} (U+{ord(unseen):04X}). Type it again."
    return BACKSLASH if "\\" in line else "Text goes in straight quotes; numbers use a point."
