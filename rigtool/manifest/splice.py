"""Changing one value of a TOML text, and no byte of it that doesn't spell that value.

Every function takes a valid text, and a key whose parent it has. tomlkit spells the new values.
"""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

import tomlkit

from rigtool.errors import Key
from rigtool.manifest.layout import BARE_KEY, Layout, Span
from rigtool.manifest.traced import value_at

_WIDEST_LIST = 80


def set_top_key(text: str, name: str, value: Any, comment: str = "") -> str:
    """The comment goes after a key that is new."""
    if name in (data := tomllib.loads(text)):
        return replace_value(text, (name,), data[name], value)
    text = insert_value(text, (name,), value)
    span = Layout(text).span((name,))
    return _spliced(text, span.end, span.end, f"  # {comment}") if span and comment else text


def replace_value(text: str, key: Key, old: Any, new: Any) -> str:
    """Tables change key by key, so what stays the same keeps its spelling and comments."""
    if _is_same(old, new):
        return text
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in new.items():
            if name in old:
                text = replace_value(text, (*key, name), old[name], value)
            else:
                text = insert_value(text, (*key, name), value)
        for name in old.keys() - new.keys():
            text = remove_value(text, (*key, name))
        return text
    layout = Layout(text)
    if old and _is_tables(old) and _is_tables(new):
        return _replace_tables(layout, key, old, new)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (was, value) in enumerate(zip(old, new, strict=True)):
            text = replace_value(text, (*key, index), was, value)
        return text
    if (span := layout.span(key)) and span.kind != "heading":
        return _spliced(text, span.value_start, span.end, _spell_for(span.kind, new))
    if isinstance(key[-1], int):
        return _with_plain_item(layout, key, new, replaced=1)
    return insert_value(_without(layout, key), key, new)


def insert_value(text: str, key: Key, value: Any) -> str:
    """A new key goes last in its table. An item goes before the one that has its number."""
    layout, parent = Layout(text), key[:-1]
    above = (layout.span(key[:depth]) for depth in range(len(parent), 0, -1))
    host = next(filter(None, above), None)
    if host and host.kind != "heading":
        return _insert_inline(layout, host, key, value)
    if isinstance(key[-1], int) and not isinstance(value, dict):
        return _with_plain_item(layout, key, value, replaced=0)
    if isinstance(key[-1], int) or _gets_headings(key, value):
        return _insert_sections(layout, key, _sections(key, value))
    holder = host.key if host else ()
    lines = [span for span in layout.under(parent) if (span.kind, span.holder) == ("line", holder)]
    if not lines and holder != parent:  # only the headings of its subtables imply the parent
        return _insert_sections(layout, key, [_section(parent, {str(key[-1]): value})])
    pair = f"{spell_key(key[len(holder) :])} = {_spell_for('line', value)}\n"
    if not (last := lines[-1] if lines else host):
        return _spliced(text, 0, 0, pair)
    return _insert_lines(text, _line_end(text, last.end), _indent(text, last.start) + pair)


def remove_value(text: str, key: Key) -> str:
    """The comments on its own lines go with it. A move with no keys left is still a move."""
    text, parent = _without(Layout(text), key), key[:-1]
    if len(parent) > 1 and isinstance(key[-1], str) and not Layout(text).under(parent):
        return insert_value(text, parent, {})
    return text


def _with_plain_item(layout: Layout, key: Key, value: Any, replaced: int) -> str:
    """Headings can spell only tables, so the whole array is written again, inline."""
    parent, index = key[:-1], int(key[-1])
    items = value_at(tomllib.loads(layout.text), parent)
    items[index : index + replaced] = [value]
    return insert_value(_without(layout, parent), parent, items)


def _without(layout: Layout, key: Key) -> str:
    text = layout.text
    for span in reversed(_outermost(layout.under(key))):
        text = _without_inline(text, span) if span.kind == "inline" else _without_lines(text, span)
    return text


def _outermost(spans: list[Span]) -> list[Span]:
    found: list[Span] = []
    for span in spans:
        if not found or span.start >= found[-1].end:
            found.append(span)
    return found


