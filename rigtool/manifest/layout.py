"""Where each table, key and array item lies in a TOML text.

Neither library can say: tomllib keeps no positions, and tomlkit gathers tables that lie apart.
Errors take their lines from here, and edits the stretch of text that they may touch.
"""

import re
import tomllib
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from rigtool.errors import Key

BARE_KEY = "[A-Za-z0-9_-]+"
STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"''' + r"""|'''.*?'{3,5}|'[^']*'"""
_DATE_AND_TIME = r"\d{4}-\d\d-\d\d \d\d:[^\s\]},#]+"
_TOKEN = re.compile(
    rf"""{STRING}|{_DATE_AND_TIME}|#[^\r\n]*|[\n\[\]{{}},=]|[^\s\[\]{{}},=#"']+""", re.DOTALL
)

Token = re.Match[str]


class Span(Struct):
    """One thing that the text says. Positions count characters."""

    key: Key
    kind: Literal["heading", "line", "inline"]
    """A `[table]`, a `key = value` under one, or anything between brackets or braces."""
    holder: Key
    """The table or array that it is written in. With a dotted key, that is not its parent."""
    start: int
    value_start: int
    end: int
    """Of the value; for a heading, of the last value under it."""


class Layout:
    """Of a valid TOML text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: list[Span] = []
        """In the order of the text, so a table comes before what it holds."""
        self.comments: list[Token] = []
        self._tokens = self._without_comments()
        self._table_counts: Counter[Key] = Counter()
        heading = Span((), "heading", (), 0, 0, 0)
        for token in self._tokens:
            if token[0] == "[":
                heading = self._heading(token)
            elif token[0] != "\n":
                heading.end = self._pair(heading.key, "line", token)

    def span(self, key: Key) -> Span | None:
        """None for a table that only its keys or subtables imply."""
        return next((span for span in self.under(key) if span.key == key), None)

    def under(self, key: Key) -> list[Span]:
        """That of the key itself, and all inside it."""
        return self._under.get(key, [])

    def line(self, key: Key, value: str | None = None) -> int | None:
        """The line under `key` that holds the string `value`; else the nearest that sets `key`."""
        for depth in range(len(key), 0, -1):
            if spans := self._under.get(key[:depth]):
                holding = (span for span in spans if value and self._string(span) == value)
                return bisect(self._line_starts, next(holding, spans[0]).start)
        return None

    @cached_property
    def _under(self) -> dict[Key, list[Span]]:
        found: dict[Key, list[Span]] = {}
        for span in self.spans:
            for depth in range(len(span.key) + 1):
                found.setdefault(span.key[:depth], []).append(span)
        return found

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def _string(self, span: Span) -> str | None:
        """Its value, if that is a string."""
        written = self.text[span.value_start : span.end]
        is_string = span.kind != "heading" and written[0] in "\"'"
        return str(tomllib.loads(f"text = {written}")["text"]) if is_string else None

    def _without_comments(self) -> Iterator[Token]:
        for token in _TOKEN.finditer(self.text):
            if token[0].startswith("#"):
                self.comments.append(token)
            else:
                yield token

    def _heading(self, opener: Token) -> Span:
        closer = self._skip_to("]")
        written = self.text[opener.end() : closer.start()]
        *parents, last = dotted_key(written.removeprefix("["))
        table: Key = ()
        for part in parents:
            table += (part,)
            if count := self._table_counts[table]:
                table += (count - 1,)
        table += (last,)
        if written.startswith("["):
            closer = self._skip_to("]")
            self._table_counts[table] += 1
            table += (self._table_counts[table] - 1,)
        self.spans.append(Span(table, "heading", (), opener.start(), closer.end(), closer.end()))
        return self.spans[-1]

    def _pair(self, holder: Key, kind: Literal["line", "inline"], first: Token) -> int:
        key = holder + dotted_key(self.text[first.start() : self._skip_to("=").start()])
        value = next(self._tokens)
        return self._value(Span(key, kind, holder, first.start(), *value.span()), value[0])

    def _value(self, span: Span, first: str) -> int:
        """Reads the rest of the value, and returns its end."""
        self.spans.append(span)
        if first in ("[", "{"):
            items = (token for token in self._tokens if token[0] not in ",\n")
            for index, token in enumerate(items):
                if token[0] in ("]", "}"):
                    span.end = token.end()
                    break
                if first == "{":
                    self._pair(span.key, "inline", token)
                else:
                    key = (*span.key, index)
                    self._value(
                        Span(key, "inline", span.key, token.start(), *token.span()), token[0]
                    )
        return span.end

    def _skip_to(self, wanted: str) -> Token:
        return next(token for token in self._tokens if token[0] == wanted)


def dotted_key(written: str) -> Key:
    """The parts of `moves."jab 2"`. Raises ValueError if it is no key."""
    if re.fullmatch(rf"{BARE_KEY}(?:\.{BARE_KEY})* *", written):
        return tuple(written.strip().split("."))
    level, key = tomllib.loads(f"{written} = 0"), []
    while isinstance(level, dict):
        [(part, level)] = level.items()
        key.append(part)
    return tuple(key)
