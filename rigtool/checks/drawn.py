"""Whether Godot draws a model at all, and whether its clips move what is drawn."""

from collections.abc import Iterator

from rigtool.checks.findings import Finding, found
from rigtool.gltf.extensions import GODOT_EXTENSIONS
from rigtool.rig.model import TRS, Model


def check_drawn(model: Model, fix: str) -> Iterator[Finding]:
    """`model` is as it was loaded. `fix` says how to write it anew."""
    document = model.document
    if unknown := [name for name in document.required_extensions if name not in GODOT_EXTENSIONS]:
        message = f"Godot won't import it: it requires {', '.join(unknown)}"
        yield found("not-importable", model.path, message, fix)
    if not document.items("scenes"):
        message = "Godot won't import any of its nodes: it has no scene"
        yield found("not-importable", model.path, message, fix)
    yield from _unmoved_meshes(model)


def _unmoved_meshes(model: Model) -> Iterator[Finding]:
    """A prop may stand still, but not most of the character."""
    skeleton, document = model.skeleton, model.document
    nodes, meshes = document.items("nodes"), document.items("meshes")
    keyed = {node for clip in model.clips for node, path in clip.curves if path in TRS}
    # A node above the others carries a mesh along without posing it.
    bones = skeleton.joints or keyed & {n for n in skeleton.order if skeleton.parents[n] >= 0}
    if len(bones) < 2:
        return
    carried = set(skeleton.subtree(*bones))
    vertices = {
        node: sum(
            document.accessors[primitive["attributes"]["POSITION"]].count
            for primitive in meshes[nodes[node]["mesh"]]["primitives"]
            if "POSITION" in primitive["attributes"]
        )
        for node in skeleton.order
        if "mesh" in nodes[node]
    }
    still = [node for node in vertices if node not in carried and "skin" not in nodes[node]]
    if sum(vertices[node] for node in still) > sum(vertices.values()) / 2:
        largest = skeleton.label(max(still, key=vertices.__getitem__))
        message = f"no bone moves the mesh {largest!r}, so it stands still while the hurtboxes move"
        fix = "Export the source with its skin weights, and build it again."
        yield found("unmoved-mesh", model.path, message, fix)