def _without_lines(text: str, span: Span) -> str:
    before, after = text[: _line_start(text, span.start)], text[_line_end(text, span.end) :]
    if span.kind == "heading" and after[:1] in "\r\n":  # a table takes one blank line with it
        before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
    return before + after


def _without_inline(text: str, span: Span) -> str:
    before, after = text[: span.start], text[span.end :]
    comma = re.match(r"(?:\s|#[^\n]*\n)*,[ \t]*", after)
    if comma:
        after = after[comma.end() :]
    if _starts_line(text, span.start):
        if rest := re.match(r"[ \t]*(?:#[^\n]*)?\r?\n", after):
            return text[: _line_start(text, span.start)] + after[rest.end() :]
    elif not comma:
        before = re.sub(r",[ \t]*\Z", "", before)
    if before.rstrip(" ").endswith("{") and after.lstrip(" ").startswith("}"):
        return before.rstrip(" ") + after.lstrip(" ")
    return before + after


def _insert_inline(layout: Layout, host: Span, key: Key, value: Any) -> str:
    text, item = layout.text, spell_value(value)
    if isinstance(key[-1], str):
        item = f"{spell_key(key[len(host.key) :])} = {item}"
    others = [span for span in layout.under(host.key) if span.holder == host.key]
    if not others:
        padded = f" {item} " if isinstance(key[-1], str) else item
        return _spliced(text, host.value_start + 1, host.value_start + 1, padded)
    if following := layout.span(key):
        gap = f"\n{_indent(text, following.start)}" if _starts_line(text, following.start) else " "
        return _spliced(text, following.start, following.start, f"{item},{gap}")
    last = others[-1]
    line_end = _line_end(text, last.end)
    if not _starts_line(text, last.start) or line_end >= host.end:
        return _spliced(text, last.end, last.end, f", {item}")
    has_comma = re.match(r"(?:\s|#[^\n]*\n)*,", text[last.end :])
    if has_comma and last.end + has_comma.end() > line_end:  # commas start the lines
        return _spliced(text, last.end, last.end, f", {item}")
    text = _insert_lines(
        text, line_end, f"{_indent(text, last.start)}{item}{',' * bool(has_comma)}\n"
    )
    return text if has_comma else _spliced(text, last.end, last.end, ",")


def _insert_sections(layout: Layout, key: Key, sections: list[str]) -> str:
    text, new = layout.text, "\n".join(sections)
    if following := layout.span(key):
        start = _line_start(text, following.start)
        for comment in reversed(layout.comments):  # those right above a heading are its own
            if _line_end(text, comment.end()) == start and _starts_line(text, comment.start()):
                start = _line_start(text, comment.start())
        return _insert_lines(text, start, new + "\n")
    kin = layout.under(key[:-1]) if len(key) > 1 else []
    ends = [span.end for span in layout.spans if span.kind == "heading" and span in kin]
    end = _line_end(text, ends[-1]) if ends else len(text)
    has_gap = not end or re.search(r"\n\r?\n\Z", text[:end])
    return _insert_lines(text, end, new if has_gap else "\n" + new)


def _replace_tables(layout: Layout, key: Key, old: list[Any], new: list[Any]) -> str:
    """No comment is lost: each goes above the new table that is most like its old one."""
    text, span = layout.text, layout.span(key)
    if span:
        comments = [c[0] for c in layout.comments if span.start < c.start() < span.end]
        text = _spliced(text, span.value_start, span.end, _spell_for(span.kind, new))
        line = next(each for each in layout.spans if each.kind == "line" and each.end >= span.end)
        return _insert_lines(text, _line_start(text, line.start), _as_lines(comments))

    above: list[list[str]] = [[] for _ in new]
    orphans: list[str] = []
    stretches: list[tuple[int, int]] = []
    headings = [span for span in layout.spans if span.kind == "heading"]
    for before, heading in zip([None, *headings], headings, strict=False):
        if heading.key[: len(key)] != key:
            continue
        follows_one = before is not None and before.key[: len(key)] == key
        start = stretches[-1][1] if follows_one else _line_start(text, heading.start)
        stretches.append((start, end := _line_end(text, heading.end)))
        likeness = [_likeness(value_at(old, heading.key[len(key) :][:1]), each) for each in new]
        heir = above[likeness.index(max(likeness))] if any(likeness) else orphans
        heir.extend(each[0] for each in layout.comments if start <= each.start() < end)
    above[0][:0] = orphans
    for start, end in reversed(stretches):
        text = text[:start] + text[end:]
    sections = (_as_lines(c) + _section((*key, 0), t) for c, t in zip(above, new, strict=True))
    return _insert_lines(text, stretches[0][0], "\n".join(sections), like=layout.text)


