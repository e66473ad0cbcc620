"""The nodes of an AnimationTree: their faults, their parameters and the clips they ask for."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rigtool import limits
from rigtool.checks.findings import Finding
from rigtool.checks.resources import found_in
from rigtool.errors import suggest
from rigtool.godot.resources import Files, Resource, TextFile
from rigtool.godot.text import Call

UNREACHABLE_FIX = "Add a transition to it, or it can only be cut to with no fade."

_EVERY_NODE = ("current_length", "current_position", "current_delta")
_PARAMETERS = {
    "Animation": "backward",
    "BlendTree": "",
    "BlendSpace1D": "blend_position closest",
    "BlendSpace2D": "blend_position closest",
    "StateMachine": "playback",
    "OneShot": "active internal_active request fade_in_remaining fade_out_remaining"
    " time_to_restart",
    "Add2": "add_amount",
    "Add3": "add_amount",
    "Sub2": "sub_amount",
    "Blend2": "blend_amount",
    "Blend3": "blend_amount",
    "TimeScale": "scale",
    "TimeSeek": "seek_request",
    "Transition": "current_state transition_request current_index prev_index prev_xfading",
}
_CHILD = re.compile(r"(?:(?:states|nodes)/(.+)|blend_point_(\d+))/node", re.DOTALL)
_MOST_DEPTH = 100
_AT_END = 2


def unreachable(states: list[str], links: Iterable[tuple[str, str]], start: str) -> list[str]:
    targets: dict[str, list[str]] = {}
    for source, target in links:
        targets.setdefault(source, []).append(target)
    reached, queue = {start}, [start]
    while queue:
        new = set(targets.get(queue.pop(), ())) - reached
        reached |= new
        queue += new
    return [name for name in states if name not in reached]


def unreachable_text(state: str) -> str:
    return f"no transitions lead from the start to state {state!r}"


class Tree:
    """The result of walking down from a tree's root."""

    def __init__(self, files: Files, root: Resource) -> None:
        self._files, self._visits = files, 0
        self.findings: list[Finding] = []
        self.clips: dict[str, list[tuple[Resource, str]]] = {}
        """For each clip, the nodes that ask for it, with their paths in the tree."""
        self.states: dict[str, set[str]] = {}
        """The clips that each state asks for."""
        self.ending: set[str] = set()
        """The paths of the nodes that are meant to end: a transition or a OneShot waits for it."""
        self.parameters: set[str] = set()
        self.opaque: list[str] = []
        """Parameter paths below which anything may be: scripted nodes, and binary files."""
        self.files: dict[Path, TextFile] = {}
        """Those that its nodes are in."""
        self._visit(root, (), ())

    def _visit(self, node: Resource, path: tuple[str, ...], above: tuple[int, ...]) -> None:
        self._visits += 1
        self.files[node.file.path] = node.file
        limits.enforce(node.file.path, "nodes in a tree", self._visits, limits.NODES)
        limits.enforce(node.file.path, "levels in a tree", len(path), _MOST_DEPTH)
        kind, properties = node.type.removeprefix("AnimationNode"), node.section.properties
        prefix, label = "/".join(("parameters", *path, "")), "/".join(path) or "the root"
        if kind not in _PARAMETERS or "script" in properties:
            self.opaque.append(prefix)
            what = "has a script" if "script" in properties else f"is a {node.type}"
            message = f"{label} {what}, so its parameters and what it plays were not checked"
            self.findings.append(
                found_in(node, "not-checked", "script", message, "Test it in Godot.")
            )
        self.parameters |= {prefix + p for p in (*_EVERY_NODE, *_PARAMETERS.get(kind, "").split())}
        children = {m[1] or m[2]: m[0] for m in map(_CHILD.fullmatch, properties) if m}

        if kind == "Animation":
            self.clips.setdefault(str(properties.get("animation", "")), []).append((node, label))
            for name in self.states.keys() & path:
                self.states[name].add(str(properties.get("animation", "")))
        elif kind == "BlendTree":
            self.findings += _connections(node, list(children), label)
            self.ending |= {"/".join((*path, name)) for name in self._shots(node, children)}
        elif kind == "StateMachine":
            self.findings += self._state_machine(node, children, prefix)
        elif kind in ("BlendSpace1D", "BlendSpace2D") and (cause := _degenerate(node, children)):
            fix = "Spread its points out; points on one line belong in a BlendSpace1D."
            self.findings.append(
                found_in(node, "degenerate-blend", "", f"blend space {label} {cause}", fix)
            )
        for key in properties:
            if key.startswith("parameters/"):
                message = f"{key} is set on a resource, where Godot ignores it"
                fix = "Move it to the AnimationTree node, below tree_root."
                self.findings.append(found_in(node, "unknown-parameter", key, message, fix))

        above = (*above, id(node.section))
        for name, key in children.items():
            child = self._files.resource(node.file, properties[key])
            if child is None:
                self.opaque.append(f"{prefix}{name}/")
                if self._files.locate(node.file, node.file.external(properties[key])):
                    message = f"{key} can't be read, so it was not checked"
                    self.findings.append(
                        found_in(node, "not-checked", key, message, "Use a .tres.")
                    )
            elif id(child.section) in above:
                message = f"{key} refers to a node that contains it"
                self.findings.append(
                    found_in(node, "broken-connection", key, message, "Correct the id.")
                )
            else:
                self._visit(child, (*path, name), above)

    def _shots(self, node: Resource, children: dict[str, str]) -> Iterator[str]:
        """The nodes of a blend tree that lead into the second input of a OneShot."""
        links = list(_triples(node.section.properties.get("node_connections")))
        waiting = []
        for into, port, source in links:
            value = node.section.properties.get(children.get(str(into), ""))
            target = self._files.resource(node.file, value)
            if port == 1 and target and target.type == "AnimationNodeOneShot":
                waiting.append(str(source))
        for name in waiting:
            yield name
            waiting += {str(source) for into, _, source in links if into == name} - set(waiting)

    def _state_machine(
        self, node: Resource, states: dict[str, str], prefix: str
    ) -> Iterator[Finding]:
        for name in states.keys() - {"Start", "End"}:
            self.states.setdefault(name, set())
        known, links = {"Start", "End", *states}, dict[tuple[str, str], None]()
        for source, target, value in _triples(node.section.properties.get("transitions")):
            link = str(source), str(target)
            what = f"the transition from {link[0]!r} to {link[1]!r}"
            for name in link:
                if name not in known:
                    message = f"there is no state {name!r}, for {what}"
                    yield found_in(
                        node, "missing-state", "transitions", message, suggest(name, states)
                    )
            if link in links:
                message, fix = f"{what} is listed twice", "Remove one; Godot uses the first."
                yield found_in(node, "duplicate-transition", "transitions", message, fix)
            links[link] = None
            if transition := self._files.resource(node.file, value):
                if transition.section.properties.get("switch_mode") == _AT_END:
                    self.ending.add(prefix.removeprefix("parameters/") + link[0])
                condition = transition.section.properties.get("advance_condition")
                self.parameters |= {f"{prefix}conditions/{condition}"} if condition else set()
        if states and not any(source == "Start" for source, _ in links):
            message = "no transition leaves Start, so nothing plays until code starts a state"
            yield found_in(node, "unreachable-state", "transitions", message, "Add one from Start.")
            return
        for name in unreachable([s for s in states if s not in ("Start", "End")], links, "Start"):
            yield found_in(
                node, "unreachable-state", states[name], unreachable_text(name), UNREACHABLE_FIX
            )


