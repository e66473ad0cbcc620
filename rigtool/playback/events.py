"""Which events lie between two moments of a state."""

from copy import deepcopy

from msgspec import Struct

from rigtool.formats.sidecar import Cue, Data, Track
from rigtool.playback.blend_space import Steps
from rigtool.playback.rules import BASE, Playable
from rigtool.playback.units import SUBTICKS


class Event(Struct, frozen=True):
    name: str
    state: str
    tick: int
    """Within the state, or within one lap of it."""
    data: Data


def crossed_events(
    tracks: dict[str, Track], playable: Playable, blend: Steps, after: int, until: int
) -> list[Event]:
    """Those later than `after` and not later than `until`, in order of time."""
    timelines = [(playable.state.events, playable.length)]
    if playable.layer == BASE:  # the feet are the base's; of a blend, the heaviest track's
        heaviest = playable.state.tracks[0]
        if playable.space:
            heaviest, _ = max(playable.track_weights(blend), key=lambda found: found[1])
        timelines.append((tracks[heaviest].events, tracks[heaviest].frames * SUBTICKS))
    crossed: list[tuple[int, Cue]] = []
    for cues, period in timelines:
        for cue in cues:
            time = cue.tick * SUBTICKS
            if playable.loops:
                first = time + ((after - time) // period + 1) * period
                crossed += [(each, cue) for each in range(first, until + 1, period)]
            elif after < time <= until:
                crossed.append((time, cue))
    if not crossed:
        return []
    crossed.sort(key=lambda found: found[0])
    return [Event(cue.name, playable.name, cue.tick, deepcopy(cue.data)) for _, cue in crossed]