def _likeness(old: dict[str, Any], new: dict[str, Any]) -> int:
    """By the names that they share, and more so under one key."""
    names = {key: value for key, value in old.items() if isinstance(value, str)}
    shared = sum(value in names.values() for value in new.values())
    return shared + sum(new.get(key) == value for key, value in names.items())


def _is_same(old: Any, new: Any) -> bool:
    """Python takes 1 for true, and TOML doesn't."""
    if old != new:
        return False
    if isinstance(old, dict):
        return all(_is_same(old[name], new[name]) for name in old)
    if isinstance(old, list):
        return all(map(_is_same, old, new))
    return isinstance(old, bool) == isinstance(new, bool)


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _gets_headings(key: Key, value: Any) -> bool:
    """As manifests are written: `[moves.jab]` and `[[hurtboxes]]`, with all below them inline."""
    if isinstance(value, dict):
        return len(key) <= 2
    return len(key) == 1 and _is_tables(value)


def _sections(key: Key, value: Any) -> list[str]:
    if isinstance(value, list):
        return [_section((*key, 0), table) for table in value]
    if len(key) == 1 and _is_tables(list(value.values())):
        return [_section((*key, name), table) for name, table in value.items()]
    return [_section(key, value)]


def _section(key: Key, table: dict[str, Any]) -> str:
    heading = f"[[{spell_key(key)}]]" if isinstance(key[-1], int) else f"[{spell_key(key)}]"
    pairs = (f"{spell_key((name,))} = {_spell_for('line', v)}" for name, v in table.items())
    return _as_lines([heading, *pairs])


def _spell_for(kind: str, value: Any) -> str:
    """On a line of its own, a long list of tables gets a line for each."""
    written = spell_value(value)
    if kind == "line" and _is_tables(value) and len(value) > 1 and len(written) > _WIDEST_LIST:
        return "[\n" + _as_lines(f"  {spell_value(table)}," for table in value) + "]"
    return written


def spell_value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{spell_key((name,))} = {spell_value(v)}" for name, v in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(spell_value, value))}]"
    return str(tomlkit.item(value).as_string())


def spell_key(key: Key) -> str:
    """A heading has no numbers: it means the last table of each array above it."""
    names = (part for part in key if isinstance(part, str))
    return ".".join(name if re.fullmatch(BARE_KEY, name) else spell_value(name) for name in names)


def _as_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _spliced(text: str, start: int, end: int, new: str, like: str = "") -> str:
    """`new` gets the line ends of the text, or of one `like` it."""
    newline = "\r\n" if "\r\n" in (like or text) else "\n"
    return text[:start] + new.replace("\n", newline) + text[end:]


def _insert_lines(text: str, at: int, lines: str, like: str = "") -> str:
    is_mid_line = at > 0 and text[at - 1] != "\n"
    return _spliced(text, at, at, "\n" * is_mid_line + lines, like)


def _line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _line_end(text: str, at: int) -> int:
    """Past the line's end."""
    return text.find("\n", at) + 1 or len(text)


def _indent(text: str, at: int) -> str:
    return text[_line_start(text, at) : at]


def _starts_line(text: str, at: int) -> bool:
    return not _indent(text, at).strip()
