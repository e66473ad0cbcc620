"""The names that Godot 4's glTF importer gives to clips, bones and nodes."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from rigtool.godot.import_settings import ImportSettings
from rigtool.rig.model import Skeleton

_LOOP_MARKS = ("loop_mode", "loop", "cycle")
_TAIL = "0123456789_" + "".join(map(chr, range(33)))
RESERVED_NODE_NAMES = ("Skeleton3D", "AnimationPlayer")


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


def clips_as_imported(names: Iterable[str], settings: ImportSettings) -> list[ImportedClip]:
    return imported_clips(names, use_name_suffixes=settings.get("nodes/use_name_suffixes"))


def _without_suffix(name: str, mark: str) -> str | None:
    stem = name.rstrip(_TAIL)
    tail = name[len(stem) :]
    if f"${mark}" in stem.lower():
        return stem.replace(f"${mark}", "") + tail
    if stem.lower().endswith((f"-{mark}", f"_{mark}")):
        return stem[: -len(mark) - 1] + tail
    return None


def godot_bones(skeleton: Skeleton) -> set[int]:
    """The nodes that become bones: the joints, and any node between two of them."""
    return set(skeleton.subtree(*skeleton.joints)) & set(skeleton.with_ancestors(skeleton.joints))


def imported_nodes(skeleton: Skeleton) -> list[str]:
    """Each node's name in Godot: a bone's name if it becomes one, else a scene node's."""
    bones = godot_bones(skeleton)
    taken, reached = {"Skeleton3D"}, dict[str, int]()
    names = [
        "" if node in bones else unique_name(spell_node(name) or "Node", taken, "", reached)
        for node, name in enumerate(skeleton.names)
    ]
    for bone in (node for node in skeleton.order if node in bones):
        names[bone] = unique_name(spell_bone(skeleton.names[bone]) or "bone", taken, "_", reached)
    return names


def distinct_node_names(skeleton: Skeleton) -> list[str]:
    """The nodes' names, numbered where Godot would number them, so that it need not."""
    names = list(skeleton.names)
    wanted = {spell_node(name) for name in names}
    taken = set(RESERVED_NODE_NAMES)
    in_scene = set(skeleton.order)
    # Bones come first, because they are what users' code asks for.
    ranks: Sequence[tuple[bool, bool, int]] = sorted(
        (node not in in_scene, node not in skeleton.joints, node) for node in range(len(names))
    )
    for _, _, node in ranks:
        if not names[node] or spell_node(names[node]) in taken:
            names[node] = f"{names[node] or 'node'}_{node}"
            while spell_node(names[node]) in wanted:
                names[node] += "_"
            wanted.add(spell_node(names[node]))
        taken.add(spell_node(names[node]))
    return names
