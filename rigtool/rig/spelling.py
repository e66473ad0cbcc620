"""How Godot 4's glTF importer spells a name. Users may write clips and bones that way too."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

_LOOP_MARKS = ("loop_mode", "loop", "cycle")
_TAIL = "0123456789_" + "".join(map(chr, range(33)))


class ImportedClip(Struct, frozen=True):
    name: str
    loops: bool


def spell_node(name: str) -> str:
    return re.sub(r'[.:/@%"]', "_", name)


def spell_bone(name: str) -> str:
    return name.replace(":", "_").replace("/", "_")


def spell_clip(name: str) -> str:
    return re.sub(r"[,\[]", "_", spell_node(name))


def unique_name(
    name: str, taken: set[str], separator: str = "", reached: dict[str, int] | None = None
) -> str:
    """`name`, or it with the first free number from 2. The result is added to `taken`.

    `reached` remembers each name's last number, for callers with thousands of equal names.
    """
    reached = {} if reached is None else reached
    candidate = name
    while candidate in taken:
        reached[name + separator] = number = reached.get(name + separator, 1) + 1
        candidate = f"{name}{separator}{number}"
    taken.add(candidate)
    return candidate


def imported_clips(names: Iterable[str], *, use_name_suffixes: bool = True) -> list[ImportedClip]:
    """What the clips of a file, in its order, become in Godot."""
    taken, reached, clips = set[str](), dict[str, int](), []
    for name in names:
        loops = name.lower().startswith(("loop", "cycle")) or name.lower().endswith(_LOOP_MARKS[1:])
        clips.append(
            ImportedClip(unique_name(spell_clip(name) or "Animation", taken, "", reached), loops)
        )
    if use_name_suffixes:
        for index in sorted(range(len(clips)), key=lambda i: clips[i].name):
            for mark in _LOOP_MARKS:
                name = clips[index].name
                if (bare := _without_suffix(name, mark)) is None:
                    continue
                if bare and bare not in taken:  # else Godot prints an error and keeps the name
                    taken ^= {name, bare}
                    name = bare
                clips[index] = ImportedClip(name, True)
    return clips


@lru_cache(maxsize=4096)
def _without_suffix(name: str, mark: str) -> str | None:
    stem = name.rstrip(_TAIL)
    tail = name[len(stem) :]
    if f"${mark}" in stem.lower():
        return stem.replace(f"${mark}", "") + tail
    if stem.lower().endswith((f"-{mark}", f"_{mark}")):
        return stem[: -len(mark) - 1] + tail
    return None
