"""The nodes of a scene, with those of the scenes that it instances or inherits."""

import posixpath
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool import limits
from rigtool.errors import InputError
from rigtool.godot.resources import Files, Resource, TextFile, argument
from rigtool.godot.text import Section

GLTF_SUFFIXES = (".glb", ".gltf")
PLAYER = "AnimationPlayer"
_MOST_NODES = 10 * limits.NODES
_MOST_DEPTH = 100


class SceneNode(Struct):
    path: str
    """From the scene's root, which is `.`."""
    layers: list[Resource] = []
    """Its `[node]` in each file that sets something on it, innermost first."""
    type: str | None = None
    instance: tuple[TextFile, Section] | None = None
    """The `[ext_resource]` that it instances, unless that was read as a text scene."""

    @property
    def is_model(self) -> bool:
        written = str(self.instance[1].attributes.get("path")) if self.instance else ""
        return written.lower().endswith(GLTF_SUFFIXES)

    def setter(self, key: str) -> Resource | None:
        return next(
            (each for each in reversed(self.layers) if key in each.section.properties), None
        )

    def get(self, key: str) -> Any:
        layer = self.setter(key)
        return layer and layer.section.properties[key]

    def follow(self, key: str) -> str | None:
        """Where a NodePath property leads; None if it is unset, or only the game can tell."""
        path = (argument(self.get(key), "NodePath") or "").partition(":")[0]
        target = posixpath.normpath(posixpath.join(self.path, path))
        return None if not path or target.startswith(("..", "/")) or "%" in path else target


class LoadedScene:
    def __init__(self, files: Files, file: TextFile) -> None:
        self.nodes: dict[str, SceneNode] = {}
        self._files, self._count = files, 0
        self._add(file, ".", (file.path,))

    def host(self, path: str) -> SceneNode | None:
        """The nearest instanced model, or other unread scene, at or above `path`."""
        return next((node for node in self.lineage(path) if node.instance), None)

    def lineage(self, path: str) -> list[SceneNode]:
        parts = path.split("/") if path != "." else []
        paths = ["/".join(parts[:end]) or "." for end in range(len(parts), -1, -1)]
        return [self.nodes[each] for each in paths if each in self.nodes]

    def _add(self, file: TextFile, at: str, above: tuple[Path, ...]) -> None:
        limits.enforce(file.path, "levels of instanced scenes", len(above), _MOST_DEPTH)
        sections = [section for section in file.sections if section.tag == "node"]
        self._count += len(sections)
        limits.enforce(above[0], "nodes", self._count, _MOST_NODES)
        for section in sections:
            own, path = section.attributes, at
            if "parent" in own:
                path = posixpath.normpath(f"{at}/{own['parent']}/{own.get('name')}")
            node = self.nodes.setdefault(path, SceneNode(path))
            if reference := file.external(own.get("instance")):
                inner = self._files.locate(file, reference)
                if inner in above:
                    raise InputError(file.path, "this scene instances itself", "Remove that node.")
                if inner and inner.suffix.lower() == ".tscn":
                    self._add(self._files.open(inner), path, (*above, inner))
                else:
                    node.instance = file, reference
            node.type = str(own["type"]) if "type" in own else node.type
            node.layers.append(Resource(file, section, node.type or ""))
