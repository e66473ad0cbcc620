"""A manifest's keys with those of the files that it includes, and which file gave each."""

import glob
import os
import posixpath
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.errors import InputError, Key
from rigtool.files import read_text, relative_path
from rigtool.manifest.layout import Layout
from rigtool.rig.clip_roles import best_for

ADDED_UP = ("clip_files", "transitions", "uses", "waive")
"""The lists that every file adds to. Any other list is replaced whole."""
_NAMED_TABLES = ("states", "moves", "layers", "props", "clips")
_RIVALS = {"model": "mesh", "mesh": "model", "clip": "blend", "blend": "clip"}
"""Of a prop or a state: to give one is to take back the other."""
_BLEND_KEYS = ("bounds", "discrete", "triangles", "in_step", "root")
_PATH_KEYS = (
    *("include", "source", "out", "earlier_export", "clip_files", "constants"),
    *("existing.bin", "existing.scene", "props.*.model", "uses.*.files"),
)
_GLOB_KEYS = ("clip_files", "uses")
_NO_LOOP = (None, False, "none")
_MOST_FILES = 100
_DEEPEST = 64
_BACKSLASH = "Write paths with forward slashes, or in single quotes."

Table = dict[str, Any]
Texts = Mapping[Path, str]
"""What to read in place of some files."""


class Origin(Struct, frozen=True):
    """Where a value is written."""

    file: Path
    key: Key


class _Value(Struct):
    """A table of these, a list of these, or a plain value."""

    data: Any
    origins: list[Origin]
    """Several for a table that several files write to; the first of them made it."""

    def plain(self) -> Any:
        if isinstance(self.data, dict):
            return {name: value.plain() for name, value in self.data.items()}
        return [item.plain() for item in self.data] if isinstance(self.data, list) else self.data


class MergedKeys:
    """Paths among them start at the manifest, whichever file names them."""

    def __init__(self, manifest: Path, texts: Texts | None = None) -> None:
        self.manifest = manifest
        self.texts: dict[Path, str] = {}
        """Of the manifest, then of each file that it includes."""
        self._given = texts or {}
        self._root = _Value({}, [])

    def read(self) -> Table:
        files = list(self._read(self.manifest, "", ()))
        for own in files:
            if own is not files[-1]:
                own.data.pop("name", None)
                own.data.pop("include", None)
            if len(files) > 1:
                _merge_file(self._root, own)
        self._root = self._root if len(files) > 1 else files[0]
        merged: Table = self._root.plain()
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
        yield from _leaves(key, value)

    def _read(self, file: Path, folder: str, includers: tuple[Path, ...]) -> Iterator[_Value]:
        """The files that this one includes, each once, and then itself.

        `folder` is the file's, as the manifest would write it.
        """
        text = self.texts[file] = self._given[file] if file in self._given else read_text(file)
        try:
            own = _traced(parse_toml(text, file), file, ())
            _start_paths_at_manifest(own, folder)
            for entry in _items(own.data["include"]) if "include" in own.data else ():
                if included := self._to_include(entry, (*includers, file)):
                    yield from self._read(included, self._folder(entry), (*includers, file))
        except InputError as error:
            if error.line or not error.key:
                raise
            line = Layout(text).line(error.key)
            raise InputError(file, error.cause, error.fix, error.key, line) from None
        yield own

    def _folder(self, entry: _Value) -> str:
        if Path(entry.data).is_absolute():
            return posixpath.dirname(str(entry.data))
        home = self.manifest.parent
        return posixpath.dirname(relative_path(home / entry.data, home))

    def _to_include(self, entry: _Value, includers: tuple[Path, ...]) -> Path | None:
        """None if it has been read already."""

        def fault(cause: str, fix: str) -> InputError:
            return InputError(includers[-1], cause, fix, entry.origins[0].key)

        if not isinstance(entry.data, str) or not entry.data:
            raise fault("it takes the paths of files", 'Try include = ["sword.toml"].')
        path = self.manifest.parent / entry.data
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


def value_at(data: Any, key: Key) -> Any:
    for part in key:
        data = data[part]
    return data


def has_part(data: object, part: str | int) -> bool:
    if isinstance(data, list):
        return isinstance(part, int) and 0 <= part < len(data)
    return isinstance(data, dict) and part in data


def parse_toml(text: str, path: Path) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # tomllib gives the place only in its message.
        lines, number = text.rstrip().split("\n"), re.search(r"at line (\d+)", str(error))
        line = min(int(number[1]), len(lines)) if number else len(lines)
        said = lines[line - 1].strip()[:200]
        fix = _BACKSLASH if "\\" in said else "Text goes in straight quotes; numbers use a point."
        raise InputError(path, f"this is not valid TOML: {error}: {said}", fix, line=line) from None


def _traced(data: Any, file: Path, key: Key) -> _Value:
    if len(key) > _DEEPEST:
        raise InputError(file, f"it is nested more than {_DEEPEST} deep", "Flatten it.", key[:4])
    if isinstance(data, dict):
        data = {name: _traced(item, file, (*key, name)) for name, item in data.items()}
    elif isinstance(data, list):
        data = [_traced(item, file, (*key, index)) for index, item in enumerate(data)]
    return _Value(data, [Origin(file, key)])


def _parts(value: _Value) -> dict[str | int, _Value]:
    if isinstance(value.data, list):
        return dict(enumerate(value.data))
    return value.data if isinstance(value.data, dict) else {}


