"""Which state a character is in, on which tick. The other readers follow the same rules."""

from itertools import pairwise

from msgspec import Struct

from rigtool.errors import RigtoolError, suggest
from rigtool.formats.sidecar import Blend, Sidecar, State

Position = tuple[float, float]


class Layer(Struct, frozen=True):
    """One track's share of a pose."""

    track: str
    tick: int
    loops: bool
    weight: float = 1.0


class Playhead:
    """Call `advance()` once a tick, then `play()` if a new state starts on that tick.

    `copy.copy` of one is a snapshot for rollback.
    """

    def __init__(self, sidecar: Sidecar) -> None:
        self._sidecar = sidecar
        self._fades_s = {(link.source, link.to): link.fade for link in sidecar.transitions}
        self.state = sidecar.first_state
        self.tick = 0
        self.blend: Position = (0.0, 0.0)
        """The position in the state's blend space; in 1D, x alone counts."""
        self.previous: str | None = None
        """The state that is fading out."""
        self.previous_tick = 0
        self.previous_blend = self.blend
        self.fade_ticks = 0.0

    def play(self, state: str) -> None:
        """Start a state on this tick, fading from the current one. A running fade is cut."""
        self.facts(state)
        if self.tick > 0:  # else the current state never showed, and the older one fades out
            self.previous, self.previous_tick, self.previous_blend = (
                self.state,
                self.tick,
                self.blend,
            )
        self.state, self.tick = state, 0
        fade_s = self._fades_s.get((self.previous or "", state), self._sidecar.fade)
        self.fade_ticks = fade_s * self._sidecar.tick_rate
        self._end_fade()

    def seek(self, state: str, tick: int) -> None:
        """Jump to a state and tick, with no fade."""
        self.facts(state)
        self.state, self.tick, self.previous = state, max(tick, 0), None

    def advance(self) -> None:
        self.tick += 1
        self.previous_tick += 1
        self._end_fade()
        facts = self.facts()
        if facts.next is not None and self.tick >= facts.ticks:
            self.play(facts.next)

    def facts(self, state: str | None = None) -> State:
        """What the JSON says of a state; by default, of the current one."""
        name, states = self.state if state is None else state, self._sidecar.states
        if name not in states:
            raise RigtoolError(
                f"{self._sidecar.name} has no state {name!r}. {suggest(name, states)}"
            )
        return states[name]

    @property
    def invulnerable(self) -> bool:
        return any(0 <= self.tick - w.start < w.ticks for w in self.facts().invulnerable)

    def layers(self) -> list[Layer]:
        """The tracks that show now, in the order in which Godot blends them."""
        if self.previous is None:
            return _layers(self.facts(), self.tick, self.blend, 1.0)
        weight = (self.tick + 1) / self.fade_ticks
        fading = _layers(
            self.facts(self.previous), self.previous_tick, self.previous_blend, 1 - weight
        )
        return _layers(self.facts(), self.tick, self.blend, weight) + fading

    def _end_fade(self) -> None:
        if self.previous == self.state or self.tick + 1 >= self.fade_ticks - 1e-4:
            self.previous = None


def _layers(state: State, tick: int, position: Position, weight: float) -> list[Layer]:
    shares = blend_weights(state.blend, position) if state.blend else {0: 1.0}
    return [
        Layer(state.tracks[point], tick, state.loop != "none", weight * share)
        for point, share in sorted(shares.items())
        if share > 0
    ]


def blend_weights(blend: Blend, position: Position) -> dict[int, float]:
    """The weight of each point near `position`. Outside the points, the nearest edge counts."""
    points = [complex(*point) for point in blend.positions]
    at = complex(position[0], position[1] if blend.dimensions == 2 else 0)
    if blend.discrete or len(points) == 1:
        return {min(range(len(points)), key=lambda i: abs(points[i] - at)): 1.0}

    for corners in blend.triangles:
        a, b, c = (points[corner] - at for corner in corners)
        areas = [(p.conjugate() * q).imag for p, q in ((b, c), (c, a), (a, b))]
        if min(areas) >= 0 or max(areas) <= 0:
            return {corner: area / sum(areas) for corner, area in zip(corners, areas, strict=True)}

    order = sorted(range(len(points)), key=lambda i: points[i].real)
    edges = [(t[i], t[i - 1]) for t in blend.triangles for i in range(3)] or list(pairwise(order))

    def nearest(start: int, end: int) -> tuple[float, dict[int, float]]:
        span = points[end] - points[start]
        share = min(max(((at - points[start]) / span).real, 0.0), 1.0)
        return abs(points[start] + span * share - at), {start: 1 - share, end: share}

    return min((nearest(*edge) for edge in edges), key=lambda found: found[0])[1]
