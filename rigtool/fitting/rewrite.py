"""Replacing the hurtboxes in a manifest's text, and leaving every other byte of it alone.

tomlkit spells the new entries. It can't hold the whole file: it moves `[[hurtboxes]]` that lie
apart together, and counts a comment above the next table as part of the last hurtbox.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import msgspec
import tomlkit
from msgspec import Struct

from rigtool.manifest.schema import Hurtbox

_KEY = "hurtboxes"
_HEIGHT_KEY = "shapes_for_height"
_KEY_ORDER = ("name", "prop", "bone", "offset", "to", "to_offset", "radius")
_LIKENESSES = (("name", "name"), ("prop", "prop"), ("bone", "name"), ("bone", "bone"))
_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}|'
    r"'''.*?'{3,5}|"
    r'"(?:\\.|[^"\\])*"|'
    r"'[^']*'|#[^\r\n]*|[\[\]{}\n]|\Z",
    re.DOTALL,
)


class _Statement(Struct):
    """A table's header, a key and its value, or a line with neither."""

    text: str
    """With its line end."""
    comments: list[str]

    @property
    def is_header(self) -> bool:
        return self.text.lstrip().startswith("[")

    @property
    def data(self) -> dict[str, Any]:
        return tomllib.loads(self.text)


class _OldBox(Struct):
    keys: dict[str, Any]
    comments: list[str]


def with_shapes_for_height(text: str, height_m: float) -> str:
    return with_key(
        text, _HEIGHT_KEY, height_m, "at another height, radii and offsets scale to match"
    )


def with_key(text: str, key: str, value: object, comment: str) -> str:
    """`text` is valid TOML. The key changes where it stands, or follows the top-level keys."""
    newline = "\r\n" if "\r\n" in text else "\n"
    statements = list(_statements(text))
    keys = [each for each in takewhile(lambda each: not each.is_header, statements) if each.data]
    if old := next((each for each in keys if key in each.data), None):
        if old.data[key] != value:
            line = tomlkit.parse(old.text)
            line[key] = value
            old.text = line.as_string()
    else:
        ending = "" if keys[-1].text.endswith("\n") else newline
        keys[-1].text += f"{ending}{key} = {tomlkit.item(value).as_string()}  # {comment}{newline}"
    return "".join(each.text for each in statements)


def replace_hurtboxes(text: str, boxes: Sequence[Hurtbox]) -> str:
    """`text` is valid TOML. The new hurtboxes go where the first old one was, or at the end."""
    newline = "\r\n" if "\r\n" in text else "\n"
    entries = [_entry(box) for box in boxes]
    statements = list(_statements(text))
    for statement in statements:
        if statement.is_header:
            break
        if _KEY in statement.data:
            statement.text = _inline(entries, statement.comments).replace("\n", newline)
            return "".join(each.text for each in statements)

    kept, place, old = _cut_tables(statements)
    before, after = "".join(kept[:place]), "".join(kept[place:])
    if not old:
        before += newline * (0 if before.endswith(newline * 2) else 2 - before.endswith("\n"))
    return before + _tables(entries, old).replace("\n", newline) + after


def _statements(text: str) -> Iterator[_Statement]:
    start, depth, comments = 0, 0, []
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0].startswith("#"):
            comments.append(token[0])
        elif token[0] in ("\n", "") and depth == 0 and token.end() > start:
            yield _Statement(text[start : token.end()], comments)
            start, comments = token.end(), []


def _cut_tables(statements: list[_Statement]) -> tuple[list[str], int, list[_OldBox]]:
    """The text without its `[[hurtboxes]]`, where the first of them was, and what they held."""
    kept: list[str] = []
    old: list[_OldBox] = []
    loose: list[_Statement] = []  # blank and comment lines, which go with what follows them
    place, is_inside = None, False
    for statement in statements:
        if not (data := statement.data):
            loose.append(statement)
            continue
        was_inside, is_inside = is_inside, _KEY in data if statement.is_header else is_inside
        if not (was_inside and is_inside):
            kept += [line.text for line in loose]
            loose = []
        if not is_inside:
            kept.append(statement.text)
            continue
        place = len(kept) if place is None else place
        if statement.is_header and isinstance(data[_KEY], list):  # not `[hurtboxes.data]`
            old.append(_OldBox({}, []))
        old[-1].keys |= data
        old[-1].comments += [comment for line in (*loose, statement) for comment in line.comments]
        loose = []
    kept += [line.text for line in loose]
    return kept, len(kept) if place is None else place, old


def _tables(entries: list[dict[str, Any]], old: list[_OldBox]) -> str:
    """An old box's comments go above the new one of its name or bone, or else above them all."""
    above: list[list[str]] = [[] for _ in entries]
    orphans: list[str] = []
    for box in old:
        heirs = (
            index
            for old_key, new_key in _LIKENESSES
            for index, entry in enumerate(entries)
            if old_key in box.keys and box.keys[old_key] == entry.get(new_key)
        )
        heir = next(heirs, None)
        (orphans if heir is None else above[heir]).extend(box.comments)
    above[0][:0] = orphans
    return "\n".join(
        "".join(f"{comment}\n" for comment in comments) + tomlkit.dumps({_KEY: [entry]})
        for comments, entry in zip(above, entries, strict=True)
    )


def _inline(entries: list[dict[str, Any]], comments: list[str]) -> str:
    array = tomlkit.array().multiline(True)
    for entry in entries:
        table = tomlkit.inline_table()
        table.update(entry)
        array.append(table)
    return "".join(f"{comment}\n" for comment in comments) + tomlkit.dumps({_KEY: array})


def _entry(box: Hurtbox) -> dict[str, Any]:
    keys: dict[str, Any] = msgspec.to_builtins(box)
    if box.data:  # a header of its own would break an inline array
        keys["data"] = tomlkit.inline_table()
        keys["data"].update(box.data)
    return {key: keys[key] for key in _KEY_ORDER if key in keys} | keys
