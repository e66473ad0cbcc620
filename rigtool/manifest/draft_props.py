"""Drafting `hide` and `[props]` for a character that comes with things in its hands."""

from msgspec import Struct

from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_roles
from rigtool.rig.body_map import SIDES
from rigtool.rig.clip_roles import words_of
from rigtool.rig.model import Model
from rigtool.rig.prop_form import prop_shape
from rigtool.rig.props import WEAPON_WORDS, find_meshes, held_meshes
from rigtool.rig.spare_bodies import spare_bodies
from rigtool.rig.spelling import unique_name
from rigtool.rig.surface import load_surface


class DraftedProp(Struct, frozen=True):
    name: str
    mesh: str
    hand: int
    is_shield: bool
    node: int
    tip: Floats
    """In the space of `node`, which carries it."""


def choose_props(model: Model) -> tuple[list[DraftedProp], list[str]]:
    """One prop for each hand that holds any, and the names of the spare meshes to hide:
    other weapons, and other bodies on the same skeleton.

    A mesh whose name says nothing may be a ring or a gauntlet, so it is never hidden.
    """
    surface, skeleton, roles = load_surface(model), model.skeleton, find_roles(model)
    held = {
        node: mover
        for node, mover in held_meshes(model, surface).items()
        if find_meshes(model, [skeleton.label(node)]) == [node] and _kind(model, node)
    }
    props, spare, taken = [], list[int](), set[str]()
    for side in reversed(SIDES):
        hand = roles.get(side + "Hand", -1)
        if own := [node for node, mover in held.items() if hand in skeleton.lineage(mover)]:
            node = min(own, key=lambda each: _rank(model, each, side))
            spare += [other for other in own if other != node]
            kind, shape = _kind(model, node), prop_shape(model, [node])
            name, mesh = unique_name(kind, taken, "_"), skeleton.label(node)
            props.append(DraftedProp(name, mesh, hand, kind == "shield", shape.node, shape.tip))
    # `hide` goes by name, so a body that shares its name with another mesh stays.
    bodies = spare_bodies(model, surface)
    spare += [node for node in bodies if find_meshes(model, [skeleton.label(node)]) == [node]]
    return props, [skeleton.label(node) for node in spare]


def _kind(model: Model, node: int) -> str:
    return next((w for w in words_of(model.skeleton.label(node)) if w in WEAPON_WORDS), "")


def _rank(model: Model, node: int, side: str) -> tuple[bool, bool]:
    """A shield goes on the left and a weapon on the right. The other hand is busy, so no
    two-handed one."""
    label = model.skeleton.label(node).casefold()
    return (_kind(model, node) == "shield") != (side == "Left"), "2h" in label or "two" in label
