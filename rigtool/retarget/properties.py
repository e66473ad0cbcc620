"""Carrying a clip's morph weights and pointer channels over to the character, by name."""

import re

import numpy as np
from msgspec.structs import replace

from rigtool.rig.anatomy import match_bone
from rigtool.rig.model import Clip, Curve, Model
from rigtool.rig.properties import morph_names, resting_weights


def copy_properties(file: Model, clip: Clip, model: Model, merged: Clip) -> list[str]:
    """Add those of `clip` to `merged`. Returns the changing ones that the character lacks."""
    lost = []
    for (node, path), curve in clip.curves.items():
        if node >= 0 and path == "weights":
            lost += _copy_morphs(file, node, curve, model, merged)
        elif node == -1 and (pointer := _same_pointer(file, path, model)):
            merged.curves[node, pointer] = replace(curve, origin=None)
        elif node == -1 and np.ptp(curve.values, axis=0).any():
            lost.append(path)
    return lost


def _copy_morphs(file: Model, node: int, curve: Curve, model: Model, merged: Clip) -> list[str]:
    """To the mesh of the same name; if there is none, to every mesh with a target of that name."""
    theirs = morph_names(file.document, node)
    column_of = dict(zip(theirs, range(curve.values.shape[1]), strict=False))
    namesakes = match_bone(model, file.skeleton.label(node))
    copied = set[str]()
    for own in namesakes or model.skeleton.order:
        ours = morph_names(model.document, own)
        # A target with no name is known by its number, which says nothing about another mesh.
        shared = [n for n in ours if n in column_of and (namesakes or not n.startswith("#"))]
        if not shared:
            continue
        into, columns = [ours.index(n) for n in shared], [column_of[n] for n in shared]
        values = np.tile(resting_weights(model.document, own), (len(curve.times_s), 1))
        values[:, into] = curve.values[:, columns]
        tangents = None
        if curve.tangents is not None:
            tangents = np.zeros((len(values), 2, len(ours)), np.float32)
            tangents[..., into] = curve.tangents[..., columns]
        merged.curves[own, "weights"] = Curve(curve.times_s, values, curve.interpolation, tangents)
        copied.update(shared)
    changes = np.ptp(curve.values, axis=0) > 0
    return [name for name, column in column_of.items() if changes[column] and name not in copied]


def _same_pointer(file: Model, pointer: str, model: Model) -> str | None:
    """The same property of the character's material or node of the same name."""
    if not (match := re.fullmatch(r"/(materials|nodes)/(\d{1,9})(/.*)", pointer)):
        return None
    kind, index, rest = match[1], int(match[2]), match[3]
    theirs, ours = ([item.get("name") for item in m.document.items(kind)] for m in (file, model))
    name = theirs[index] if index < len(theirs) else None
    return f"/{kind}/{ours.index(name)}{rest}" if name and name in ours else None
