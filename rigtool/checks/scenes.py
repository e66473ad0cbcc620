"""The AnimationTrees of a hand-written .tscn or .tres, against the models that they play."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from rigtool.checks.findings import Finding, found, from_error
from rigtool.checks.importing import clips_in_godot, usable_import_settings
from rigtool.checks.loops import broken_loops
from rigtool.checks.requests import missing_clip_text
from rigtool.checks.resources import found_in, missing_resources, unloadable
from rigtool.checks.trees import Tree
from rigtool.errors import InputError, suggest
from rigtool.godot.import_settings import LOOP_MODE
from rigtool.godot.names import clips_as_imported, imported_nodes
from rigtool.godot.resources import Files, Resource, TextFile, argument
from rigtool.godot.scene_nodes import GLTF_SUFFIXES, PLAYER, LoadedScene, SceneNode
from rigtool.godot.text import Section
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model


class SceneReport(Struct):
    findings: list[Finding]
    models: list[Path]
    """Those that its trees play."""
    clips: list[str] = []
    """All that its trees can play, those of libraries too."""
    states: dict[str, bool] = {}
    """For each, whether it has all of its clips."""


class _Clips(Struct):
    """What a tree can play."""

    owner: str
    names: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """The libraries whose clips can't be known. The default one is ``."""
    loops: set[str] = field(default_factory=set)
    """Those that Godot imports as loops."""


def check_scene(
    model: Path | None, path: Path, files: Files | None = None, loaded: Model | None = None
) -> SceneReport:
    """`model`, if given, stands in for the one that the scene's tree plays.

    `files` and `loaded` spare reading again what the caller has read.
    """
    run = _SceneCheck(path, model, files or Files(), loaded)
    run.check()
    return SceneReport(
        list(dict.fromkeys(run.findings)), list(dict.fromkeys(run.models)), run.clips, run.states
    )


