"""Proposing `[[uses]]` patterns, from the places in a game's code where known names stand."""

import re
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from rigtool.manifest.code import STRING_LITERAL, string_value
from rigtool.manifest.uses import NAMES_GROUP

_LITERAL = rf"[&^]?(?:{STRING_LITERAL})"
_KEY = r"""(?P<quote>["']?)(?P<key>[^\W\d]\w*)(?P=quote)"""
_ASSIGNS = rf"{_KEY}[ \t]*(?::[ \t]*[\w\[\], ]+?[ \t]*=|:=|=>|[:=])\s*"
_OPENS = r"(?:new\b[\w <>\[\]()]*\s*\{|(?:\w+\()?\[|\{)"
_ONE = re.compile(rf"(?<!\w)(?P<head>{_ASSIGNS}[&^]?)(?P<names>{STRING_LITERAL})(?![ \t]*[+%])")
_LIST = re.compile(
    rf"(?<!\w)(?P<head>{_ASSIGNS}{_OPENS})(?P<names>(?:\s*{_LITERAL}\s*,?)+)\s*[\]}}]"
)
_TABLE = re.compile(rf"(?<!\w){_ASSIGNS}\{{[^{{}}]*\}}")
_CALL = re.compile(rf"(?<!\w)(?P<key>\w+)\((?P<arguments>(?:{STRING_LITERAL}|[^()\"'])*)")
_ARGUMENT = re.compile(rf"(?:{STRING_LITERAL}|[^,\"'])+")
_PLAIN_NUMBER = r"(?P<number>-?\d*\.?\d+(?:[eE]-?\d+)?)[fFdD]?[ \t]*(?:[,;})\]]|$)"
_NUMBER = re.compile(rf"(?<!\w)(?P<head>{_ASSIGNS}){_PLAIN_NUMBER}", re.MULTILINE)
_STRING = re.compile(STRING_LITERAL)

_SPEAKS_OF = {
    "clips": re.compile("(?i)anim|clip|travel|^play"),
    "bones": re.compile("(?i)bone"),
}
_ENDS_AS_A_CLIP = re.compile("(?i)(?:anim|animation|clip)_?(?:name)?s?$")
_NEVER_NAMES = re.compile("(?i)sound|audio|sfx|music|^(?:has|add|find|remove)")
"""Sounds are clips too, and code that asks whether a clip exists doesn't need it."""
_OTHER_THINGS = re.compile("(?i)action|input|signal|print|log$|group|connect|node|path|effect")
_NUMBER_KEYS = {
    "hurtbox_bone_scale": re.compile("(?i)(?:hurtbox|baked?|bone)_?scale$"),
    "visual_scale": re.compile("(?i)(?:visual|model)_?scale$"),
    "model_y_offset": re.compile("(?i)model_?(?:y_?offset|offset_?y)$"),
    "capsule_height": re.compile("(?i)capsule_?height$"),
}


class TextSlot(Struct, frozen=True):
    """A place where code gives text: a field, a list, or an argument of a call."""

    key: str
    """The name of the field or function; then the argument's number, unless it is the first."""
    pattern: str
    """Finds it, and its like."""
    names: list[str]
    at: int
    table: str = ""
    """The name of the dictionary that it is in."""


class NumberSlot(Struct, frozen=True):
    key: str
    """Of `[[uses]]`."""
    pattern: str
    number: float
    at: int


def find_slots(code: str) -> Iterator[TextSlot]:
    tables = list(_TABLE.finditer(code))
    for match in _ONE.finditer(code):
        table = next((t["key"] for t in tables if t.start() < match.start() < t.end()), "")
        pattern = _loosely(match["head"]) + _any_string(match["names"])
        yield TextSlot(match["key"], pattern, _names(match["names"]), match.start(), table)
    for match in _LIST.finditer(code):
        pattern = _loosely(match["head"]).removesuffix(r"\s*") + r"[^\]}]*"
        yield TextSlot(match["key"], pattern, _names(match["names"]), match.start())
    for match in _CALL.finditer(code):
        for index, argument in enumerate(_ARGUMENT.findall(match["arguments"])):
            if _STRING.fullmatch(literal := argument.strip().lstrip("&")):
                wanted = _any_string(literal)
                if index:
                    wanted = rf"(?:[^,()]*,){{{index}}}\s*&?(?P<{NAMES_GROUP}>{wanted})"
                pattern = rf"\b{match['key']}\(" + (wanted if index else rf"\s*&?{wanted}")
                key = f"{match['key']} {index}" if index else match["key"]
                yield TextSlot(key, pattern + r"(?=\s*[,)])", _names(literal), match.start())


def find_numbers(code: str) -> Iterator[NumberSlot]:
    for match in _NUMBER.finditer(code):
        if key := next((k for k, fits in _NUMBER_KEYS.items() if fits.search(match["key"])), None):
            pattern = _loosely(match["head"]) + r"(-?[\d.]+)"
            yield NumberSlot(key, pattern, float(match["number"]), match.start())


def telling_patterns(slots: Iterable[TextSlot], kind: str, known: Collection[str]) -> set[str]:
    """Those whose places, over the whole project, hold names of that kind: `clips` or `bones`."""
    by_pattern: dict[str, list[TextSlot]] = {}
    for slot in slots:
        by_pattern.setdefault(slot.pattern, []).append(slot)
    return {pattern for pattern, own in by_pattern.items() if _is_telling(own, kind, known)}


def _is_telling(slots: list[TextSlot], kind: str, known: Collection[str]) -> bool:
    labels = {slots[0].key, *(slot.table for slot in slots)}
    names = {name for slot in slots for name in slot.names}
    if any(map(_NEVER_NAMES.search, labels)) or any("://" in name for name in names):
        return False
    if kind == "clips" and any(map(_ENDS_AS_A_CLIP.search, labels)):
        return True  # even if each of its names is missing, which is what is to be found
    if any(map(_OTHER_THINGS.search, labels)):
        return False
    count = sum(name in known for name in names)
    least = 1 if any(map(_SPEAKS_OF[kind].search, labels)) else 2
    return count >= least and count >= len(names) / 2


def _names(text: str) -> list[str]:
    return list(filter(None, map(string_value, _STRING.findall(text))))


def _any_string(literal: str) -> str:
    quote = literal[0]
    return f"{quote}[^{quote}]*{quote}"


def _loosely(head: str) -> str:
    """A pattern for this text, however it is spaced."""
    tokens = re.findall(r"""["']\w+["']|\w+|:=|=>|\[\]|\S""", head)
    return r"\b" * head[0].isidentifier() + "".join(rf"{re.escape(each)}\s*" for each in tokens)
