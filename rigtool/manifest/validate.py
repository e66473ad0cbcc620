"""The rules between a manifest's keys, which its types alone can't state."""

import re
from collections.abc import Iterator
from pathlib import Path

from rigtool.errors import InputError, suggest
from rigtool.manifest.schema import Manifest, State, listed

RESERVED_STATES = ("Start", "End", "conditions", "playback")
UNSAFE_IN_FILE_NAME = re.compile(
    r'[<>:"/\\|?*\0-\x1f]|^[. ]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?=$|\.)', re.IGNORECASE
)
_LONGEST_NAME_BYTES = 200


def validate(manifest: Manifest, path: Path) -> None:
    for cause, fix in _faults(manifest):
        raise InputError(path, cause, fix)


def _faults(manifest: Manifest) -> Iterator[tuple[str, str]]:
    if (
        UNSAFE_IN_FILE_NAME.search(manifest.name)
        or len(manifest.name.encode()) > _LONGEST_NAME_BYTES
    ):
        yield f"name: {manifest.name!r} can't be a file's name", "Use letters, digits, - and _."
    for file in listed(manifest.constants):
        if not file.endswith((".gd", ".cs")):
            yield f"constants: {file!r} is neither GDScript nor C#", "End it in .gd or .cs."

    names = [*manifest.states, *manifest.moves]
    known = set(names)
    for name in names:
        if name in RESERVED_STATES or re.search("[/\0]", name):
            yield f"Godot doesn't allow a state named {name!r}", "Rename it."
        if name in manifest.states and name in manifest.moves:
            yield f"{name!r} is both a state and a move", "Rename one of them."
    for key, name in _references(manifest):
        if name not in known:
            yield f"{key}: there is no state or move {name!r}", suggest(name, names)
    for name, state in manifest.states.items():
        for cause, fix in _state_faults(state, alone=len(names) == 1):
            yield f"states.{name}: {cause}", fix
    for index, transition in enumerate(manifest.transitions):
        if re.search("[/:]", transition.condition or ""):
            yield f"transitions[{index}].condition: Godot allows no / or : in it", "Rename it."


def _references(manifest: Manifest) -> Iterator[tuple[str, str]]:
    for name, state in manifest.states.items():
        yield from ((f"states.{name}", other) for other in (state.next, state.release) if other)
    for name, move in manifest.moves.items():
        others = [*listed(move.sources), *listed(move.combo), *listed(move.next or None)]
        yield from ((f"moves.{name}", other) for other in others)
    for index, transition in enumerate(manifest.transitions):
        others = [*(name for name in listed(transition.sources) if name != "*"), transition.to]
        yield from ((f"transitions[{index}]", other) for other in others)


def _state_faults(state: State, *, alone: bool) -> Iterator[tuple[str, str]]:
    if state.blend and state.clip:
        yield "it has both `clip` and `blend`", "Keep one."
    if not state.blend and (
        state.bounds or state.discrete or state.triangles or state.in_step or state.root
    ):
        yield "it has keys of a blend space, but no `blend`", "List its points, or remove them."
    if state.root and not alone:
        yield "a blend space that is the tree's root leaves no room for others", "Remove `root`."
    if state.next and (state.loop_mode != "none" or state.blend):
        yield "`next` needs a single clip that ends", "Use `release` or a transition."
    if state.in_step and state.loop_mode != "linear":
        yield "`in_step` is for cycles", "Set loop = true."
    places = [*(point.at for point in state.blend), *(state.bounds or ())]
    numbers = [n for p in places for n in (p if isinstance(p, tuple) else [p or 0])]
    if not all(abs(number) <= 1e6 for number in numbers):
        yield "a position is huge, or not a number", "Keep them within a million of 0."
    if len({isinstance(place, tuple) for place in places if place is not None}) > 1:
        yield "it mixes 1D and 2D positions", "Give every one as a number, or as [x, y]."
    if any(index >= len(state.blend) for triangle in state.triangles for index in triangle):
        yield "a triangle names a point that isn't there", "Points count from 0."
