"""What clips animate besides bones: morph weights, and materials and the like by pointer."""

import numpy as np

from rigtool.gltf.compression import decode_meshes
from rigtool.gltf.document import Document, damaged
from rigtool.gltf.pointers import resting_value
from rigtool.gltf.schema import Json
from rigtool.maths.arrays import Floats, unit
from rigtool.rig.model import TRS, Curve, Model
from rigtool.rig.spelling import unique_name


def resting_weights(document: Document, node: int) -> Floats:
    """(targets,) a node's morph weights while no clip plays. Empty if it has no targets."""
    item = document.items("nodes")[node]
    mesh = document.items("meshes")[item["mesh"]] if "mesh" in item else {}
    count = max((len(each.get("targets", ())) for each in mesh.get("primitives", ())), default=0)
    stated = item.get("weights") or mesh.get("weights", [])
    return np.array(stated if len(stated) == count else np.zeros(count), np.float32)


def morphed(document: Document, primitive: Json, attribute: str, weights: Floats) -> Floats:
    """(V, W) an attribute's values with the morph targets at these weights. Don't write to them."""
    values = document.read_floats(primitive["attributes"][attribute])
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        if weight and attribute in target:
            shifts = document.read_floats(target[attribute])
            if shifts.shape != values[:, :3].shape:
                raise damaged(document.path, "a morph target has not one value for each vertex")
            values = np.hstack([values[:, :3] + weight * shifts, values[:, 3:]])
    return values


def apply_resting_morphs(model: Model) -> list[str]:
    """Godot starts every morph target at zero, so give its resting shape to each mesh whose weights
    no clip keys. Keys would do too, but then no script could set any target of that mesh.

    Returns what changed, in words.
    """
    document, nodes = model.document, model.document.items("nodes")
    keyed = {node for clip in model.clips for node, path in clip.curves if path == "weights"}
    unkeyed = (node for node in model.skeleton.order if node not in keyed)
    shaped = [node for node in unkeyed if resting_weights(document, node).any()]
    if not shaped:
        return []
    decode_meshes(document)
    meshes = document.items("meshes")
    for node in shaped:
        item, weights = nodes[node], resting_weights(document, node)
        mesh = {key: value for key, value in meshes[item["mesh"]].items() if key != "weights"}
        mesh["primitives"] = [_reshaped(document, each, weights) for each in mesh["primitives"]]
        item.pop("weights", None)
        if sum(other.get("mesh") == item["mesh"] for other in nodes) > 1:
            item["mesh"] = len(meshes)
            meshes.append(mesh)
        else:
            meshes[item["mesh"]] = mesh
    names = ", ".join(map(model.skeleton.label, shaped))
    return [f"applied the default morph weights of {names} to the mesh, as Godot ignores them"]


def _reshaped(document: Document, primitive: Json, weights: Floats) -> Json:
    attributes = dict(primitive["attributes"])
    for name in sorted(attributes.keys() & {"POSITION", "NORMAL", "TANGENT"}):
        values = morphed(document, primitive, name, weights).copy()
        if name != "POSITION":
            values[:, :3] = unit(values[:, :3])
        attributes[name] = document.replace(attributes[name], values)
    return primitive | {"attributes": attributes}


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
