"""A pose as a short list. It is all that a reader, or Godot, needs in order to show one."""

from msgspec import Struct

from rigtool.formats.sidecar import Track
from rigtool.playback.blend_space import Steps
from rigtool.playback.rules import BASE
from rigtool.playback.stack import Stack
from rigtool.playback.units import SUBTICKS


class Slot(Struct, frozen=True):
    """One track's share of a pose."""

    track: str
    time: int
    """Subticks from the track's start. Past its last key, that holds."""
    weight: float = 1.0
    """The base's add up to 1, and another layer's to how much it covers of those before it."""
    layer: int = BASE


def track_time(track: Track, time: int, *, loops: bool) -> int:
    return time % (track.frames * SUBTICKS) if loops else max(time, 0)


def stack_slots(
    tracks: dict[str, Track], layer: int, stack: Stack, blend: Steps, back: int
) -> list[Slot]:
    """As the stack was `back` subticks ago."""
    slots = []
    for playable, time, at, weight in stack.entries(blend, back):
        if playable:
            for name, share in playable.track_weights(at):
                shown = track_time(tracks[name], max(time - back, 0), loops=playable.loops)
                slots.append(Slot(name, shown, weight * share, layer))
    return slots
