"""What each key of a manifest may hold, and the error for one that holds something else."""

import re
from typing import TYPE_CHECKING, Any

import msgspec

from rigtool.edit.options import Table
from rigtool.errors import InputError, Key, suggest
from rigtool.manifest.include import MergedKeys
from rigtool.manifest.lines import Places
from rigtool.manifest.schema import Manifest

if TYPE_CHECKING:
    from msgspec.inspect import Type

_REFERENCE = "See docs/manifest.md."
_AT_THE_TOP = "It belongs at the top of the file, above the first [table]."


def wrong_type_error(keys: MergedKeys, data: dict[str, Any], message: str) -> InputError:
    """msgspec gives the place only in its message."""
    cause, _, place = message.replace("`key` in ", "").partition(" - at `$.")
    key: Key = ()
    for name, index in re.findall(r"(\w+)|\[(\d+|\.\.\.)\]", place):
        key += (name or (int(index) if index.isdigit() else _faulty_entry(data, key, message)),)
    if unknown := re.search("unknown field `(.*)`", cause, re.DOTALL):
        name, cause = unknown[1], f"unknown key {unknown[1]!r}"
        is_top_level = name in Manifest.__struct_encode_fields__
        fix = _AT_THE_TOP if is_top_level else suggest(name, _keys_at(key))
        file, line = Places(keys.manifest, keys.texts).find((*key, name))
        return InputError(file, cause, fix, key, line)
    cause = cause.replace("Object missing required field", "it needs the key")
    return InputError(keys.manifest, cause, _REFERENCE, key)


def _faulty_entry(data: dict[str, Any], key: Key, message: str) -> str:
    """msgspec doesn't say which entry of a table it was, so each is tried alone."""
    table = str(key[0])
    for name, entry in data[table].items():
        try:
            msgspec.convert(data | {table: {name: entry}}, Manifest, strict=False)
        except msgspec.ValidationError as error:
            if str(error) == message:
                return str(name)
    return "*"


def _keys_at(key: Key) -> list[str]:
    """The keys that the table at this place may have."""
    from msgspec import inspect

    tables = (kind for kind in _types_at(key) if isinstance(kind, inspect.StructType))
    return sorted(field.encode_name for table in tables for field in table.fields)


def holds_list(key: Key) -> bool:
    """Whether the value at this place may be a list of any length."""
    from msgspec import inspect

    return any(isinstance(kind, inspect.ListType) for kind in _types_at(key))


def _types_at(key: Key) -> "list[Type]":
    from msgspec import inspect

    def options(kind: inspect.Type) -> tuple[inspect.Type, ...]:
        return kind.types if isinstance(kind, inspect.UnionType) else (kind,)

    def below(kind: inspect.Type, part: str | int) -> list[inspect.Type]:
        if isinstance(kind, inspect.StructType):
            return [field.type for field in kind.fields if field.encode_name == part]
        if isinstance(kind, inspect.DictType):
            return [kind.value_type]
        return [kind.item_type] if isinstance(kind, inspect.ListType) else []

    kinds = [inspect.type_info(Manifest)]
    for part in key:
        kinds = [each for kind in kinds for inner in below(kind, part) for each in options(inner)]
    return kinds


def keys_of(table: type[Table]) -> set[str]:
    return set(table.__struct_encode_fields__).union(*map(keys_of, table.__subclasses__()))
