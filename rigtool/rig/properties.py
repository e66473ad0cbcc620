"""What clips animate besides bones: morph weights, and materials and the like by pointer."""

import numpy as np

from rigtool.gltf.document import Document
from rigtool.gltf.pointers import resting_value
from rigtool.maths.arrays import Floats
from rigtool.rig.model import TRS, Curve, Model
from rigtool.rig.spelling import unique_name


def resting_weights(document: Document, node: int) -> Floats:
    """(targets,) a node's morph weights while no clip plays. Empty if it has no targets."""
    item = document.items("nodes")[node]
    mesh = document.items("meshes")[item["mesh"]] if "mesh" in item else {}
    count = max((len(each.get("targets", ())) for each in mesh.get("primitives", ())), default=0)
    stated = item.get("weights") or mesh.get("weights", [])
    return np.array(stated if len(stated) == count else np.zeros(count), np.float32)


def morph_names(document: Document, node: int) -> list[str]:
    """The names of a node's morph targets; `#0` and so on if the file gives none."""
    count = len(resting_weights(document, node))
    if not count:
        return []
    extras = document.items("meshes")[document.items("nodes")[node]["mesh"]].get("extras")
    names = extras.get("targetNames") if isinstance(extras, dict) else None
    if isinstance(names, list) and len(names) == count:
        return list(map(str, names))
    return [f"#{index}" for index in range(count)]


def number_repeated_morphs(document: Document) -> None:
    """Godot finds a morph target by its name, and would play two of one name on the first."""
    for node, item in enumerate(document.items("nodes")):
        spelt, taken = [name.replace(":", "_") for name in morph_names(document, node)], set[str]()
        if len(set(spelt)) < len(spelt):
            extras = document.items("meshes")[item["mesh"]]["extras"]
            extras["targetNames"] = [unique_name(name, taken, "_") for name in spelt]


def pointer_notes(model: Model) -> list[str]:
    """On the pointers that Godot 4.6 imports but can't play: it moves skinned meshes and all that
    hangs from a bone, and leaves their tracks at the old paths."""
    document, skeleton = model.document, model.skeleton
    nodes, meshes = document.items("nodes"), document.items("meshes")
    pointers = {path for clip in model.clips for node, path in clip.curves if node == -1}
    prefixes = set[str]()
    for node in skeleton.order if pointers else ():
        if "skin" in nodes[node] or not skeleton.joints.isdisjoint(skeleton.lineage(node)):
            primitives = meshes[nodes[node]["mesh"]]["primitives"] if "mesh" in nodes[node] else []
            prefixes |= {
                f"/nodes/{node}/",
                *(f"/materials/{p.get('material')}/" for p in primitives),
            }
    if not (stranded := sorted(each for each in pointers if each.startswith(tuple(prefixes)))):
        return []
    return [
        f"kept the keys of {', '.join(stranded)}, but Godot plays no material or visibility keys"
        " on a skinned mesh or below a bone, from any glTF file: drive them from a script"
    ]


def hold_unkeyed_properties(model: Model) -> None:
    """Key at its resting value, in every clip, each property that only some clips animate.

    In a clip with no track for it, an AnimationTree puts a bone at rest but anything else at zero:
    a material that flashes in one clip would be black in all the others.
    """
    animated = {key: c for clip in model.clips for key, c in clip.curves.items()}
    for (node, path), example in animated.items():
        if path in TRS:
            continue
        if node >= 0:
            resting = resting_weights(model.document, node)
        else:
            resting = np.array(resting_value(model.document, path) or [], np.float32)
        if not resting.any() or len(resting) != example.values.shape[1]:
            continue
        for clip in model.clips:
            if (node, path) not in clip.curves:
                times_s = np.unique(np.array([clip.lead_in_s, clip.duration_s], np.float32))
                clip.curves[node, path] = Curve(times_s, np.tile(resting, (len(times_s), 1)))
