"""Reading and writing Godot's text files: .tscn, .tres and .import."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import read_bytes

_MOST_NESTING = 100
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SKIP = re.compile(r"(?:\s+|[;#][^\n]*)*")
_KEY = re.compile(rf'({_STRING}|[^\s="\[][^=\n"]*)[ \t]*=', re.DOTALL)
_TOKEN = re.compile(
    rf"[&^]?(?P<string>{_STRING})"
    r"|(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<word>-?[A-Za-z_][\w/]*)"
    r"|(?P<mark>[\[\]{}(),:=])",
    re.DOTALL,
)
_HEADER = re.compile(r"\[([^\s\]]+)")
_WORDS = {"true": True, "false": False, "null": None, "nil": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


class Call(Struct, frozen=True):
    """A value such as `Vector2(1, 2)` or `SubResource("a")`."""

    name: str
    args: tuple[Any, ...]


class StringName(str):
    """Written as `&"text"`."""

    __slots__ = ()


class Section(Struct):
    """A `[tag key=value]` heading, and the `key = value` lines below it."""

    tag: str
    attributes: dict[str, Any] = {}
    properties: dict[str, Any] = {}
    line: int = 0
    lines: dict[str, int] = {}
    """The line of each property, when read from a file."""


def parse(text: str, path: Path) -> list[Section]:
    return _Parser(text, path).sections()


def uid_of(path: Path, heading: str = "") -> str | None:
    """The first uid on a line that starts so, even in a file that is too damaged to parse."""
    try:
        text = read_bytes(path).decode(errors="replace")
    except InputError:
        return None
    if "uid://" not in text:
        return None
    uid = re.search(rf'^\W*{heading}[^\n]*?uid="(uid://\w+)"', text, re.MULTILINE)
    return uid[1] if uid else None


class _Parser:
    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        self.at = self.counted_to = 0
        self.counted_lines = 1

    def sections(self) -> list[Section]:
        sections: list[Section] = []
        while self.peek():
            if header := _HEADER.match(self.text, self.at):
                sections.append(Section(header[1], line=self.line()))
                self.at = header.end()
                while not self.accept("]"):
                    key = self.key()
                    sections[-1].attributes[key] = self.value(0)
            else:
                if not sections:  # project.godot starts with a key
                    sections.append(Section(""))
                line, key = self.line(), self.key()
                sections[-1].properties[key], sections[-1].lines[key] = self.value(0), line
        return sections

    def key(self) -> str:
        if not (match := _KEY.match(self.text, self.at)):
            raise self.fault("`key = value`")
        self.at = match.end()
        return _unquote(match[1]) if match[1].startswith('"') else match[1].strip()

    def value(self, depth: int) -> Any:
        if depth > _MOST_NESTING:
            raise self.fault(f"at most {_MOST_NESTING} levels of nesting")
        if self.peek() == '"' and (plain := self.plain_string()):
            return plain
        token = _TOKEN.match(self.text, self.at)
        if not token or token["mark"] not in (None, "[", "{"):
            raise self.fault("a value")
        self.at = token.end()
        if token["string"]:
            return _unquote(token["string"])
        if number := token["number"]:
            is_int64 = number.lstrip("+-").isdigit() and len(number) < 21
            return int(number) if is_int64 else float(number)
        if token["mark"] == "[":
            return self.values("]", depth)
        if token["mark"] == "{":
            items = self.values("}", depth)
            if len(items) % 2:
                raise self.fault("a value for each key")
            keys = [k if isinstance(k, str | int | float) else format_value(k) for k in items[::2]]
            return dict(zip(keys, items[1::2], strict=True))
        return self.word(token["word"], depth)

    def plain_string(self) -> str:
        """One with no escape, or "". On megabytes of base64, a pattern is many times slower."""
        end = self.text.find('"', self.at + 1)
        if end <= self.at + 1 or self.text.find("\\", self.at, end) >= 0:
            return ""
        found, self.at = self.text[self.at + 1 : end], end + 1
        return found

    def word(self, word: str, depth: int) -> Any:
        if word in _WORDS:
            return _WORDS[word]
        if word in ("inf", "-inf", "inf_neg", "nan"):
            return float("-inf" if word == "inf_neg" else word)
        if word in ("Array", "Dictionary") and self.accept("["):
            word += format_value(self.values("]", depth))
        if self.text.startswith("(", self.at):
            self.at += 1
            return Call(word, tuple(self.values(")", depth)))
        if depth == 0:
            raise self.fault(f"a value, not the bare word {word!r}")
        return _BareWord(word)

    def values(self, closer: str, depth: int) -> list[Any]:
        items = []
        while not self.accept(closer):
            items.append(self.value(depth + 1))
            if not (self.accept(",") or self.accept(":") or self.peek() == closer):
                raise self.fault(f"`,` or `{closer}`")
        return items

    def peek(self) -> str:
        skipped = _SKIP.match(self.text, self.at)
        self.at = skipped.end() if skipped else self.at
        return self.text[self.at : self.at + 1]

    def accept(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def line(self) -> int:
        self.counted_lines += self.text.count("\n", self.counted_to, self.at)
        self.counted_to = self.at
        return self.counted_lines

    def fault(self, expected: str) -> InputError:
        cause = f"Godot can't read this file: expected {expected}"
        fix = "Mend that line, or restore the file."
        return InputError(self.path, cause, fix, line=self.line())


class _BareWord(str):
    """A type's name, as in `Array[int]`."""

    __slots__ = ()


def _unquote(quoted: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        return chr(min(int(code[1:], 16), 0x10FFFF)) if code[1:] else _ESCAPES.get(code, code)

    return re.sub(r"\\(u[\da-fA-F]{4}|U[\da-fA-F]{6}|.)", unescape, quoted[1:-1], flags=re.DOTALL)


def quote(text: str) -> str:
    """A string literal for Godot's text files and for GDScript."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    if escaped.isprintable():  # which is much quicker to tell, of megabytes of base64
        return f'"{escaped}"'
    return '"' + re.sub("[\0-\x1f\x7f]", lambda match: f"\\u{ord(match[0]):04x}", escaped) + '"'


def format_value(value: Any) -> str:
    if isinstance(value, _BareWord):
        return str(value)
    if isinstance(value, str):
        return ("&" if isinstance(value, StringName) else "") + quote(value)
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, Call):
        return f"{value.name}({', '.join(map(format_value, value.args))})"
    if isinstance(value, dict):
        pairs = (f"{format_value(key)}: {format_value(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    return repr(value if isinstance(value, int) else float(value))


def format_sections(sections: list[Section], equals: str = " = ") -> str:
    blocks = []
    for section in sections:
        attributes = "".join(f" {k}={format_value(v)}" for k, v in section.attributes.items())
        lines = [f"[{section.tag}{attributes}]"] if section.tag else []
        for key, value in section.properties.items():
            name = key if re.fullmatch(r"[\w/]+", key, re.ASCII) else quote(key)
            lines.append(f"{name}{equals}{format_value(value)}")
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
