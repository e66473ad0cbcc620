"""What a game's own files say about a character, as its `[[uses]]` tables read them."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from glob import escape, glob
from pathlib import Path
from re import _parser  # type: ignore[attr-defined]

from msgspec import Struct

from rigtool.errors import InputError, Key, RigtoolError
from rigtool.files import as_on_disk, read_text
from rigtool.manifest.code import STRING_LITERAL, string_value, without_comments
from rigtool.manifest.existing import NUMBER_KEYS, Uses, compile_pattern
from rigtool.manifest.load import Project
from rigtool.manifest.schema import listed

NAMES_GROUP = "names"
_STRING = re.compile(STRING_LITERAL)
_PATIENCE_S = 2.0
"""For one pattern in one file, and as much again for each million characters."""
_EXPONENT = re.compile(r"[eE][-+]?\d+")
_ASSIGNED = re.compile(r"\s*[:=]")


class _TooSlowError(RigtoolError):
    """Its one argument is the pattern."""


class Mention(Struct, frozen=True):
    """A name or a number in a file."""

    key: str
    """Of the pattern that found it."""
    text: str
    file: Path
    line: int

    @property
    def number(self) -> float:
        """NaN if it is none."""
        try:
            return float(self.text.replace("_", "").rstrip("fFdDmM"))
        except ValueError:
            return math.nan


class GameCode(Struct):
    mentions: list[Mention] = []
    faults: list[InputError] = []
    """Globs and patterns that found nothing, by their key; and files that can't be read."""
    too_slow: tuple[str, Path] | None = None
    """Of one table: the pattern that was given up, and the file."""

    def of(self, key: str) -> list[Mention]:
        return [each for each in self.mentions if each.key == key]

    def number(self, key: str) -> float | None:
        """The first that a pattern found."""
        return next((each.number for each in self.of(key)), None)


class CodeReader:
    """Lists each glob, reads each file and runs each pattern once, for any number of manifests."""

    def __init__(self) -> None:
        self._glob, self._text = cache(_glob), cache(_text_or_error)
        self._bare, self._clues = cache(without_comments), cache(_clues)
        self._read_table = cache(self._read_table_afresh)

    def read(self, project: Project) -> GameCode:
        code = GameCode()
        for index, uses in enumerate(project.manifest.uses):
            self._add(code, project, uses, ("uses", index))
        code.mentions = list(dict.fromkeys(code.mentions))
        return code

    def _add(self, code: GameCode, project: Project, uses: Uses, key: Key) -> None:
        def fault(place: Key, cause: str, fix: str) -> None:
            code.faults.append(InputError(project.path, cause, fix, (*key, *place)))

        globs = []
        for index, written in enumerate(listed(uses.files)):
            globs.append(_as_glob(project, written))
            if not self._glob(globs[-1]):
                cause = f"{written!r} matches no file"
                fault(("files", index), cause, "Paths are relative to the manifest.")
        if not any(map(self._glob, globs)):
            return
        for name, pattern in uses.patterns().items():
            found = self._read_table(tuple(globs), uses.start, uses.end, name, pattern)
            code.mentions += found.mentions
            code.faults += found.faults
            if found.too_slow:
                slow, file = found.too_slow
                culprit = next(
                    k for k, own in uses.patterns(name, "start", "end").items() if own == slow
                )
                fix = "It can match the same text in too many ways. Avoid a + or * within another."
                fault((culprit,), f"it takes too long in {file}", fix)
                if culprit != name:  # the table's other patterns would wait for it as well
                    return
            elif not found.mentions:
                what = "number" if name in NUMBER_KEYS else "name"
                where = ", ".join(listed(uses.files)) + (", after `start`" if uses.start else "")
                fix = "Make the pattern fit the code as it is now. Comments are not read."
                fault((name,), f"it finds no {what} in {where}", fix)

    def _read_table_afresh(
        self, globs: tuple[str, ...], start: str | None, end: str | None, key: str, pattern: str
    ) -> GameCode:
        found, matches = GameCode(), list[tuple[Path, re.Match[str]]]()
        clues = self._clues(pattern)
        for name in dict.fromkeys(name for each in globs for name in self._glob(each)):
            text = self._text(name)
            if isinstance(text, InputError):
                found.faults.append(text)
            elif any(clue in text for clue in clues):
                bare = self._bare(text, path := Path(name))
                try:
                    for span in sections(bare, start, end):
                        matches += [(path, match) for match in _matches(pattern, bare, *span)]
                except _TooSlowError as error:
                    return GameCode(too_slow=(str(error), path))

        if key not in NUMBER_KEYS:
            quoted = list(_mentions(key, matches, _quoted_names))
            found.mentions = quoted or list(_mentions(key, matches, _bare_names))
            return found
        for each in _mentions(key, matches, _number):
            if _is_usable(each):
                found.mentions.append(each)
            else:
                cause = f"the pattern for {key} finds {each.text!r}, which it can't be"
                fix = "Write a plain number here, or narrow the pattern."
                found.faults.append(InputError(each.file, cause, fix, line=each.line))
        return found


