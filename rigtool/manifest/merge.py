"""Laying one file's keys over those that it includes."""

from typing import Any

from rigtool.manifest.traced import Traced, items_of, parts_of
from rigtool.rig.clip_roles import best_for

ADDED_UP = ("clip_files", "transitions", "uses", "waive")
"""The lists that every file adds to. Any other list is replaced whole."""
_NAMED_TABLES = ("states", "moves", "layers", "props", "clips")
_RIVALS = {"model": "mesh", "mesh": "model", "clip": "blend", "blend": "clip"}
"""Of a prop or a state: to give one is to take back the other."""
_BLEND_KEYS = ("bounds", "discrete", "triangles", "in_step", "root")
_NO_LOOP = (None, False, "none")


def merge_file(shared: Traced, own: Traced) -> None:
    shared_first, own_first = (next(iter(_entries(f, "states")), "") for f in (shared, own))
    brings_new_first = own_first not in _entries(shared, "states")
    _take_back(shared, own)
    for name in ADDED_UP:
        if name in shared.data and name in own.data:
            own.data[name] = _added_up(name, shared.data[name], own.data[name])
    _merge(shared, own)
    states = _entries(shared, "states")
    if brings_new_first and shared_first in states and own_first in states:
        first = _likelier_start({name: states[name].plain() for name in (shared_first, own_first)})
        shared.data["states"].data = {first: states[first]} | states


def _entries(file: Traced, table: str) -> dict[str, Traced]:
    entries = file.data[table].data if table in file.data else {}
    return entries if isinstance(entries, dict) else {}


def _take_back(shared: Traced, own: Traced) -> None:
    """Drop what the file sets to false, and what can't stand beside the keys that it gives."""
    for table in _NAMED_TABLES:
        theirs, ours = _entries(shared, table), _entries(own, table)
        for name, entry in list(ours.items()):
            if entry.data is False and name in theirs:
                del theirs[name], ours[name]
            elif name in theirs and isinstance(old := theirs[name].data, dict):
                for given in _RIVALS.keys() & parts_of(entry).keys():
                    for rival in (_RIVALS[given], *(_BLEND_KEYS if given == "clip" else ())):
                        old.pop(rival, None)
    for table, other in (("states", "moves"), ("moves", "states")):
        for name in _entries(own, table):
            _entries(shared, other).pop(name, None)


def _merge(shared: Traced, own: Traced) -> Traced:
    if not isinstance(shared.data, dict) or not isinstance(own.data, dict):
        return own
    for name, value in own.data.items():
        shared.data[name] = _merge(shared.data[name], value) if name in shared.data else value
    shared.origins += own.origins
    return shared


def _added_up(name: str, shared: Traced, own: Traced) -> Traced:
    """The file's own items come first, so each has the number that it has in the file."""

    def identity(item: Traced) -> object:
        plain = item.plain()
        is_transition = name == "transitions" and isinstance(plain, dict)
        return (plain.get("from"), plain.get("to")) if is_transition else plain

    items, identities = list(items_of(own)), [identity(item) for item in items_of(own)]
    for item in items_of(shared):
        if identity(item) in identities:
            index = identities.index(identity(item))
            items[index] = _merge(item, items[index])
        else:
            items.append(item)
    return Traced(items, own.origins)


def _likelier_start(states: dict[str, Any]) -> str:
    """Of the included first state and the file's own: an idle, else a loop, else the former."""
    tables = {name: state for name, state in states.items() if isinstance(state, dict)}
    whole_body = {name: state for name, state in tables.items() if not state.get("layer")}
    own_first = list(reversed(whole_body))
    idles = [name for name in own_first if whole_body[name].get("role") == "idle"]
    loops = [name for name, state in whole_body.items() if state.get("loop") not in _NO_LOOP]
    candidates = (*idles, best_for("idle", own_first), *loops, *whole_body, *states)
    return next(filter(None, candidates), "")
