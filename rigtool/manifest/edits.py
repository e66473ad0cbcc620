"""Edits to a manifest and the files that it includes, made in memory, each with its inverse."""

import codecs
import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from rigtool import limits
from rigtool.errors import ChangedError, IncludedError, InputError, Key, format_key
from rigtool.files import decode_text, read_bytes, relative_path
from rigtool.manifest.include import MergedKeys, parse_toml
from rigtool.manifest.key_types import holds_list
from rigtool.manifest.layout import STRING, dotted_key
from rigtool.manifest.lines import Places
from rigtool.manifest.load import included_files, refuse_other_files
from rigtool.manifest.merge import ADDED_UP
from rigtool.manifest.traced import has_part, value_at

Included = Literal["refuse", "override", "edit"]
"""What to do with a value from an included file: nothing, set it here, or change it there."""

_KEY_PART = rf"""\[(\d+)\]|({STRING})|([^.\[\]"']+)"""


class Patch(Struct, frozen=True):
    """What to put in place of some characters of the text that has this hash."""

    text_hash: str
    start: int
    end: int
    text: str


class Edit(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`set` makes or replaces a value. `add` makes a new one, or appends to the list at `key`, or
    inserts at the place in a list that `key` ends with. `remove` takes one away."""

    op: Literal["set", "add", "remove"]
    key: str | Key
    """`"moves.jab.hits[0].radius"`, or its parts."""
    value: Any = None
    file: str | None = None
    """The one file to change, from the manifest's folder. `key` is then as that file has it."""
    patch: Patch | None = None
    """In an undo: it brings back comments and layout too, unless the file has changed since."""


class ManifestDraft:
    """A manifest and its included files as they were read, and as the edits have left them."""

    def __init__(self, manifest: Path, if_version: str | None = None) -> None:
        refuse_other_files(manifest)
        self.manifest = manifest
        files = [manifest, *filter(os.path.isfile, included_files(manifest))]
        self.as_read = {file: read_bytes(file, limits.TEXT_FILE_BYTES) for file in files}
        self.texts = {file: decode_text(data, file) for file, data in self.as_read.items()}
        if if_version not in (None, self.version()):
            raise ChangedError(manifest)

    def keys(self) -> MergedKeys:
        return MergedKeys(self.manifest, self.texts)

    def changes(self) -> dict[Path, bytes]:
        """Each file that differs, with a byte-order mark if it had one."""
        contents = {
            file: self.texts[file].encode(
                "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
            )
            for file, data in self.as_read.items()
        }
        return {file: data for file, data in contents.items() if data != self.as_read[file]}

    def version(self) -> str:
        """Of the files as they were read. Any change to any of them changes it."""
        return _text_hash(repr(list(self.as_read.values())))

    def apply(self, edit: Edit, included: Included = "refuse") -> list[Edit]:
        """Returns the edits that undo it, in the order to make them."""
        key = parse_key(edit.key, self.manifest)
        if edit.op != "remove":
            edit = replace(edit, value=_toml_value(edit.value, self.manifest, key))
        if edit.file is not None:
            return self._change(self._file_named(edit.file), key, edit)
        if len(self.texts) == 1:
            return self._change(self.manifest, key, edit)

        keys = self.keys()
        merged = keys.read()
        key = _numbered(key, merged)
        known = key[: _depth_known(merged, key)]
        origins = keys.origins(known)
        own = next((origin for origin in origins if origin.file == self.manifest), None)
        in_list = next((key[:at] for at, part in enumerate(key) if isinstance(part, int)), None)
        adds_own_item = edit.op == "add" and len(key) == 1 and key[0] in ADDED_UP
        is_new = known != key and in_list is None
        if own or not origins or adds_own_item or (is_new and included != "edit"):
            if adds_own_item and not own:
                edit = replace(edit, op="set", value=[edit.value])
            return self._change(self.manifest, own.key + key[len(known) :] if own else key, edit)
        if included == "override":
            return self._override(key, in_list, merged, edit)
        origin = origins[-1]
        if included == "edit":
            return self._change(origin.file, origin.key + key[len(known) :], edit)
        line = Places(self.manifest, self.texts).line(origin)
        cause = f"{self.manifest.name} takes it from this file, which other characters may include"
        fix = "Pass --included override to change it for this one, or --included edit for all."
        raise IncludedError(origin.file, cause, fix, key, line)

    def _override(self, key: Key, in_list: Key | None, merged: Any, edit: Edit) -> list[Edit]:
        """A list is one value, so the manifest first gets a copy of the whole."""
        if in_list is None and edit.op == "remove" and len(key) == 2:
            return self._change(self.manifest, key, Edit("set", key, False))
        if in_list is None and edit.op == "set":
            return self._change(self.manifest, key, edit)
        if key[0] == "transitions" and len(key) == 3 and edit.op == "set":
            ends = {name: value_at(merged, key[:2])[name] for name in ("from", "to")}
            return self.apply(Edit("add", key[:1], ends | {str(key[2]): edit.value}))
        if key[0] in ADDED_UP or (in_list is None and edit.op == "remove"):
            fix = "Give it another value, or pass --included edit to change the included file."
            raise InputError(self.manifest, "only the included file can take it away", fix, key)
        whole = in_list or key
        undo = self._change(self.manifest, whole, Edit("set", whole, value_at(merged, whole)))
        return self._change(self.manifest, key, edit) + undo

    def _file_named(self, written: str) -> Path:
        wanted = os.path.realpath(self.manifest.parent / written)
        for file in self.texts:
            if os.path.realpath(file) == wanted:
                return file
        raise InputError(self.manifest, f"it doesn't include {written!r}", "Leave `file` out.")

    def _change(self, file: Path, key: Key, edit: Edit) -> list[Edit]:
        before = self.texts[file]
        data = parse_toml(before, file)
        change, inverse = _planned(data, replace(edit, key=_numbered(key, data)), file)
        if edit.patch and edit.patch.text_hash == _text_hash(before):
            after = before[: edit.patch.start] + edit.patch.text + before[edit.patch.end :]
        else:
            after = _made(before, data, change)
        return self._take(file, after, inverse)

    def take_text(self, text: str, name: str) -> list[Edit]:
        """Take a text of the manifest in which one top-level key is set. Returns the undo."""
        old = parse_toml(self.texts[self.manifest], self.manifest)
        inverse = Edit("set", (name,), old[name]) if name in old else Edit("remove", (name,))
        return self._take(self.manifest, text, inverse)

    def _take(self, file: Path, after: str, inverse: Edit) -> list[Edit]:
        if after == (before := self.texts[file]):
            return []
        self.texts[file] = after
        name = relative_path(file, self.manifest.parent)
        return [replace(inverse, file=name, patch=_patch_back(before, after))]


def parse_key(written: str | Key, manifest: Path) -> Key:
    """From `moves."jab 2".hits[0]`."""
    key = [] if isinstance(written, str) else list(written)
    if isinstance(written, str) and re.fullmatch(rf"(?:\.?(?>{_KEY_PART}))+", written):
        with suppress(ValueError):
            key = [
                int(number) if number else bare.strip() or dotted_key(quoted)[0]
                for number, quoted, bare in re.findall(_KEY_PART, written)
            ]
    if not key:
        fix = 'Write it as in moves.jab.hits[0].radius, with a name such as "a.b" in quotes.'
        raise InputError(manifest, f"{written!r} is not a key", fix)
    return tuple(key)


def _numbered(key: Key, data: Any) -> Key:
    """With `hits.0` read as `hits[0]`."""
    parts: list[str | int] = []
    for part in key:
        is_number = isinstance(data, list) and isinstance(part, str) and part.isdecimal()
        parts.append(int(part) if is_number else part)
        data = data[parts[-1]] if has_part(data, parts[-1]) else None
    return tuple(parts)


def _depth_known(data: Any, key: Key) -> int:
    """How many of the key's parts lead to a value."""
    for depth, part in enumerate(key):
        if not has_part(data, part):
            return depth
        data = data[part]
    return len(key)


def _toml_value(value: Any, manifest: Path, key: Key) -> Any:
    if isinstance(value, dict):
        return {str(name): _toml_value(v, manifest, (*key, name)) for name, v in value.items()}
    if isinstance(value, list | tuple):
        return [_toml_value(item, manifest, (*key, index)) for index, item in enumerate(value)]
    is_garbled = isinstance(value, str) and re.search("[\ud800-\udfff]", value)
    if is_garbled or not isinstance(value, str | int | float):
        cause = "it has no value" if value is None else f"a manifest can't hold {value!r}"
        raise InputError(manifest, cause, "Give one, or use `remove`.", key)
    return value


def _planned(data: Any, edit: Edit, file: Path) -> tuple[Edit, Edit]:
    """The edit and its inverse, each with the very key that it makes, replaces or removes."""
    key, value = parse_key(edit.key, file), edit.value
    depth = _depth_known(data, key)
    known = value_at(data, key[:depth])

    def fault(cause: str, fix: str) -> InputError:
        return InputError(file, cause, fix, key)

    if depth == len(key):
        if edit.op == "remove":
            is_item = isinstance(key[-1], int)
            return Edit("remove", key), Edit("add" if is_item else "set", key, known)
        if edit.op == "set":
            is_whole = type(known) is int and isinstance(value, float) and value.is_integer()
            value = int(value) if is_whole else value  # to Godot's JSON, every number is a float
            return Edit("set", key, value), Edit("set", key, known)
        if isinstance(key[-1], str) and not isinstance(known, list):
            if isinstance(known, str) and holds_list(key):
                return Edit("set", key, [known, value]), Edit("set", key, known)
            raise fault("it is there already", "Use `set` to change it.")
        key = key if isinstance(key[-1], int) else (*key, len(known))
        return Edit("add", key, value), Edit("remove", key)

    if edit.op == "remove":
        raise fault("there is no such key to remove", "`rigtool values` lists them.")
    if edit.op == "add" and holds_list(key) and not isinstance(value, list):
        value = [value]
    for part in reversed(key[depth + 1 :]):
        if isinstance(part, int) and part:
            raise fault("there is no such list", "Items count from 0.")
        value = [value] if isinstance(part, int) else {part: value}
    key = key[: depth + 1]
    if isinstance(known, list) and key[-1] != len(known):
        raise fault(f"{format_key(key[:-1])} has {len(known)} items", "They count from 0.")
    if not isinstance(known, list if isinstance(key[-1], int) else dict):
        kind = "list" if isinstance(key[-1], int) else "table"
        raise fault(f"{format_key(key[:-1]) or 'the file'} is not a {kind}", "Set it as a whole.")
    return Edit("add", key, value), Edit("remove", key)


def _made(text: str, data: Any, edit: Edit) -> str:
    from rigtool.manifest import splice  # only a change needs tomlkit

    key = tuple(edit.key)
    if edit.op == "remove":
        return splice.remove_value(text, key)
    if edit.op == "add":
        return splice.insert_value(text, key, edit.value)
    return splice.replace_value(text, key, value_at(data, key), edit.value)


def _text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _shared_length(first: str, second: str) -> int:
    return len(os.path.commonprefix([first, second]))  # noqa: RUF071 (they are not paths)


def _patch_back(before: str, after: str) -> Patch:
    start = _shared_length(before, after)
    tail = _shared_length(before[start:][::-1], after[start:][::-1])
    return Patch(_text_hash(after), start, len(after) - tail, before[start : len(before) - tail])
