"""TOML data in which every value knows where it is written."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.errors import InputError, Key

_DEEPEST = 64


class Origin(Struct, frozen=True):
    """Where a value is written."""

    file: Path
    key: Key


class Traced(Struct):
    """A table of these, a list of these, or a plain value."""

    data: Any
    origins: list[Origin]
    """Several for a table that several files write to; the first of them made it."""

    def plain(self) -> Any:
        if isinstance(self.data, dict):
            return {name: value.plain() for name, value in self.data.items()}
        return [item.plain() for item in self.data] if isinstance(self.data, list) else self.data


def traced(data: Any, file: Path, key: Key) -> Traced:
    if len(key) > _DEEPEST:
        raise InputError(file, f"it is nested more than {_DEEPEST} deep", "Flatten it.", key[:4])
    if isinstance(data, dict):
        data = {name: traced(item, file, (*key, name)) for name, item in data.items()}
    elif isinstance(data, list):
        data = [traced(item, file, (*key, index)) for index, item in enumerate(data)]
    return Traced(data, [Origin(file, key)])


def parts_of(value: Traced) -> dict[str | int, Traced]:
    if isinstance(value.data, list):
        return dict(enumerate(value.data))
    return value.data if isinstance(value.data, dict) else {}


def items_of(value: Traced) -> list[Traced]:
    """Of a key that takes one value or a list."""
    return value.data if isinstance(value.data, list) else [value]


def leaves_of(key: Key, value: Traced) -> Iterator[tuple[Key, Any, Origin]]:
    parts = parts_of(value)
    holds_tables = any(isinstance(each.data, dict) for each in (value, *parts.values()))
    if parts and (holds_tables or key == ("clip_files",)):
        for part, inner in parts.items():
            yield from leaves_of((*key, part), inner)
    elif key:
        yield key, value.plain(), value.origins[0]


def value_at(data: Any, key: Key) -> Any:
    for part in key:
        data = data[part]
    return data


def has_part(data: object, part: str | int) -> bool:
    if isinstance(data, list):
        return isinstance(part, int) and 0 <= part < len(data)
    return isinstance(data, dict) and part in data