def sections(text: str, start: str | None, end: str | None) -> Iterator[tuple[int, int]]:
    """The spans from each match of `start` to the next match of `end`."""
    at = 0
    while at < len(text):
        opening = next(_matches(start or r"\A", text, at, len(text)), None)
        if opening is None:
            return
        closing = next(_matches(end, text, opening.end(), len(text)), None) if end else None
        stop = closing.start() if closing else len(text)
        yield opening.start(), stop
        at = max(stop, at + 1)


def _matches(pattern: str, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """`re` can't be stopped, and a pattern such as `(a|aa)+b` may take years."""
    import regex

    patience_s = _PATIENCE_S * (1 + (end - start) / 1e6)
    try:
        yield from regex.finditer(pattern, text, regex.MULTILINE, start, end, timeout=patience_s)
    except TimeoutError:
        raise _TooSlowError(pattern) from None


def _as_glob(project: Project, written: str) -> str:
    """Spelt alike for all the manifests that mean the same files."""
    written, folder = written.replace("\\", "/"), project.path.parent
    if folder.is_symlink():  # `..` leads from where it really is
        folder = folder.resolve()
    written = as_on_disk(written, folder).as_posix()
    exact = os.path.normpath(folder / written)
    if os.path.isfile(exact):  # noqa: PTH113 (a name with brackets in it is no glob)
        return escape(exact)
    return os.path.normpath(Path(escape(str(folder)), written))


def _glob(pattern: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob(pattern, recursive=True)))  # noqa: PTH207


def _text_or_error(name: str) -> str | InputError:
    """A glob may take in images and the like, which say nothing."""
    try:
        return read_text(Path(name))
    except InputError as error:
        return "" if _is_binary(name) else error


def _is_binary(name: str) -> bool:
    """UTF-16 has zero bytes too, but is text that the user wants read."""
    try:
        with Path(name).open("rb") as file:
            start = file.read(8000)
    except OSError:
        return False
    return b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff"))


def _clues(pattern: str) -> list[str]:
    """Texts of which any match holds one. Looking for them is many times faster than matching."""

    def of(items: _parser.SubPattern) -> list[str]:
        choices, run = [[""]], ""
        for kind, value in items:
            run = run + chr(value) if kind is _parser.LITERAL else ""
            choices.append([run])
            if kind is _parser.BRANCH:
                choices.append([clue for branch in value[1] for clue in of(branch)])
            elif kind is _parser.SUBPATTERN and not value[1] & re.IGNORECASE:
                choices.append(of(value[3]))
        return max(choices, key=lambda clues: min(map(len, clues)))

    ignores_case = compile_pattern(pattern).flags & re.IGNORECASE
    return [""] if ignores_case or "[[" in pattern else of(_parser.parse(pattern))


def _mentions(
    key: str,
    matches: list[tuple[Path, re.Match[str]]],
    reader: Callable[[re.Match[str]], Iterable[tuple[int, str]]],
) -> Iterator[Mention]:
    file, at, line = None, 0, 1
    for path, match in matches:
        for place, text in reader(match):
            if path is not file or place < at:
                file, at, line = path, 0, 1
            line, at = line + match.string.count("\n", at, place), place
            yield Mention(key, text, path, line)


def _number(match: re.Match[str]) -> Iterable[tuple[int, str]]:
    """The last group that matched: any before it only choose between spellings."""
    matched = [group for group in range(1, match.re.groups + 1) if match[group]]
    if not matched:
        return []
    group = max(matched, key=match.start)
    # Taken whole, so that `([\d.]+)` can't read 1e-2 as 1.
    exponent = _EXPONENT.match(match.string, match.end(group))
    return [(match.start(group), match[group].strip() + (exponent[0] if exponent else ""))]


def _quoted_names(match: re.Match[str]) -> Iterator[tuple[int, str]]:
    """Less the keys that the pattern itself spells out, as in `"clip": "\\w+"`."""
    text, own_words = match.string, re.findall(r"\w+", match.re.pattern)
    is_narrowed = match.groupdict().get(NAMES_GROUP) is not None
    for literal in _STRING.finditer(text, *match.span(NAMES_GROUP if is_narrowed else 0)):
        name = string_value(literal[0])
        is_key = name in own_words and _ASSIGNED.match(text, literal.end())
        if name and not is_key:
            yield literal.start(), name


def _bare_names(match: re.Match[str]) -> Iterator[tuple[int, str]]:
    """For data that has no quotes: what the groups hold."""
    groups = range(1, match.re.groups + 1)
    return ((match.start(group), match[group].strip()) for group in groups if match[group])


def _is_usable(mention: Mention) -> bool:
    least = -1e6 if mention.key == "model_y_offset" else 1e-9
    return least <= mention.number <= 1e6
