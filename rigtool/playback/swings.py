"""Which hit windows were open during a fighter's last tick, and for which part of it."""

from collections.abc import Iterator

from msgspec import Struct

from rigtool.formats.sidecar import Hitbox
from rigtool.playback.placement import Placement
from rigtool.playback.rules import Playable
from rigtool.playback.units import SUBTICKS

WindowKey = tuple[str, int, int, int, int]
"""One opening of one window: the state, its serial, the lap, the window's start and its ticks."""


class Swing(Struct, frozen=True):
    """The hitboxes of one window, from `first` to `last`: 0 is the tick before, and 1 is now."""

    playable: Playable
    key: WindowKey
    hitboxes: list[Hitbox]
    first: float
    last: float


def open_swings(now: Placement, earlier: Placement | None) -> list[Swing]:
    """`earlier` is the tick before, if the fighter came from there in the ordinary way."""
    step = now.playhead.dials.step
    swings: list[Swing] = []
    for layer, stack in enumerate(now.playhead.stacks):
        then = earlier.playhead.stacks[layer] if earlier else None
        goes_on = then is not None and then.serial == stack.serial
        # At speed, a move can cross its last ticks and end within one step.
        if then and then.playable and not goes_on and not then.playable.loops:
            end = then.time + step
            if end >= then.playable.length:
                swings += _swings(then.playable, then.serial, end, step, is_swept=True)
        if stack.playable:
            is_swept = goes_on or (earlier is not None and step > 0)
            swings += _swings(stack.playable, stack.serial, stack.time, step, is_swept=is_swept)
    return swings


def _swings(
    playable: Playable, serial: int, time: int, step: int, *, is_swept: bool
) -> Iterator[Swing]:
    if not playable.state.hits:
        return
    windows: dict[tuple[int, int], list[Hitbox]] = {}
    for hitbox in playable.state.hits:
        windows.setdefault((hitbox.start, hitbox.ticks), []).append(hitbox)
    since = time - step if is_swept else time
    laps = range(max(since, 0) // playable.length, time // playable.length + 1)
    for lap in laps if playable.loops else [0]:
        for (start, ticks), hitboxes in windows.items():
            opens = lap * playable.length + start * SUBTICKS
            last_open = opens + (ticks - 1) * SUBTICKS
            if opens <= time < last_open + SUBTICKS:
                until = time
            elif since < last_open <= time:  # it closed within the step
                until = last_open
            else:
                continue
            first, last = float(not is_swept), 1.0  # frozen, only the body moves
            if time > since:
                first, last = (max(opens, since) - since) / step, (until - since) / step
            yield Swing(playable, (playable.name, serial, lap, start, ticks), hitboxes, first, last)
