"""Which line of a manifest says what. tomllib keeps no positions, so this reads the text."""

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from rigtool.checks.findings import Finding, found
from rigtool.files import read_text

Keys = tuple[str, ...]


class ManifestLines:
    """Makes findings that point into a manifest, which is read only if there is one."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def found(
        self,
        rule: str,
        keys: Keys,
        message: str,
        fix: str,
        *,
        value: str | None = None,
        clip: str | None = None,
        figure: tuple[float, str] | None = None,
    ) -> Finding:
        line = self.line(keys, value)
        return found(rule, self.path, message, fix, line=line, clip=clip, figure=figure)

    def line(self, keys: Keys, value: str | None = None) -> int | None:
        """The line under `keys` that holds the string `value`; else the nearest that sets them."""
        for depth in range(len(keys), 0, -1):
            if lines := self._lines_by_keys.get(keys[:depth]):
                quoted = (f'"{value}"', f"'{value}'") if value else ()
                holding = (n for n, text in lines if any(each in text for each in quoted))
                return next(holding, lines[0][0])
        return None

    @cached_property
    def _lines_by_keys(self) -> dict[Keys, list[tuple[int, str]]]:
        lines: dict[Keys, list[tuple[int, str]]] = {}
        table: Keys = ()
        keys: Keys = ()
        for number, text in enumerate(read_text(self.path).split("\n"), 1):
            if text.lstrip().startswith("#"):
                continue
            if text.lstrip().startswith("["):
                keys = table = _keys_in(text) or table
            elif (key := re.match(r"[^={]+=", text)) and (own := _keys_in(f"{key[0]}0")):
                keys = table + own
            for depth in range(1, len(keys) + 1):
                lines.setdefault(keys[:depth], []).append((number, text))
        return lines


def _keys_in(statement: str) -> Keys:
    try:
        level: Any = tomllib.loads(statement)
    except ValueError:  # a line inside an array or a long string
        return ()
    keys: Keys = ()
    while isinstance(level, dict) and level:
        key, level = next(iter(level.items()))
        keys += (key,)
    return keys
