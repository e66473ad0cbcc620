"""The rules between a manifest's keys, which its types alone can't state."""

import re
from collections.abc import Iterator
from pathlib import Path

from rigtool.errors import Fault, InputError, Key, suggest
from rigtool.manifest.existing import uses_faults
from rigtool.manifest.prop_rules import prop_faults
from rigtool.manifest.schema import Manifest, StateTable, listed
from rigtool.manifest.timeline_rules import timeline_faults
from rigtool.manifest.transitions import (
    LINK_KEYS,
    Pair,
    endings,
    is_ending,
    is_guarded,
    own_transitions,
    sources_of,
)

RESERVED_STATES = ("Start", "End", "conditions", "playback")
UNSAFE_IN_FILE_NAME = re.compile(
    r'[<>:"/\\|?*\0-\x1f]|^[. ]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?=$|\.)', re.IGNORECASE
)
_LONGEST_NAME_BYTES = 200


def validate(manifest: Manifest, path: Path) -> None:
    for key, cause, fix in _faults(manifest):
        raise InputError(path, cause, fix, key=key)


def _faults(manifest: Manifest) -> Iterator[Fault]:
    too_long = len(manifest.name.encode()) > _LONGEST_NAME_BYTES
    if too_long or UNSAFE_IN_FILE_NAME.search(manifest.name):
        cause = f"{manifest.name!r} can't be a file's name"
        yield ("name",), cause, "Use letters, digits, - and _."
    for file in listed(manifest.constants):
        if not file.endswith((".gd", ".cs")):
            yield ("constants",), f"{file!r} is neither GDScript nor C#", "End it in .gd or .cs."
    yield from _root_motion_faults(manifest)
    yield from uses_faults(manifest.uses)

    names = [*manifest.states, *manifest.moves]
    known = set(names)
    for name in names:
        key = manifest.key_of(name)
        if name in RESERVED_STATES or re.search("[/\0]", name):
            yield key, f"Godot doesn't allow a state named {name!r}", "Rename it."
        if name in manifest.states and name in manifest.moves:
            yield key, f"{name!r} is both a state and a move", "Rename one of them."
    for key, name in _references(manifest):
        if name not in known:
            yield key, f"there is no state or move {name!r}", suggest(name, names)
    for name, state in manifest.states.items():
        for cause, fix in _state_faults(state, alone=len(names) == 1):
            yield ("states", name), cause, fix
    yield from timeline_faults(manifest)
    yield from prop_faults(manifest)
    yield from _transition_faults(manifest)
    yield from _contradictions(manifest)


def _root_motion_faults(manifest: Manifest) -> Iterator[Fault]:
    choices: dict[Key, object] = {("root_motion",): manifest.root_motion}
    for name, edit in manifest.clips.items():
        choices["clips", name, "root_motion"] = edit.root_motion
    for key, choice in choices.items():
        if isinstance(choice, list) and "none" in choice and len(set(choice)) > 1:
            yield key, 'it lists "none" beside motions to take out', "Keep one or the other."


def _references(manifest: Manifest) -> Iterator[tuple[Key, str]]:
    for name, state in manifest.states.items():
        yield from ((("states", name, "next"), other) for other in listed(state.next or None))
        yield from ((("states", name, "release"), other) for other in listed(state.release))
    for name, move in manifest.moves.items():
        yield from ((("moves", name, "from"), other) for other in listed(move.sources))
        yield from ((("moves", name, "combo"), other) for other in listed(move.combo))
        yield from ((("moves", name, "next"), other) for other in listed(move.next or None))
    for index, transition in enumerate(manifest.transitions):
        sources = [name for name in listed(transition.sources) if name != "*"]
        yield from ((("transitions", index, "from"), other) for other in sources)
        yield ("transitions", index, "to"), transition.to


def _state_faults(state: StateTable, *, alone: bool) -> Iterator[tuple[str, str]]:
    if state.blend and state.clip:
        yield "it has both `clip` and `blend`", "Keep one."
    blend_keys = state.bounds, state.discrete, state.triangles, state.in_step, state.root
    if any(blend_keys) and not state.blend:
        yield "it has keys of a blend space, but no `blend`", "List its points, or remove them."
    if state.root and not alone:
        yield "a blend space that is the tree's root leaves no room for others", "Remove `root`."
    if state.next and (state.loop_mode != "none" or state.blend):
        yield "`next` needs a single clip that ends", "Use `release` or a transition."
    if state.in_step and state.loop_mode != "linear":
        yield "`in_step` is for cycles", "Set loop = true."
    if state.in_step and not state.stretch:
        yield "`in_step` stretches the gaits to one length", "Remove it, or `stretch = false`."
    places = [*(point.at for point in state.blend), *(state.bounds or ())]
    numbers = [n for p in places for n in (p if isinstance(p, tuple) else [p or 0])]
    if not all(abs(number) <= 1e6 for number in numbers):
        yield "a position is huge, or not a number", "Keep them within a million of 0."
    if len({isinstance(place, tuple) for place in places if place is not None}) > 1:
        yield "it mixes 1D and 2D positions", "Give every one as a number, or as [x, y]."
    if any(index >= len(state.blend) for triangle in state.triangles for index in triangle):
        yield "a triangle names a point that isn't there", "Points count from 0."


def _transition_faults(manifest: Manifest) -> Iterator[Fault]:
    """Transitions that Godot's state machine can't hold."""
    ends, merged = endings(manifest), own_transitions(manifest)
    for index, own in enumerate(manifest.transitions):
        key = ("transitions", index)
        if re.search("[/:]", own.condition or ""):
            yield (*key, "condition"), "Godot allows no / or : in it", "Rename it."
        for source in sources_of(manifest, own) if is_guarded(own) else ():
            if source == own.to:
                cause = f"Godot can't go from {source!r} to itself on a condition"
                yield key, cause, "Play it again from your script, or repeat it with `next`."
            if ends.get(source) == own.to and merged[source, own.to].at_end is None:
                cause = (
                    f"{source!r} goes to {own.to!r} at its end, and Godot allows"
                    " one transition between two states"
                )
                fix = f"Leave {source!r} out of `from`, or give it `next = false` to hold its end."
                yield key, cause, fix


def _contradictions(manifest: Manifest) -> Iterator[Fault]:
    """Transitions that undo one another, or a `next`. Any other key comes before a `"*"`."""
    tables = manifest.timelines()
    merged = own_transitions(manifest)
    values: dict[tuple[Pair, str, bool], object] = {}
    targets: dict[tuple[str, bool], str] = {}
    for index, own in enumerate(manifest.transitions):
        key, from_all = ("transitions", index), "*" in listed(own.sources)
        for source in sources_of(manifest, own):
            pair = source, own.to
            for name in LINK_KEYS:
                value = getattr(own, name)
                if value is not None and values.setdefault((pair, name, from_all), value) != value:
                    cause = f"an earlier transition from {source!r} to {own.to!r} has another value"
                    yield (*key, name), cause, "Godot allows one between two states: merge them."
            ends_here = own.at_end and is_ending(merged[pair])
            if ends_here and (other := targets.setdefault((source, from_all), own.to)) != own.to:
                cause = f"{source!r} can't go to both {other!r} and {own.to!r} at its end"
                yield key, cause, "Give one of the two a `condition`, or remove it."
            following = tables[source].next
            diverts = ends_here and following not in (None, own.to) and not from_all
            blocks = following == own.to and own.at_end is not None and not ends_here
            if diverts or blocks:
                yield key, f"it contradicts the `next` of {source!r}", "Remove one of the two."
