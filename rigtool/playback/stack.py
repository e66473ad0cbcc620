"""What one layer shows: a state, fading in over whatever the layer showed before."""

from msgspec import Struct
from msgspec.structs import replace

from rigtool.playback.blend_space import Steps
from rigtool.playback.rules import Playable, Rules
from rigtool.playback.units import ALL_SHARES, MOST_TIME, SERIALS, SUBTICKS


class Outgoing(Struct, frozen=True):
    """A state that is fading out. It plays on, in the blend position where it was left."""

    playable: Playable | None
    time: int
    share: int
    """Its part of all that is fading out: at least 1, and about ALL_SHARES for them all."""
    blend: Steps
    """0 on the axes that the state doesn't have."""


class Stack(Struct):
    """Times are subticks. The outgoing states keep their proportions, so no weight ever changes
    faster than in a plain fade."""

    playable: Playable | None = None
    """None lets the layers below show."""
    time: int = 0
    serial: int = 0
    """Counts the starts, so that a state that restarts can be told from one that goes on."""
    is_fresh: bool = False
    """It started after the last tick was shown, so the next to start takes its place."""
    outgoing: tuple[Outgoing, ...] = ()
    """Newest first."""
    fade: int = 0
    lead: int = 0
    """How far the fade had got at time 0. It and `fade` are 0 if nothing is outgoing."""

    @property
    def is_idle(self) -> bool:
        return self.playable is None and not self.outgoing

    def weight(self, back: int = 0) -> float:
        """Of the current state, `back` subticks ago."""
        if not self.outgoing:
            return 1.0
        if self.fade == 0:
            return float(back <= self.time)
        return min(max(self.lead + self.time - back, 0), self.fade) / self.fade

    def entries(
        self, blend: Steps, back: int = 0
    ) -> list[tuple[Playable | None, int, Steps, float]]:
        """(state, time, blend position, weight), in the order in which Godot blends them."""
        weight = self.weight(back)
        found = [(self.playable, self.time, blend, weight)] if weight > 0 else []
        if weight < 1:
            per_share = (1 - weight) / sum(each.share for each in self.outgoing)
            found += [(e.playable, e.time, e.blend, e.share * per_share) for e in self.outgoing]
        return found

    def retire(self, blend: Steps, back: int) -> None:
        """Make all that it shows outgoing, with the weights of `back` subticks ago.

        A new fade takes this tick's step instead of the old one, not as well.
        """
        older = _sharing(self.outgoing, ALL_SHARES * self._fade_left(back) // max(self.fade, 1))
        axes = blend_axes(self.playable)
        left_at = blend[0] if axes >= 1 else 0, blend[1] if axes == 2 else 0
        share = ALL_SHARES - sum(each.share for each in older)
        self.keep((Outgoing(self.playable, self.time, share, left_at), *older))

    def start(self, rules: Rules, layer: int, playable: Playable | None) -> None:
        """Put a state on time 0, in place of the current one. Its `lead` is left at 0."""
        self.playable, self.time, self.lead, self.is_fresh = playable, 0, 0, True
        self.serial = (self.serial + 1) % SERIALS
        if self.outgoing:
            self.fade = rules.fade(layer, self.outgoing[0].playable, playable)

    def settle(self) -> None:
        """Before a tick. A fade that ended on the last one stayed until now, for looking back."""
        self.is_fresh = False
        if self.outgoing and self.lead + self.time >= self.fade:
            self.keep(())
        if self.is_idle:
            self.time = self.serial = 0

    def move(self, step: int) -> None:
        self.time = _later(self.playable, self.time, step)
        if self.outgoing:
            self.outgoing = tuple(
                replace(each, time=_later(each.playable, each.time, step)) for each in self.outgoing
            )

    def keep(self, outgoing: tuple[Outgoing, ...]) -> None:
        self.outgoing = _sharing(outgoing, ALL_SHARES)
        if not outgoing:
            self.fade = self.lead = 0

    def shown_share(self, index: int) -> int:
        """An outgoing state's weight, out of ALL_SHARES."""
        return self.outgoing[index].share * self._fade_left() // max(self.fade, 1)

    def drop(self, index: int) -> None:
        """Make room. The current state takes the weight, so that no other state's changes."""
        self.lead += self.shown_share(index) * self.fade // ALL_SHARES
        self.keep(self.outgoing[:index] + self.outgoing[index + 1 :])

    def _fade_left(self, back: int = 0) -> int:
        return min(max(self.fade - self.lead - self.time + back, 0), self.fade)


def blend_axes(playable: Playable | None) -> int:
    return playable.space.dimensions if playable and playable.space else 0


def _later(playable: Playable | None, time: int, step: int) -> int:
    time += step
    if time < MOST_TIME:
        return time
    period = playable.length if playable else SUBTICKS
    return time % period + period


def _sharing(outgoing: tuple[Outgoing, ...], total: int) -> tuple[Outgoing, ...]:
    """In the same proportions, with shares that add up to `total` at most."""
    before = sum(each.share for each in outgoing)
    scaled = (replace(each, share=each.share * total // before) for each in outgoing)
    return tuple(each for each in scaled if each.share > 0)