class _SceneCheck:
    def __init__(self, path: Path, model: Path | None, files: Files, loaded: Model | None) -> None:
        self.files, self.given = files, model
        self._loaded = {loaded.path.resolve(): loaded} if loaded else {}
        self.clips: list[str] = []
        self.states: dict[str, bool] = {}
        self.file = self.files.open(path)
        self.scene = LoadedScene(self.files, self.file)
        self.findings: list[Finding] = []
        self.models: list[Path] = []
        self.replaced: Section | None = None
        self.tree_files = {path: self.file}

    def check(self) -> None:
        trees = [node for node in self.scene.nodes.values() if node.type == "AnimationTree"]
        for node in trees:
            # A tree that is only instanced here is checked in its own scene.
            if self.given or node.layers[-1].file is self.file:
                self._check_tree(node)
        self.findings += list(self._second_trees(trees)) or self._rootless(trees)
        if root := self.file.main():
            clips = self._model_clips(self.given) if self.given else _Clips("", unread={""})
            self._walk(root, clips)
        elif self.given and not trees:
            message, fix = "it has no AnimationTree", "Pass the scene that holds the tree."
            self.findings.append(found("not-checked", self.file.path, message, fix))
        for file in self.tree_files.values():
            self.findings += missing_resources(self.files, file, self.replaced)
        for file in self.files.opened.values():
            self.findings += unloadable(file)

    def _check_tree(self, node: SceneNode) -> None:
        self.findings += self._root_node(node)
        clips, setter = self._playable(node), node.setter("tree_root")
        root = setter and self.files.resource(setter.file, node.get("tree_root"))
        if root:
            self.findings += _parameters(node, self._walk(root, clips))
        elif setter:
            message = f"the tree_root of {node.path} can't be read, so it was not checked"
            self.findings.append(
                found_in(setter, "not-checked", "tree_root", message, "Use a .tres.")
            )

    def _rootless(self, trees: list[SceneNode]) -> Iterator[Finding]:
        for tree in trees:
            if tree.layers[-1].file is self.file and not tree.setter("tree_root"):
                message = f"{tree.path} has no tree_root, so what it plays was not checked"
                fix = "Set it, or pass the .tres with --scene and its model with --model."
                yield found_in(tree.layers[-1], "not-checked", "", message, fix)

    def _walk(self, root: Resource, clips: _Clips | None) -> Tree:
        tree = Tree(self.files, root)
        self.tree_files |= tree.files
        self.findings += tree.findings
        if clips is None:
            return tree
        known, unread = set(clips.names), 0
        self.clips += clips.names
        self.states |= {name: asked <= known for name, asked in tree.states.items()}
        self.findings += broken_loops(tree, clips.loops)
        for clip, askers in tree.clips.items():
            if clip not in known and clip.rpartition("/")[0] in clips.unread:
                unread += 1
            elif clip not in known:
                text = missing_clip_text(
                    clip, (path for _, path in askers), clips.owner, clips.names
                )
                self.findings.append(
                    found_in(askers[0][0], "missing-clip", "animation", *text, clip)
                )
        if unread:
            message = f"{unread} clip names were not checked: their model or library can't be read"
            fix = "Pass the model as a GLB with --model, and this file with --scene."
            self.findings.append(found("not-checked", self.file.path, message, fix))
        return tree

    def _root_node(self, tree: SceneNode) -> Iterator[Finding]:
        target = tree.follow("root_node")
        if target is not None and not self._exists(target):
            yield self._bad_path(tree, "root_node", "no node", "Point it at the model.")

    def _exists(self, path: str) -> bool:
        host = self.scene.host(path)
        if path in self.scene.nodes or host is None:
            return path in self.scene.nodes
        if (model := self._model_of(host)) is None:
            return True  # as far as can be told
        inside = {PLAYER, "Skeleton3D", *imported_nodes(self._load(model).skeleton)}
        return set(posixpath.relpath(path, host.path).split("/")) <= inside

    def _bad_path(self, tree: SceneNode, key: str, leads_to: str, fix: str) -> Finding:
        message = (
            f"{key} {argument(tree.get(key), 'NodePath')!r} of {tree.path} leads to {leads_to}"
        )
        return found_in(tree.setter(key) or tree.layers[0], "bad-node-path", key, message, fix)

    def _playable(self, tree: SceneNode) -> _Clips | None:
        """The clips of the tree's player. If the path to that is wrong, of the likeliest one."""
        target, players = tree.follow("anim_player"), self._players()
        if target in players:
            return self._clips_of(target)
        if not argument(tree.get("anim_player"), "NodePath"):
            if dict(_libraries(tree)):
                return self._with_libraries(_Clips(tree.path), tree)
            message = f"{tree.path} has neither an anim_player nor libraries, so it plays nothing"
            fix = "Set anim_player to the model's AnimationPlayer."
            self.findings.append(
                found_in(tree.layers[0], "bad-node-path", "anim_player", message, fix)
            )
        elif target is not None:
            host = self.scene.host(target)
            if host and not host.is_model and target not in self.scene.nodes:
                return self._model_clips(self.given) if self.given else _Clips("", unread={""})
            paths = (posixpath.relpath(f"/{path}", f"/{tree.path}") for path in players)
            fix = suggest(argument(tree.get("anim_player"), "NodePath") or "", paths)
            self.findings.append(self._bad_path(tree, "anim_player", "no AnimationPlayer", fix))
        if len(players) == 1:
            return self._clips_of(players[0])
        if self.given:
            return self._model_clips(self.given)
        is_reported = target is not None or not argument(tree.get("anim_player"), "NodePath")
        return None if is_reported else _Clips("", unread={""})

    def _players(self) -> list[str]:
        nodes = self.scene.nodes.values()
        inside = [posixpath.normpath(f"{node.path}/{PLAYER}") for node in nodes if node.is_model]
        return [node.path for node in nodes if node.type == PLAYER] + inside

    def _clips_of(self, player: str) -> _Clips:
        node, clips = self.scene.nodes.get(player), _Clips(player)
        if not (node and node.type) and (host := self.scene.host(player)) and host.instance:
            self.replaced = host.instance[1] if self.given else None
            model = self._model_of(host)
            clips = self._model_clips(model) if model else _Clips(player, unread={""})
        return self._with_libraries(clips, node) if node else clips

    def _model_of(self, host: SceneNode) -> Path | None:
        path = self.given or (host.instance and self.files.locate(*host.instance))
        return path if path and (self.given or path.suffix.lower() in GLTF_SUFFIXES) else None

    def _model_clips(self, model: Path) -> _Clips:
        try:
            names = [clip.name for clip in self._load(model).clips]
        except InputError as error:
            self.findings += [] if model == self.given else [from_error("damaged-file", error)]
            return _Clips(model.name, unread={""})
        self.models.append(model)
        settings, _ = usable_import_settings(model)
        loops = {
            clip.name
            for clip in clips_as_imported(names, settings)
            if settings.subresources("animations", clip.name).get(LOOP_MODE, clip.loops)
        }
        return _Clips(model.name, clips_in_godot(names, settings), loops=loops)

    def _load(self, model: Path) -> Model:
        if (real := model.resolve()) not in self._loaded:
            self._loaded[real] = load_gltf(model)
        return self._loaded[real]

    def _with_libraries(self, clips: _Clips, node: SceneNode) -> _Clips:
        for name, (file, value) in dict(_libraries(node)).items():
            path = self.files.locate(file, file.external(value))
            library = self.files.resource(file, value)
            own = _Clips(name, unread={""})
            if library:
                data = library.section.properties.get("_data")
                own = _Clips(name, list(map(str, data)) if isinstance(data, dict) else [])
            elif path and path.suffix.lower() in GLTF_SUFFIXES:
                own = self._model_clips(path)
            clips.names += [f"{name}/{clip}" if name else clip for clip in own.names]
            clips.unread |= {name} if own.unread else set()
        return clips

    def _second_trees(self, trees: list[SceneNode]) -> Iterator[Finding]:
        active = [tree for tree in trees if tree.get("active") is not False]
        first_on: dict[str | None, SceneNode] = {}
        for tree in active:
            player = tree.follow("anim_player")
            outer = [n for n in self.scene.lineage(tree.path)[1:] if n.type == "AnimationTree"]
            first = first_on.setdefault(player, tree)
            if outer:
                message = f"AnimationTree {tree.path} is nested in another, {outer[0].path}"
            elif player and first is not tree:
                message = f"AnimationTrees {first.path} and {tree.path} both drive {player}"
            else:
                continue
            # Two that come from one instanced scene are reported there.
            own = [n.layers[-1] for n in (tree, *outer, first) if n.layers[-1].file is self.file]
            if own:
                yield found_in(
                    own[0], "second-tree", "", message, "Keep one: each undoes the other."
                )


