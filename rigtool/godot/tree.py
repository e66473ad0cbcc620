"""The AnimationTree's root resource, `NAME_tree.tres`."""

import hashlib
from typing import Any

from rigtool.formats.sidecar import Blend, Sidecar, State
from rigtool.godot.text import Call, Section, StringName

_EARLY_S = 1e-11
"""A loop's timeline is this much short, so that a sum of ticks is past its end, never just shy."""
_AT_END, _AUTO = 2, 2
_ROWS, _COLUMN_WIDTH, _ROW_HEIGHT = 10, 300, 70


def tree_sections(sidecar: Sidecar) -> list[Section]:
    """The resource's sections; the heading comes first."""
    tree = _Tree(sidecar)
    if sidecar.blend_is_root:
        [(name, state)] = sidecar.states.items()
        kind, properties = tree.state_node(name, state)
    else:
        kind, properties = "AnimationNodeStateMachine", tree.state_machine()
    heading = Section("gd_resource", {"type": kind, "format": 3})
    return [heading, *tree.resources.values(), Section("resource", {}, properties)]


def tree_parameters(sidecar: Sidecar) -> dict[str, Any]:
    """The parameters that belong on the AnimationTree node, with their first values."""
    parameters: dict[str, Any] = {}
    for name, state in sidecar.states.items():
        prefix = "parameters" if sidecar.blend_is_root else f"parameters/{name}"
        if state.blend:
            parameters[f"{prefix}/blend_position"] = _place(state.blend, state.blend.positions[0])
        else:
            parameters[f"{prefix}/TimeScale/scale"] = sidecar.tracks[state.tracks[0]].time_scale
    return parameters


class _Tree:
    def __init__(self, sidecar: Sidecar) -> None:
        self.sidecar = sidecar
        self.resources: dict[str, Section] = {}
        # Godot allows no transition from a state to itself, so one that repeats loops instead.
        self.links = [link for link in sidecar.transitions if link.source != link.to]
        self.end_fades_s = {t.source: t.fade for t in reversed(self.links) if t.at_end}

    def add(self, kind: str, owner: object, properties: dict[str, Any]) -> Call:
        """A sub-resource whose id depends on its owner alone, so that rebuilds keep it."""
        code = hashlib.sha256(repr(owner).encode()).hexdigest()[:10]
        name = f"{kind.removeprefix('AnimationNode')}_{code}"
        self.resources[name] = Section("sub_resource", {"type": kind, "id": name}, properties)
        return Call("SubResource", (name,))

    def state_machine(self) -> dict[str, Any]:
        states = self.sidecar.states
        properties: dict[str, Any] = {"states/Start/position": _vector(100, 100)}
        for name, position in _layout(states).items():
            kind, own = self.state_node(name, states[name])
            properties[f"states/{name}/node"] = self.add(kind, name, own)
            properties[f"states/{name}/position"] = position
        properties["states/End/position"] = _vector(100, 100 + _ROW_HEIGHT * _ROWS)

        kind = "AnimationNodeStateMachineTransition"
        links: list[Any] = [
            "Start",
            self.sidecar.first_state,
            self.add(kind, "Start", {"advance_mode": _AUTO}),
        ]
        for link in self.links:
            own = {"xfade_time": link.fade}
            if link.at_end:
                own["switch_mode"] = _AT_END
                if _loops(link.source, states[link.source]):
                    own["break_loop_at_end"] = True  # or else a loop never ends
            if link.at_end or link.condition or link.expression:
                own["advance_mode"] = _AUTO
            if link.condition:
                own["advance_condition"] = StringName(link.condition)
            if link.expression:
                own["advance_expression"] = link.expression
            # Each has its own resource, so that editing one in Godot doesn't change the others.
            links += [link.source, link.to, self.add(kind, (link.source, link.to), own)]
        return properties | {"transitions": links}

    def state_node(self, name: str, state: State) -> tuple[str, dict[str, Any]]:
        clips = [self.clip_node(name, state, index) for index in range(len(state.tracks))]
        if state.blend:
            kind = f"AnimationNodeBlendSpace{state.blend.dimensions}D"
            return kind, _blend_space(state.blend, clips)
        scale, clip, output = map(StringName, ("TimeScale", "Animation", "output"))
        return "AnimationNodeBlendTree", {
            "nodes/output/position": _vector(700, 100),
            "nodes/Animation/node": clips[0],
            "nodes/Animation/position": _vector(100, 100),
            "nodes/TimeScale/node": self.add("AnimationNodeTimeScale", name, {}),
            "nodes/TimeScale/position": _vector(400, 100),
            "node_connections": [scale, 0, clip, output, 0, scale],
        }

    def clip_node(self, name: str, state: State, index: int) -> Call:
        track = state.tracks[index]
        length_s = self.sidecar.tracks[track].frames / self.sidecar.tick_rate
        loops = _loops(name, state)
        if loops and state.next in (None, name):
            length_s -= _EARLY_S
        else:
            # Godot starts an at-end fade that long before the end, which would eat the last ticks.
            fade_s = self.end_fades_s.get(name, 0.0)
            # It leaves a loop at least a tick before the end.
            length_s += max(fade_s, 1 / self.sidecar.tick_rate) if loops else fade_s
        properties = {
            "animation": StringName(track),
            "use_custom_timeline": True,
            "timeline_length": length_s,
            "stretch_time_scale": False,
            "start_offset": 0.0,
            "loop_mode": int(loops),  # a ping-pong track holds both directions
        }
        return self.add("AnimationNodeAnimation", (name, index), properties)


def _loops(name: str, state: State) -> bool:
    return state.loop != "none" or state.next == name


def _blend_space(blend: Blend, clips: list[Call]) -> dict[str, Any]:
    properties: dict[str, Any] = {"auto_triangles": False} if blend.dimensions == 2 else {}
    for index, (clip, position) in enumerate(zip(clips, blend.positions, strict=True)):
        properties[f"blend_point_{index}/node"] = clip
        properties[f"blend_point_{index}/pos"] = _place(blend, position)
    if blend.dimensions == 2:
        properties["triangles"] = Call("PackedInt32Array", sum(blend.triangles, ()))
    low, high = (_place(blend, corner) for corner in blend.bounds)
    # Godot clamps each bound against the other, so the one that moves away goes first.
    bounds = [("min_space", low), ("max_space", high)]
    properties |= dict(bounds[::-1] if min(blend.bounds[1]) > -1 else bounds)
    # `sync` keeps every point's clip on the state's tick, whatever its weight.
    return properties | {"blend_mode": int(blend.discrete), "sync": True}


def _layout(states: dict[str, State]) -> dict[str, Call]:
    """Columns from left to right: loops, then other states, then moves."""
    groups: list[list[str]] = [[], [], []]
    for name, state in states.items():
        groups[2 if state.is_move else int(state.loop == "none")].append(name)
    columns = [group[top : top + _ROWS] for group in groups for top in range(0, len(group), _ROWS)]
    places = {
        # Stepping sideways keeps arrows within a column from lying on one another.
        name: _vector(100 + _COLUMN_WIDTH * (x + 1) + 60 * (y % 2), 100 + _ROW_HEIGHT * y)
        for x, column in enumerate(columns)
        for y, name in enumerate(column)
    }
    return {name: places[name] for name in states}


def _place(blend: Blend, position: tuple[float, float]) -> Call | float:
    return _vector(*position) if blend.dimensions == 2 else position[0]


def _vector(x: float, y: float) -> Call:
    return Call("Vector2", (x, y))
