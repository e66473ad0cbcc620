"""The scene that Godot makes of a file."""

from collections.abc import Iterable

from rigtool.gltf.document import Document
from rigtool.gltf.extensions import SINGLE_ROOT
from rigtool.gltf.schema import Outline


def undo_single_root(document: Document, outline: Outline, animated: Iterable[int]) -> None:
    """Make a file that Godot exported an ordinary one.

    Godot takes node 0 of such a file for the scene itself, so an instance's transform would replace
    whatever a repair did to it. If it only holds a skinned character, its children take its place,
    which leaves every node path as it was. Otherwise it becomes a node like any other.
    """
    if SINGLE_ROOT not in outline.extensions_used:
        return
    document.forget_extension(SINGLE_ROOT)
    if not outline.skins or [scene.nodes for scene in outline.scenes] != [[0]]:
        return
    root, scene = document.items("nodes")[0], document.items("scenes")[0]
    is_joint = any(0 in skin.joints for skin in outline.skins)
    only_holds = root.keys() - {"name", "extras"} == {"children"}
    if is_joint or not only_holds or 0 in animated:
        return
    scene["nodes"] = outline.scenes[0].nodes = root.pop("children")
    outline.nodes[0].children = []
    if "extras" in root:
        scene["extras"] = root.pop("extras")
    for skin in document.items("skins"):
        if skin.get("skeleton") == 0:
            del skin["skeleton"]


def show_roots(document: Document, roots: list[int]) -> None:
    """Make these nodes the default scene: Godot imports no others."""
    if not roots:
        return
    document.json["scenes"] = document.items("scenes") or [{}]
    document.json["scene"] = document.json.get("scene") or 0
    scene = document.items("scenes")[document.json["scene"]]
    if set(scene.get("nodes", ())) != set(roots):
        scene["nodes"] = roots
