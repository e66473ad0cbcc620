"""Adding plain nodes to a model, and hiding or removing its meshes."""

import numpy as np

from rigtool.edit.armatures import drop_nodes
from rigtool.gltf.extensions import VISIBILITY
from rigtool.gltf.meshes import drop_unused_meshes
from rigtool.gltf.schema import Json
from rigtool.maths import affine
from rigtool.maths.arrays import Floats
from rigtool.rig.model import Model, keep_length


def add_node(model: Model, name: str, parent: int, local: Floats, item: Json) -> int:
    """With this (4, 4) transform and the glTF properties of `item`. -1 is no parent."""
    skeleton, nodes = model.skeleton, model.document.items("nodes")
    node = skeleton.append(name, parent, affine.decompose(local[None]))
    skeleton.order.append(node)
    nodes.append(item | {"name": name})
    if parent >= 0:
        nodes[parent].setdefault("children", []).append(node)
    return node


def start_hidden(model: Model, node: int) -> None:
    """Godot ignores this on a bone's own child, so such a node gets an empty parent first."""
    skeleton, nodes = model.skeleton, model.document.items("nodes")
    parent = skeleton.parents[node]
    if parent in skeleton.joints and node not in skeleton.joints:
        name = f"{skeleton.label(node)}_socket"
        skeleton.parents[node] = add_node(model, name, parent, np.eye(4), {"children": [node]})
        nodes[parent]["children"].remove(node)
        skeleton.order.insert(skeleton.order.index(node), skeleton.order.pop())
    nodes[node].setdefault("extensions", {})[VISIBILITY] = {"visible": False}
    model.document.use_extension(VISIBILITY)


def remove_meshes(model: Model, nodes: list[int]) -> None:
    """A node that is a bone, or that others hang from, stays as an empty one."""
    skeleton, clips = model.skeleton, model.clips
    for node in nodes:
        for key in ("mesh", "skin", "weights"):
            model.document.items("nodes")[node].pop(key, None)
    needed = skeleton.with_ancestors(skeleton.joints | set(skeleton.order).difference(nodes))
    drop_nodes(model, set(nodes).difference(needed))
    model.clips = clips  # a state may play one that moved nothing else
    for clip in clips:
        keep_length(model, clip)
    drop_unused_meshes(model.document)
