"""A character's JSON, as the tables that a playhead looks things up in."""

from msgspec import Struct

from rigtool.errors import RigtoolError, suggest
from rigtool.formats.sidecar import Link, Sidecar, State
from rigtool.playback.blend_space import BlendSpace, Steps, steps_per_unit
from rigtool.playback.units import MOST_SPAN, SUBTICKS, to_steps
from rigtool.playback.windows import is_open

BASE = 0
"""The index of the layer that is the whole body. The manifest's layers follow it."""


class Guard(Struct, frozen=True):
    """A transition that is taken while some conditions are set."""

    to: str
    conditions: int
    """A bit for each."""
    at_end: bool


class Playable(Struct, eq=False):
    """A state or move."""

    name: str
    number: int
    """From 1, in the JSON's order. 0 stands for an empty layer."""
    state: State
    layer: int
    loops: bool
    length: int
    """Subticks."""
    space: BlendSpace | None
    fades: dict[str, int] = {}
    """Subticks, by the state that a transition leads to."""
    requests: set[str] = set()
    """The states that a transition leads to on request."""
    guards: list[Guard] = []

    def track_weights(self, blend: Steps) -> list[tuple[str, float]]:
        if self.space is None:
            return [(self.state.tracks[0], 1.0)]
        return [(self.state.tracks[point], weight) for point, weight in self.space.weights(blend)]

    def window_tick(self, time: int) -> int:
        """The tick that windows go by: a loop's come round on each lap."""
        return (time % self.length if self.loops else time) // SUBTICKS

    def hands_over_by(self, time: int) -> bool:
        """Whether it has ended by then, and gives way to its next state or to the layers below."""
        return time >= self.length and bool(self.state.next or self.state.stops)

    def allows(self, wanted: str, time: int) -> bool:
        """Whether it may be left for `wanted`. A cancel window that names a state governs it."""
        tick, windows = self.window_tick(time), self.state.cancel
        open_now = (window for window in windows if is_open(window, tick))
        if any(wanted in window.into or "*" in window.into for window in open_now):
            return True
        return wanted in self.requests and not any(wanted in window.into for window in windows)


class Rules:
    """Shared by all the playheads of a character, and never changed."""

    def __init__(self, sidecar: Sidecar) -> None:
        self.sidecar = sidecar
        self.layer_names = [None, *(layer.name for layer in sidecar.layers)]
        self.layer_fades = [
            self._subticks(fade_s) for fade_s in (sidecar.fade, *(e.fade for e in sidecar.layers))
        ]
        spaces = [state.blend for state in sidecar.states.values() if state.blend]
        self.blend_steps_per_unit = steps_per_unit(spaces)
        self.numbered: list[Playable | None] = [None]
        self._by_name: dict[str, Playable] = {}
        for name, state in sidecar.states.items():
            self._add_state(name, state)
        self.condition_bits: dict[str, int] = {}
        """An expression counts as a condition named by its text. Only Godot can work it out."""
        for link in sidecar.transitions:
            self._add_link(link)
        own_fades = (fade for each in self._by_name.values() for fade in each.fades.values())
        self.fades = sorted({*self.layer_fades, *own_fades})
        """Each length that a fade can have."""

    def playable(self, name: str) -> Playable:
        if name not in self._by_name:
            raise self.unknown("state", name, list(self._by_name))
        return self._by_name[name]

    def layer(self, name: str) -> int:
        if name not in self.layer_names[1:]:
            raise self.unknown("layer", name, [layer.name for layer in self.sidecar.layers])
        return self.layer_names.index(name)

    def fade(self, layer: int, old: Playable | None, new: Playable | None) -> int:
        usual = self.layer_fades[layer]
        return old.fades.get(new.name, usual) if old and new else usual

    def unknown(self, kind: str, name: str, known: list[str]) -> RigtoolError:
        return RigtoolError(f"{self.sidecar.name} has no {kind} {name!r}. {suggest(name, known)}")

    def _subticks(self, seconds: float) -> int:
        return to_steps(seconds, self.sidecar.tick_rate * SUBTICKS, 0, MOST_SPAN)

    def _add_state(self, name: str, state: State) -> None:
        self._by_name[name] = Playable(
            name,
            len(self.numbered),
            state,
            self.layer_names.index(state.layer),
            state.loop != "none",
            state.ticks * SUBTICKS,
            BlendSpace(state.blend, self.blend_steps_per_unit) if state.blend else None,
        )
        self.numbered.append(self._by_name[name])

    def _add_link(self, link: Link) -> None:
        source, needed = self._by_name[link.source], 0
        source.fades[link.to] = self._subticks(link.fade)
        for name in filter(None, (link.condition, link.expression)):
            needed |= self.condition_bits.setdefault(name, 1 << len(self.condition_bits))
        if needed:
            source.guards.append(Guard(link.to, needed, link.at_end))
        if not link.at_end:
            source.requests.add(link.to)
