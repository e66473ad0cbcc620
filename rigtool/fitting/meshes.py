"""Which meshes count as the body, and which look like things that it carries."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from rigtool.errors import InputError, suggest
from rigtool.rig.anatomy import in_hands
from rigtool.rig.clip_roles import words_of
from rigtool.rig.model import Model
from rigtool.rig.surface import Part, load_surface

_PROP_WORDS = {
    *("axe", "blade", "bow", "crossbow", "dagger", "gun", "hammer", "knife", "mace", "pistol"),
    *("quiver", "rifle", "shield", "spear", "staff", "sword", "wand", "weapon"),
    *("cape", "cloak", "prop", "scarf"),
}
_HAND_WORDS = {"hand", "palm", "finger", "thumb", "glove", "gauntlet", "fist"}


def body_parts(model: Model, exclude: Sequence[str]) -> list[Part]:
    """The parts of every mesh that no name or glob of `exclude` matches."""
    parts = load_surface(model)
    names = {part.node: _names(model, part) for part in parts}
    left_out: set[int] = set()
    for pattern in exclude:
        found = {node for node, own in names.items() if pattern in own} or {
            node
            for node, own in names.items()
            if any(fnmatchcase(name.casefold(), pattern.casefold()) for name in own)
        }
        if not found:
            hint = suggest(pattern, (own[0] for own in names.values()))
            raise InputError(model.path, f"it has no mesh {pattern!r} to exclude", hint)
        left_out |= found
    if parts and left_out == names.keys():
        raise InputError(model.path, "every mesh of it is excluded", "Leave the body in.")
    return [part for part in parts if part.node not in left_out]


def excluded_meshes(model: Model, parts: list[Part]) -> list[str]:
    nodes, kept = model.document.items("nodes"), {part.node for part in parts}
    meshes = [node for node in model.skeleton.order if nodes[node].get("mesh") is not None]
    return [model.skeleton.label(node) for node in meshes if node not in kept]


def likely_props(model: Model, parts: list[Part]) -> list[str]:
    """Meshes named like a weapon or cape, and rigid ones in a skinned character's hands."""
    skeleton = model.skeleton
    held = in_hands(model) - skeleton.joints if skeleton.joints else set()
    props = {}
    for part in parts:
        words = set(words_of(skeleton.label(part.node)))
        if words & _PROP_WORDS or (
            part.bones == [part.node] and part.node in held and not words & _HAND_WORDS
        ):
            props[part.node] = skeleton.label(part.node)
    is_everything = props.keys() == {part.node for part in parts}
    return [] if is_everything else list(dict.fromkeys(props.values()))


def _names(model: Model, part: Part) -> list[str]:
    """As Godot shows the node, then as the file names the node and its mesh."""
    node = model.document.items("nodes")[part.node]
    mesh = model.document.items("meshes")[node["mesh"]]
    names = (model.skeleton.label(part.node), node.get("name"), mesh.get("name"))
    return [name for name in names if isinstance(name, str) and name]