def _triples(value: Any) -> Iterator[tuple[Any, Any, Any]]:
    items = value if isinstance(value, list) else []
    return zip(items[::3], items[1::3], items[2::3], strict=False)


def _connections(node: Resource, names: list[str], label: str) -> Iterator[Finding]:
    key, known = "node_connections", {"output", *names}
    links = [(str(a), str(b)) for a, _, b in _triples(node.section.properties.get(key))]
    for name in (name for link in links for name in link if name not in known):
        message = f"blend tree {label} connects {name!r}, which is not one of its nodes"
        yield found_in(node, "broken-connection", key, message, suggest(name, names))
    if not any(into == "output" for into, _ in links):
        message = f"nothing is connected to the output of blend tree {label}, so it plays nothing"
        yield found_in(node, "broken-connection", key, message, "Connect a node to its output.")


def _degenerate(node: Resource, children: dict[str, str]) -> str | None:
    """Why some of a blend space's clips can't play."""
    properties = node.section.properties
    points = np.array([_position(properties.get(f"blend_point_{i}/pos")) for i in children])
    if not children:
        return "has no points"
    if len(np.unique(points, axis=0)) < len(points):
        return "has two points in one place"
    if node.type.endswith("1D") or properties.get("blend_mode"):  # the nearest point plays
        return None
    sizes = np.linalg.svd(points - points[0], compute_uv=False)
    if len(points) < 3 or sizes[1] <= 1e-6 * sizes[0]:
        return "has all its points on one line, so it plays nothing"
    triangles = properties.get("triangles")
    if properties.get("auto_triangles") is False and not getattr(triangles, "args", triangles):
        return "has auto_triangles off and no triangles, so it plays nothing"
    return None


def _position(value: Any) -> list[float]:
    parts = [*(value.args if isinstance(value, Call) else [value]), 0, 0][:2]
    return [float(p) if isinstance(p, int | float) and abs(p) < 1e30 else 0.0 for p in parts]
