"""Sharing a game's source files out among its characters, as drafts of `[[uses]]` tables."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec import Struct

from rigtool.manifest.existing import Uses, compile_pattern
from rigtool.manifest.proposals import (
    NumberSlot,
    TextSlot,
    find_numbers,
    find_slots,
    telling_patterns,
)
from rigtool.manifest.uses import NAMES_GROUP, sections


class Vocabulary(Struct):
    """The names by which code may speak of one character."""

    name: str
    clips: set[str]
    """With its states, and the spellings that Godot changes."""
    bones: set[str]


class UsesDraft(Struct):
    tables: list[Uses] = []
    """Their `files` are as the caller spelt them."""
    numbers: dict[str, float] = {}
    """What the code says, by key."""


class _Share(Struct):
    """The part of a file that is about one character."""

    path: Path
    slots: list[TextSlot]
    numbers: list[NumberSlot]
    start: str | None = None
    end: str | None = None


def draft_uses(cast: list[Vocabulary], code: dict[Path, str], root: Path) -> list[UsesDraft]:
    """`code` holds each file's text without its comments."""
    slots = {path: list(find_slots(text)) for path, text in code.items()}
    everywhere = [slot for own in slots.values() for slot in own]
    telling = {
        "clips": telling_patterns(everywhere, "clips", {n for each in cast for n in each.clips}),
        "bones": telling_patterns(everywhere, "bones", {n for each in cast for n in each.bones}),
    }
    telling["clips"] -= telling["bones"]
    patterns = telling["clips"] | telling["bones"]
    own: dict[str, list[_Share]] = {each.name: [] for each in cast}
    common = []
    for path, text in code.items():
        whole = _Share(
            path, [s for s in slots[path] if s.pattern in patterns], [*find_numbers(text)]
        )
        if whole.slots or whole.numbers:
            shares = _shares(whole, text, path.relative_to(root).as_posix(), list(own))
            common += [] if shares else [whole]
            for name, share in shares.items():
                own[name].append(share)
    return [_draft(own[each.name], common, each, telling) for each in cast]


def _shares(whole: _Share, text: str, place: str, names: list[str]) -> dict[str, _Share]:
    """By the file's path; else each character has the text from its name to the next one's."""
    in_path = [name for name in names if compile_pattern(_as_word([name])).search(place)]
    if in_path:
        return {max(in_path, key=lambda name: (_is_in(name, Path(place).name), len(name))): whole}
    named = [name for name in names if _is_in(name, text)]
    shares = {}
    for name in named:
        others = [other for other in named if other != name]
        start, end = _as_word([name]), _as_word(others) if others else None
        spans = list(sections(text, start, end))
        slots = [s for s in whole.slots if any(a <= s.at < b for a, b in spans)]
        numbers = [s for s in whole.numbers if any(a <= s.at < b for a, b in spans)]
        if slots or numbers:
            shares[name] = _Share(whole.path, slots, numbers, start, end)
    # Common code names the characters too, as when it picks a scene: but then only once.
    is_divided = len(shares) > 1 or any(share.numbers for share in shares.values())
    return shares if is_divided else {}


def _draft(
    own: list[_Share], common: list[_Share], words: Vocabulary, telling: dict[str, set[str]]
) -> UsesDraft:
    draft, known = UsesDraft(), words.clips | words.bones
    overridden = {slot.key for share in own for slot in share.slots}
    shares = list(own)
    for share in common:
        # A default that this character replaces is not its own, and nor is another creature's code.
        slots = [s for s in share.slots if s.key not in overridden or r"\(" in s.pattern]
        names = [name for slot in slots for name in slot.names]
        if 2 * sum(name in known for name in names) >= max(len(names), 1):
            shares.append(_Share(share.path, slots, []))
    files: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for share in shares:
        draft.numbers = {each.key: each.number for each in share.numbers} | draft.numbers
        bounds = {key: text for key, text in (("start", share.start), ("end", share.end)) if text}
        for patterns in _pattern_tables(share, telling):
            files.setdefault(tuple((bounds | patterns).items()), []).append(str(share.path))
    draft.tables = [Uses(files=paths, **dict(keys)) for keys, paths in files.items()]
    return draft


def _pattern_tables(share: _Share, telling: dict[str, set[str]]) -> list[dict[str, str]]:
    """A pattern with the group `names` needs a table to itself, as a name can be used once."""
    found = {
        kind: [s.pattern for s in share.slots if s.pattern in own] for kind, own in telling.items()
    }
    for number in share.numbers:
        found.setdefault(number.key, []).append(number.pattern)
    joined, apart = {}, []
    for key, patterns in found.items():
        narrowed = [each for each in dict.fromkeys(patterns) if f"<{NAMES_GROUP}>" in each]
        apart += [{key: each} for each in narrowed]
        if plain := [each for each in dict.fromkeys(patterns) if each not in narrowed]:
            joined[key] = "|".join(plain)
    return list(filter(None, [joined, *apart]))


def _is_in(name: str, text: str) -> bool:
    return bool(compile_pattern(_as_word([name])).search(text))


def _as_word(names: Iterable[str]) -> str:
    """Finds `big_boss` in BIG_BOSS and in BuildBigBoss, but `bot` not in robot."""
    choices = "|".join("[-_ ]?".join(map(re.escape, _words(name))) for name in names)
    return f"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:{choices})(?![a-z0-9])"


def _words(name: str) -> Collection[str]:
    return re.split("[-_ ]+|(?<=[a-z])(?=[A-Z])", name)