def _items(value: _Value) -> list[_Value]:
    """Of a key that takes one value or a list."""
    return value.data if isinstance(value.data, list) else [value]


def _leaves(key: Key, value: _Value) -> Iterator[tuple[Key, Any, Origin]]:
    parts = _parts(value)
    holds_tables = any(isinstance(each.data, dict) for each in (value, *parts.values()))
    if parts and (holds_tables or key == ("clip_files",)):
        for part, inner in parts.items():
            yield from _leaves((*key, part), inner)
    elif key:
        yield key, value.plain(), value.origins[0]


def _start_paths_at_manifest(own: _Value, folder: str) -> None:
    for pattern in _PATH_KEYS:
        found = [own]
        for wanted in pattern.split("."):
            found = [v for each in found for k, v in _parts(each).items() if wanted in (k, "*")]
        for value in (item for each in found for item in _items(each)):
            if isinstance(value.data, str) and value.data:
                value.data = _from_folder(folder, _portable(value.data, value.origins[0]), pattern)


def _from_folder(folder: str, written: str, pattern: str) -> str:
    if not folder:
        return written
    is_glob = pattern.startswith(_GLOB_KEYS) and re.search(r"[*?]", written)
    joined = posixpath.join(glob.escape(folder) if is_glob else folder, written)
    return written if Path(written).is_absolute() else posixpath.normpath(joined)


def _portable(written: str, origin: Origin) -> str:
    if re.search("[\0-\x1f]", written):
        cause = f"TOML reads a backslash in {written!r} as an escape"
        raise InputError(origin.file, cause, _BACKSLASH, origin.key)
    refuse_unspellable(origin.file, written, origin.key)
    return written.replace("\\", "/")


def refuse_unspellable(manifest: Path, name: str, key: Key = ()) -> None:
    """Refuse a file's name that the locale can't pass between the manifest and the system."""
    try:
        os.fsencode(name)
        name.encode()
    except UnicodeEncodeError:
        cause = f"{name!r} can't be a file's name in this locale ({sys.getfilesystemencoding()})"
        fix = "Use a UTF-8 locale, or set PYTHONUTF8=1."
        raise InputError(manifest, cause, fix, key) from None


def _merge_file(shared: _Value, own: _Value) -> None:
    firsts = [*list(_entries(shared, "states"))[:1], *list(_entries(own, "states"))[:1]]
    is_new = len(firsts) == 2 and firsts[1] not in _entries(shared, "states")
    _take_back(shared, own)
    for name in ADDED_UP:
        if name in shared.data and name in own.data:
            own.data[name] = _added_up(name, shared.data[name], own.data[name])
    _merge(shared, own)
    states = _entries(shared, "states")
    if is_new and states.keys() >= set(firsts):
        first = _likelier_start({name: states[name].plain() for name in firsts})
        shared.data["states"].data = {first: states[first]} | states


def _entries(file: _Value, table: str) -> dict[str, _Value]:
    entries = file.data[table].data if table in file.data else {}
    return entries if isinstance(entries, dict) else {}


def _take_back(shared: _Value, own: _Value) -> None:
    """Drop what the file sets to false, and what can't stand beside the keys that it gives."""
    for table in _NAMED_TABLES:
        theirs, ours = _entries(shared, table), _entries(own, table)
        for name, entry in list(ours.items()):
            if entry.data is False and name in theirs:
                del theirs[name], ours[name]
            elif name in theirs and isinstance(old := theirs[name].data, dict):
                for given in _RIVALS.keys() & _parts(entry).keys():
                    for rival in (_RIVALS[given], *(_BLEND_KEYS if given == "clip" else ())):
                        old.pop(rival, None)
    for table, other in (("states", "moves"), ("moves", "states")):
        for name in _entries(own, table):
            _entries(shared, other).pop(name, None)


def _merge(shared: _Value, own: _Value) -> _Value:
    if not isinstance(shared.data, dict) or not isinstance(own.data, dict):
        return own
    for name, value in own.data.items():
        shared.data[name] = _merge(shared.data[name], value) if name in shared.data else value
    shared.origins += own.origins
    return shared


def _added_up(name: str, shared: _Value, own: _Value) -> _Value:
    """The file's own items come first, so each has the number that it has in the file."""

    def identity(item: _Value) -> object:
        plain = item.plain()
        is_transition = name == "transitions" and isinstance(plain, dict)
        return (plain.get("from"), plain.get("to")) if is_transition else plain

    items, identities = list(_items(own)), [identity(item) for item in _items(own)]
    for item in _items(shared):
        if identity(item) in identities:
            index = identities.index(identity(item))
            items[index] = _merge(item, items[index])
        else:
            items.append(item)
    return _Value(items, own.origins)


def _likelier_start(states: dict[str, Any]) -> str:
    """Of the included first state and the file's own: an idle, else a loop, else the former."""
    tables = {name: state for name, state in states.items() if isinstance(state, dict)}
    whole_body = {name: state for name, state in tables.items() if not state.get("layer")}
    own_first = list(reversed(whole_body))
    idles = [name for name in own_first if whole_body[name].get("role") == "idle"]
    loops = [name for name, state in whole_body.items() if state.get("loop") not in _NO_LOOP]
    candidates = (*idles, best_for("idle", own_first), *loops, *whole_body, *states)
    return next(filter(None, candidates), "")
