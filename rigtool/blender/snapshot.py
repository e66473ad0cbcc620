"""A scene as Blender handed it over (see `rigtool_bpy.snapshot`), and the model that it makes."""

from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from rigtool.errors import InputError
from rigtool.maths import affine
from rigtool.maths.arrays import Floats
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Clip, Curve, Model, Skeleton
from rigtool.rig.posed import curves_from_scene
from rigtool.rig.properties import morph_names, resting_weights
from rigtool.rig.sampler import pose_matrices

Y_UP: Floats = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
"""From Blender's world to glTF's scene."""


class _Contents(Struct):
    things: list[tuple[str, str]]
    """(object, bone or "")"""
    morphs: dict[str, list[str]]
    """Each object's shape keys. The base shape and the muted ones aren't exported."""
    takes: list[str]
    fps: float


class Snapshot(Struct):
    model: Model
    nodes: dict[int, int]
    """The node of each thing that was exported, by the thing's index."""
    times_s: list[Floats]
    """Of each clip's samples."""
    fps: float


def read_snapshot(folder: Path, path: Path) -> Snapshot:
    """`path` is the file that the scene came from."""
    contents = msgspec.json.decode((folder / "snapshot.json").read_bytes(), type=_Contents)
    model = load_gltf(folder / "model.glb")
    model.path = model.document.path = path
    skeleton, items = model.skeleton, model.document.items("nodes")
    found = _find_nodes(skeleton, contents.things)
    # glTF ignores the transform of a skinned mesh's own node.
    nodes = {thing: node for thing, node in found.items() if "skin" not in items[node]}
    things, rest = list(nodes), np.load(folder / "rest.npy")
    # The exporter gives a node other axes than its thing has.
    axes = affine.invert(Y_UP @ rest[things]) @ pose_matrices(skeleton)[list(nodes.values())]
    snapshot = Snapshot(model, nodes, [], contents.fps)

    for index, name in enumerate(contents.takes):
        with np.load(folder / f"{index}.npz") as arrays:
            times_s = arrays["times_s"].astype(np.float32)
            scene = Y_UP @ arrays["poses"][:, things].swapaxes(0, 1) @ axes[:, None]
            if not np.isfinite(scene).all():
                cause = f"{name!r} has keys that are NaN or infinite"
                raise InputError(path, cause, "Delete those keys.")
            curves = curves_from_scene(
                skeleton, times_s, dict(zip(nodes.values(), scene, strict=True))
            )
            for column, (owner, keys) in enumerate(contents.morphs.items()):
                node = found.get(contents.things.index((owner, "")))
                if node is None:
                    continue
                exported = [keys.index(key) for key in morph_names(model.document, node)]
                weights = arrays[f"arr_{column}"][:, exported]
                if not np.allclose(weights, resting_weights(model.document, node)):
                    curves[node, "weights"] = Curve(times_s, weights)
        model.clips.append(Clip(name, float(times_s[-1]), curves))
        snapshot.times_s.append(times_s)
    return snapshot


def _find_nodes(skeleton: Skeleton, things: list[tuple[str, str]]) -> dict[int, int]:
    """Objects have distinct names, and so do the bones of one armature."""
    named: dict[str, list[int]] = {}
    for node in skeleton.order:
        named.setdefault(skeleton.names[node], []).append(node)
    objects = {
        name: next((node for node in nodes if node not in skeleton.joints), -1)
        for name, nodes in named.items()
    }
    found = {}
    for thing, (owner, bone) in enumerate(things):
        node = objects.get(owner, -1)
        if bone:
            below = [n for n in named.get(bone, []) if node in skeleton.lineage(n)[1:]]
            node = min(below, key=lambda n: n not in skeleton.joints, default=-1)
        if node >= 0:
            found[thing] = node
    return found
