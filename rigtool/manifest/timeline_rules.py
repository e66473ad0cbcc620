"""The rules between the keys for layers, windows, events and `data`."""

import math
from collections.abc import Iterator

from rigtool import limits
from rigtool.errors import Fault, Key, suggest
from rigtool.manifest.schema import Manifest, MoveTable, StateTable, listed
from rigtool.manifest.transitions import endings

_EXACT_INTEGERS = 2**53
_MOST_NESTING = 16


def timeline_faults(manifest: Manifest) -> Iterator[Fault]:
    for name, timeline in manifest.timelines().items():
        for key, cause, fix in _faults(manifest, timeline):
            yield (*manifest.key_of(name), *key), cause, fix
    for index, hurtbox in enumerate(manifest.hurtboxes):
        yield from _data_faults(("hurtboxes", index, "data"), hurtbox.data)
    yield from _layer_faults(manifest)
    guards = {name for each in manifest.transitions for name in (each.condition, each.expression)}
    if len(guards - {None}) > limits.CONDITIONS:
        cause = f"there are more than {limits.CONDITIONS} conditions and expressions"
        yield ("transitions",), cause, "Call play() from your script for some."


def _faults(manifest: Manifest, timeline: StateTable | MoveTable) -> Iterator[Fault]:
    if timeline.layer and timeline.layer not in manifest.layers:
        cause = f"there is no [layers.{timeline.layer}]"
        yield ("layer",), cause, suggest(timeline.layer, manifest.layers)
    if timeline.travel is not None and timeline.layer:
        yield ("travel",), "only the whole body travels", "Remove it, or `layer`."
    if timeline.travel is not None and isinstance(timeline, StateTable) and timeline.blend:
        yield ("travel",), "a blend space travels as its points do", "Remove it."
    for index, window in enumerate(timeline.cancel):
        for name in listed(window.into):
            if name != "*" and name not in manifest.states and name not in manifest.moves:
                cause = f"there is no state or move {name!r}"
                yield ("cancel", index, "into"), cause, suggest(name, manifest.timelines())
    for index, switch in enumerate(timeline.hurtboxes):
        if not switch.on and not switch.off:
            yield ("hurtboxes", index), "it switches nothing", "List names under `off` or `on`."
    yield from _data_faults(("data",), timeline.data)
    for index, hit in enumerate(timeline.hits):
        yield from _data_faults(("hits", index, "data"), hit.data)
    for index, event in enumerate(timeline.events):
        yield from _data_faults(("events", index, "data"), event.data)


def _layer_faults(manifest: Manifest) -> Iterator[Fault]:
    timelines = manifest.timelines()
    for name, layer in manifest.layers.items():
        if not layer.tops:
            yield ("layers", name, "from"), "it names no bone", 'Try from = "Spine1".'
    if (first := next(iter(manifest.states), None)) and timelines[first].layer:
        cause = "the first state is where the whole body starts"
        yield ("states", first, "layer"), cause, "Put a state with no layer above it."
    for name, target in endings(manifest).items():
        own, other = timelines[name], timelines[target]
        # Any other ending on the base just fades the layer out.
        if other.layer != own.layer and (own.next or other.layer):
            cause = f"it ends in {target!r}, which is on another layer"
            yield manifest.key_of(name), cause, "Put both on one layer, or use `combo`."


def _data_faults(key: Key, value: object, depth: int = 0) -> Iterator[Fault]:
    """Values that wouldn't reach every reader unchanged."""
    if depth > _MOST_NESTING:
        yield key, f"it is nested more than {_MOST_NESTING} deep", "Flatten it."
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _data_faults((*key, name), item, depth + 1)
    elif not _fits_json(value):
        yield key, f"JSON can't hold {value} exactly", "Put it in quotes."


def _fits_json(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) <= _EXACT_INTEGERS
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str)
