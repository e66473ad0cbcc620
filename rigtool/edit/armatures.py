"""Files with several armatures, or with none."""

import numpy as np

from rigtool.errors import InputError, suggest
from rigtool.maths.arrays import Floats
from rigtool.rig.model import TRS, Clip, Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import load_surface

_PROP_BONES = 12
"""An armature with fewer bones than this, beside a larger one, is a prop or a cape."""
_SAME_PLACE = 0.25
"""Of the smallest armature's size, along the ground."""


def find_armatures(model: Model) -> dict[str, list[int]]:
    """The bones of each character in the file, by the name of the node that holds them."""
    skeleton = model.skeleton
    groups: dict[int, list[int]] = {}
    skins = [set(skin["joints"]) for skin in model.document.items("skins")]
    for top in skeleton.root_joints():
        # Root joints belong together if they share an armature node or a skin.
        parent = skeleton.parents[top]
        kin = (key for key, tops in groups.items() if any({top, tops[0]} <= skin for skin in skins))
        groups.setdefault(next(kin, top if parent < 0 else parent), []).append(top)
    found = {
        key: [node for node in skeleton.subtree(*tops) if node in skeleton.joints]
        for key, tops in groups.items()
    }
    large = [key for key, bones in found.items() if len(bones) >= _PROP_BONES]
    if len(large) < 2:
        return {skeleton.label(next(iter(large or found))): model.bones()} if found else {}
    labels = [skeleton.label(key) for key in large]
    return {
        label if labels.count(label) == 1 else f"#{key}": found[key]
        for key, label in zip(large, labels, strict=True)
    }


def keep_armature(model: Model, name: str) -> int:
    """Take the other armatures, and their meshes and curves, out of the scene. Returns how many."""
    armatures = find_armatures(model)
    if name not in armatures:
        cause = f"it has no armature {name!r}"
        raise InputError(model.path, cause, suggest(name, armatures), ("armature",))
    others = {bone for other, bones in armatures.items() if other != name for bone in bones}
    drop_nodes(model, set(model.skeleton.subtree(*others)))
    return len(armatures) - 1


def keep_default_scene(model: Model) -> list[str]:
    """Drop the skins and curves outside the one scene that Godot imports: it fails on them.

    Returns what went, in words.
    """
    skeleton = model.skeleton
    outside = set(range(len(skeleton.names))).difference(skeleton.order)
    skinned = {node for node, item in enumerate(model.document.items("nodes")) if "skin" in item}
    animated = {node for clip in model.clips for node, _ in clip.curves}
    if not (stray := sorted(outside & (skinned | animated))):
        return []
    drop_nodes(model, outside)
    names = ", ".join(map(skeleton.label, stray[:5])) + (", ..." if stray[5:] else "")
    return [f"left out what is not in its default scene, as Godot does: {names}"]


def drop_nodes(model: Model, gone: set[int]) -> None:
    """With their meshes, skins and curves. `gone` holds all that is below each."""
    skeleton, document = model.skeleton, model.document
    nodes, skins = document.items("nodes"), document.items("skins")
    kept = [index for index, skin in enumerate(skins) if gone.isdisjoint(skin["joints"])]

    # Node numbers never change, so the nodes stay behind as empty ones outside the scene.
    for index, node in enumerate(nodes):
        if index in gone or ("skin" in node and node["skin"] not in kept):
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
            if index in gone:
                node.pop("children", None)
        elif "skin" in node:
            node["skin"] = kept.index(node["skin"])
    for holders, key in ((nodes, "children"), (document.items("scenes"), "nodes")):
        for holder in holders:
            if remaining := [node for node in holder.pop(key, []) if node not in gone]:
                holder[key] = remaining
    skins[:] = [skins[index] for index in kept]
    skeleton.order = [node for node in skeleton.order if node not in gone]
    skeleton.parents = [-1 if n in gone else parent for n, parent in enumerate(skeleton.parents)]
    skeleton.joints -= gone
    for clip in model.clips:
        clip.curves = {
            (node, path): curve
            for (node, path), curve in clip.curves.items()
            if node not in gone and (path != "weights" or node < 0 or "mesh" in nodes[node])
        }
    model.clips = [clip for clip in model.clips if clip.curves]


def _keep_one_of_overlapping(model: Model, armatures: dict[str, list[int]]) -> bool:
    """Armatures that stand in one place are one character: its controls, or an earlier rig."""
    positions = pose_matrices(model.skeleton)[:, :3, 3]
    lows, highs = (
        np.array([extreme(positions[bones], axis=0) for bones in armatures.values()])
        for extreme in (np.min, np.max)
    )
    middles, smallest = (lows + highs) / 2, (highs - lows).max(axis=1).min()
    if np.ptp(middles, axis=0)[[0, 2]].max() > _SAME_PLACE * smallest:
        return False
    surface = load_surface(model)

    def worth(name: str) -> tuple[bool, int, int]:
        own = set(model.skeleton.subtree(*armatures[name]))
        vertices = sum(len(part.positions) for part in surface if not own.isdisjoint(part.bones))
        clips = sum(not own.isdisjoint(moving_nodes(clip)) for clip in model.clips)
        return vertices > 0, clips, vertices

    kept = max(armatures, key=worth)
    keep_armature(model, kept)
    others = ", ".join(repr(name) for name in armatures if name != kept)
    model.notes.append(f"kept armature {kept!r}, which overlaps {others}; `armature` picks another")
    return True


def moving_nodes(clip: Clip) -> set[int]:
    # Curves of one shape are compared together: a clip has hundreds, and each is short.
    alike: dict[tuple[int, ...], list[tuple[int, Floats]]] = {}
    for (node, path), curve in clip.curves.items():
        if path in TRS:
            alike.setdefault(curve.values.shape, []).append((node, curve.values))
    found = set[int]()
    for curves in alike.values():
        values = np.array([own for _, own in curves])
        moves = (abs(values - values[:, :1]) > 1e-4 * (1 + abs(values[:, :1]))).any(axis=(1, 2))
        found.update(curves[row][0] for row in np.flatnonzero(moves).tolist())
    return found


def require_one_character(model: Model) -> None:
    """Of armatures that overlap, keep the one with a mesh and the most clips."""
    armatures, skeleton = find_armatures(model), model.skeleton
    if len(armatures) > 1 and _keep_one_of_overlapping(model, armatures):
        return
    if len(armatures) > 1:
        listed = ", ".join(f"{name!r} ({len(bones)} bones)" for name, bones in armatures.items())
        cause = f"it holds {len(armatures)} armatures, and a character has one: {listed}"
        fix = "Pass --armature NAME, or set `armature` in the manifest."
        raise InputError(model.path, cause, fix, ("armature",))
    moving = {node for clip in model.clips for node, path in clip.curves if path in TRS}
    parts = [node for node in skeleton.order if node in moving and skeleton.parents[node] >= 0]
    if not armatures and skeleton.joints:
        cause = "its armature is not in its default scene, the only one that Godot imports"
        raise InputError(model.path, cause, "Export the character's scene alone.")
    if not armatures and len(parts) < 2:
        cause = "it has no bones: neither a skin nor a hierarchy of animated parts"
        raise InputError(model.path, cause, "Pass a model that was exported with its armature.")
