"""Which meshes are the body, and which are things that it carries.

A node's `extras` say so, which lets a built GLB be measured as its source was.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from rigtool.errors import InputError, suggest
from rigtool.rig.anatomy import in_hands
from rigtool.rig.clip_roles import words_of
from rigtool.rig.model import Model
from rigtool.rig.surface import Part, load_surface

_MARK = "rigtool_prop"
_HAND_WORDS = {"hand", "palm", "finger", "thumb", "glove", "gauntlet", "fist", "claw", "arm"}
WEAPON_WORDS = {
    *("axe", "blade", "bow", "crossbow", "dagger", "gun", "hammer", "knife", "mace", "pistol"),
    *("rifle", "shield", "spear", "staff", "sword", "wand", "weapon"),
}


def mesh_nodes(model: Model) -> list[int]:
    nodes = model.document.items("nodes")
    return [node for node in model.skeleton.order if nodes[node].get("mesh") is not None]


def find_meshes(model: Model, patterns: Iterable[str], asked_in: Path | None = None) -> list[int]:
    """The nodes that these names or globs mean. A name is a node's or its mesh's."""
    names = {node: _names(model, node) for node in mesh_nodes(model)}
    found: list[int] = []
    for pattern in patterns:
        matches = [node for node, own in names.items() if pattern in own] or [
            node
            for node, own in names.items()
            if any(fnmatchcase(name.casefold(), pattern.casefold()) for name in own)
        ]
        if not matches:
            hint = suggest(pattern, (own[0] for own in names.values()))
            cause = f"there is no mesh {pattern!r} in {model.path.name}"
            raise InputError(asked_in or model.path, cause, hint)
        found += matches
    return list(dict.fromkeys(found))


def mark_as_carried(model: Model, nodes: Iterable[int], prop: str = "") -> None:
    """With no `prop`, they are only not body."""
    for node in nodes:
        item = model.document.items("nodes")[node]
        extras = item.get("extras")
        item["extras"] = (extras if isinstance(extras, dict) else {}) | {_MARK: prop}


def marked_nodes(model: Model) -> dict[int, str]:
    """The prop of each node that `mark_as_carried` was given."""
    extras = {node: model.document.items("nodes")[node].get("extras") for node in mesh_nodes(model)}
    return {n: own[_MARK] for n, own in extras.items() if isinstance(own, dict) and _MARK in own}


def prop_nodes(model: Model, prop: str) -> list[int]:
    return [node for node, own in marked_nodes(model).items() if own == prop]


def rigid_in_hands(model: Model, surface: list[Part]) -> set[int]:
    """The unskinned meshes that hang from a hand bone, and aren't named like the hand itself."""
    skeleton = model.skeleton
    below = in_hands(model) - skeleton.joints if skeleton.joints else set()
    rigid = {part.node for part in surface if part.bones == [part.node]} & below
    return {node for node in rigid if _HAND_WORDS.isdisjoint(words_of(skeleton.label(node)))}


def held_meshes(model: Model, surface: list[Part]) -> dict[int, int]:
    """For each mesh that plainly is a thing in a hand, a node that moves it."""
    # On a body of rigid pieces, a rigid mesh in a hand may well be the hand.
    is_skinned = any(part.bones != [part.node] for part in surface)
    rigid = rigid_in_hands(model, surface) if is_skinned else set()
    movers: dict[int, set[int]] = {}
    for part in surface:
        if part.node in rigid or WEAPON_WORDS & set(words_of(model.skeleton.label(part.node))):
            slots = np.flatnonzero(np.bincount(part.strongest_slots()))
            movers.setdefault(part.node, set()).update(part.bones[slot] for slot in slots)
    hands = in_hands(model) if movers else set()
    return {node: min(own) for node, own in movers.items() if own <= hands}


def without_props(model: Model, surface: list[Part]) -> list[Part]:
    """The parts that are body. If that would leave none, all of them."""
    carried = marked_nodes(model).keys() | held_meshes(model, surface).keys()
    return [part for part in surface if part.node not in carried] or surface


def body_surface(model: Model) -> list[Part]:
    return without_props(model, load_surface(model))


def _names(model: Model, node: int) -> list[str]:
    """As Godot shows the node, then as the file names the node and its mesh."""
    item = model.document.items("nodes")[node]
    mesh = model.document.items("meshes")[item["mesh"]]
    names = (model.skeleton.label(node), item.get("name"), mesh.get("name"))
    return [name for name in names if isinstance(name, str) and name]
