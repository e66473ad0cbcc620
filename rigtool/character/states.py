"""Each state's and move's entry in the JSON."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from rigtool.character.blend_space import lay_out_blend
from rigtool.character.shapes import PointSet
from rigtool.edit.strike import Strike
from rigtool.errors import InputError, Key, suggest
from rigtool.formats import sidecar
from rigtool.manifest.load import Project
from rigtool.manifest.schema import MoveTable, Names, StateTable, listed
from rigtool.manifest.transitions import is_ending
from rigtool.maths.axes import Facing


def describe_states(
    project: Project,
    tracks_of: dict[str, list[str]],
    tracks: dict[str, sidecar.Track],
    links: list[sidecar.Link],
    points: PointSet,
    strikes: dict[str, Strike],
    facing: Facing,
) -> dict[str, sidecar.State]:
    """Hitboxes add their points to `points`."""
    states = {}
    for name, timeline in project.manifest.timelines().items():
        own = [tracks[track] for track in tracks_of[name]]
        state = states[name] = _plain_state(timeline, tracks_of[name], max(t.frames for t in own))
        if isinstance(timeline, StateTable) and timeline.blend:
            state.blend = lay_out_blend(project, name, own, facing)
        state.hits = [points.hitbox(hit, strikes[name].node) for hit in timeline.hits]
        state.switches = _switches(project, name, timeline, points.hurtboxes)
        _require_inside(project, name, timeline, state.ticks)
    _connect(states, links)
    return states


def _plain_state(timeline: StateTable | MoveTable, tracks: list[str], ticks: int) -> sidecar.State:
    return sidecar.State(
        tracks,
        ticks,
        timeline.loop_mode if isinstance(timeline, StateTable) else "none",
        is_move=isinstance(timeline, MoveTable),
        invulnerable=[sidecar.Window(each.start, each.ticks) for each in timeline.invulnerable],
        layer=timeline.layer,
        events=[sidecar.Cue(each.tick, each.name, each.data) for each in timeline.events],
        cancel=[sidecar.Cancel(w.start, w.ticks, listed(w.into)) for w in timeline.cancel],
        tags=listed(timeline.tags),
        data=timeline.data,
    )


def _connect(states: dict[str, sidecar.State], links: list[sidecar.Link]) -> None:
    """Where each state goes at its end, and what takes a state off its layer."""
    enders: dict[str, set[str]] = {name: set() for name, state in states.items() if state.layer}
    for link in links:
        source, target = states[link.source], states[link.to]
        if is_ending(link):
            source.stops = source.layer != target.layer
            source.next = None if source.stops else link.to
        elif source.layer and target.loop == "none":  # a change of gait leaves the arms alone
            enders[link.source].add(link.to)
    moves = [name for name, state in states.items() if state.is_move]
    for name, found in enders.items():
        for window in states[name].cancel:
            found.update(window.into, moves if "*" in window.into else ())
        others = found - {"*"}
        states[name].ended_by = sorted(n for n in others if states[n].layer != states[name].layer)


def _switches(
    project: Project, name: str, timeline: StateTable | MoveTable, hurtboxes: list[sidecar.Hurtbox]
) -> list[sidecar.Switch]:
    labels = [(box.name, *box.tags) for box in hurtboxes]

    def indices(patterns: Names, key: Key) -> list[int]:
        found: set[int] = set()
        for pattern in listed(patterns):
            matches = {index for index, own in enumerate(labels) if is_named(own, pattern)}
            if not matches:
                known = dict.fromkeys(label for own in labels for label in own)
                cause = f"no hurtbox has the name or tag {pattern!r}"
                raise InputError(project.path, cause, suggest(pattern, known), key=key)
            found |= matches
        return sorted(found)

    switches = []
    for index, each in enumerate(timeline.hurtboxes):
        key = (*project.manifest.key_of(name), "hurtboxes", index)
        off, on = indices(each.off, (*key, "off")), indices(each.on, (*key, "on"))
        switches.append(sidecar.Switch(each.start, each.ticks, off, on))
    return switches


def is_named(labels: Iterable[str], pattern: str) -> bool:
    return any(label == pattern or fnmatchcase(label, pattern) for label in labels)


def _require_inside(
    project: Project, name: str, timeline: StateTable | MoveTable, ticks: int
) -> None:
    """An event or window that starts after the last tick would never happen."""
    starts = {
        "events": [event.tick for event in timeline.events],
        "cancel": [window.start for window in timeline.cancel],
        "hurtboxes": [switch.start for switch in timeline.hurtboxes],
    }
    for kind, own in starts.items():
        for index, start in enumerate(own):
            if start >= ticks:
                cause, fix = f"tick {start} is past its end", f"Its ticks are 0 to {ticks - 1}."
                key = (*project.manifest.key_of(name), kind, index)
                raise InputError(project.path, cause, fix, key=key)