def _libraries(node: SceneNode) -> Iterator[tuple[str, tuple[TextFile, Any]]]:
    """Godot 4.6 writes `libraries/NAME = ...`, and earlier versions one dictionary."""
    for layer in node.layers:
        for key, value in layer.section.properties.items():
            if key.startswith("libraries/"):
                yield key.removeprefix("libraries/"), (layer.file, value)
            elif key == "libraries" and isinstance(value, dict):
                yield from ((str(name), (layer.file, each)) for name, each in value.items())


def _parameters(node: SceneNode, tree: Tree) -> Iterator[Finding]:
    layer, opaque = node.layers[-1], tuple(tree.opaque)
    lines = layer.section.lines
    has_root = any("tree_root" in each.section.lines for each in node.layers[:-1])
    for key in (key for key in lines if key.startswith("parameters/")):
        if key not in tree.parameters and not key.startswith(opaque):
            settable = sorted(p for p in tree.parameters if "/current_" not in p)
            message = f"{key} matches nothing in the tree, so Godot ignores it"
            yield found_in(layer, "unknown-parameter", key, message, suggest(key, settable))
        elif not has_root and lines[key] < lines.get("tree_root", 0):
            message = f"{key} comes before tree_root, so Godot ignores it"
            yield found_in(layer, "unknown-parameter", key, message, "Move it below tree_root.")
