"""Which line of a manifest says what. tomllib keeps no positions, so this reads the text."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rigtool.errors import InputError, Key
from rigtool.files import read_text

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'''
    r"""|'''.*?'{3,5}|'[^']*'"""
    r"""|#[^\n]*|[\n\[\]{},=]|[^\s\[\]{},=#"']+""",
    re.DOTALL,
)


class KeyLines:
    """The line of every table, key and array item in a valid TOML text."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Key, int] = {}
        self._strings: list[tuple[Key, str, int]] = []
        self._tokens = _tokens(text)
        self._table_counts: Counter[Key] = Counter()
        table: Key = ()
        for token, line in self._tokens:
            if token == "[":
                table = self._heading(line)
            elif token != "\n":
                self._pair(table, token, line)

    def line(self, key: Key, value: str | None = None) -> int | None:
        """The line under `key` that holds the string `value`; else the nearest that sets `key`."""
        for depth in range(len(key), 0, -1):
            if (known := key[:depth]) in self._lines:
                holding = (
                    n for k, text, n in self._strings if text == value and k[:depth] == known
                )
                return next(holding, self._lines[known])
        return None

    def _heading(self, line: int) -> Key:
        written = self._until("]")
        *parents, last = _dotted(written.removeprefix("["))
        table: Key = ()
        for part in parents:
            table += (part,)
            if count := self._table_counts[table]:
                table += (count - 1,)
        table += (last,)
        if written.startswith("["):
            self._until("]")
            self._table_counts[table] += 1
            table += (self._table_counts[table] - 1,)
        self._note(table, line)
        return table

    def _pair(self, table: Key, first_token: str, line: int) -> None:
        key = table + _dotted(first_token + self._until("="))
        self._value(key, next(self._tokens)[0], line)

    def _value(self, key: Key, token: str, line: int) -> None:
        self._note(key, line)
        if token == "[":
            for index, item in enumerate(self._items("]")):
                self._value((*key, index), *item)
        elif token == "{":
            for item in self._items("}"):
                self._pair(key, *item)
        elif token[0] in "\"'":
            self._strings.append((key, tomllib.loads(f"text = {token}")["text"], line))

    def _items(self, closer: str) -> Iterator[tuple[str, int]]:
        """The first token of each item. The caller reads the rest of it."""
        for token, line in self._tokens:
            if token == closer:
                return
            if token not in ",\n":
                yield token, line

    def _until(self, closer: str) -> str:
        return "".join(token for token, _ in self._items(closer))

    def _note(self, key: Key, line: int) -> None:
        for depth in range(1, len(key) + 1):
            self._lines.setdefault(key[:depth], line)


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    # A date and its time may have a space between them, but are one value.
    for token in _TOKEN.findall(re.sub(r"(?<=\d{4}-\d\d-\d\d) (?=\d\d:)", "T", text)):
        if not token.startswith("#"):
            yield token, line
        line += token.count("\n")


def _dotted(written: str) -> Key:
    level, key = tomllib.loads(f"{written} = 0"), []
    while isinstance(level, dict):
        [(part, level)] = level.items()
        key.append(part)
    return tuple(key)


@contextmanager
def errors_located(manifest: Path, text: str | None = None) -> Iterator[None]:
    """Point an error about a key at its line of this manifest. `text` spares reading it."""
    try:
        yield
    except InputError as error:
        line = None
        if error.key and error.line is None:
            # The file may be unwritten yet, or have changed since it was loaded.
            with suppress(InputError, ValueError, StopIteration, RecursionError):
                line = KeyLines(text or read_text(manifest)).line(error.key)
        if line is None:
            raise
        file = Path(error.file)
        cause = error.cause if file == manifest else f"{file.name}: {error.cause}"
        raise InputError(manifest, cause, error.fix, error.key, line) from None
