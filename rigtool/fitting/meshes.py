"""Which meshes count as the body, and which of those look like things that it carries."""

from collections.abc import Sequence

from rigtool.errors import InputError
from rigtool.rig.clip_roles import words_of
from rigtool.rig.model import Model
from rigtool.rig.props import WEAPON_WORDS, find_meshes, mesh_nodes, rigid_in_hands, without_props
from rigtool.rig.surface import Part, load_surface

_PROP_WORDS = {*WEAPON_WORDS, "cape", "cloak", "prop", "quiver", "scarf"}


def parts_without(model: Model, exclude: Sequence[str]) -> list[Part]:
    """The parts of every mesh that no name or glob of `exclude` matches."""
    parts, left_out = load_surface(model), find_meshes(model, exclude)
    kept = [part for part in parts if part.node not in left_out]
    if parts and not kept:
        raise InputError(model.path, "every mesh of it is excluded", "Leave the body in.")
    return kept


def body_parts(model: Model, exclude: Sequence[str]) -> list[Part]:
    """Without its props, too."""
    return without_props(model, parts_without(model, exclude))


def excluded_meshes(model: Model, parts: list[Part]) -> list[str]:
    kept = {part.node for part in parts}
    return [model.skeleton.label(node) for node in mesh_nodes(model) if node not in kept]


def likely_props(model: Model, parts: list[Part]) -> list[str]:
    """Meshes named like a weapon or cape, and rigid ones in a hand."""
    held = rigid_in_hands(model, parts)
    labels = {part.node: model.skeleton.label(part.node) for part in parts}
    props = [own for node, own in labels.items() if node in held or _PROP_WORDS & {*words_of(own)}]
    return list(dict.fromkeys(props)) if len(props) < len(labels) else []
