"""Evaluating curves as the glTF spec says, many at a time.

A numpy call costs as much as a thousand keys do. So the curves that are evaluated alike, of
however many clips, have their keys laid end to end and go through each step together.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.model import Curve

Key = tuple[int, str]
Precision = type[np.floating[Any]]
CurvesAt = tuple[Iterable[tuple[Key, Curve]], Floats]
"""Curves of one clip, and the times in seconds at which to sample them."""
Method = Literal["hold", "pick", "mix", "hermite"]

_MANY_KEYS = 512
"""A longer curve is cut down to the keys in use, since the sampler asks for it piece by piece."""
_UNSET: Any = np.zeros(0)


class _Timing(Struct):
    """Key times, and where the times that are wanted lie among them."""

    key_times_s: Floats
    used: slice
    """The part of a curve's keys that `key_times_s` are for."""
    at_s: Floats
    span: Ints = _UNSET
    """For each of `at_s`, the key before it."""
    fraction: Floats = _UNSET
    """And how far it is towards the next, from 0 to 1."""
    is_on_keys: bool = False
    """As in a built clip."""


class CurveGroup(Struct):
    """Curves of one clip and path that share their key times."""

    clip_index: int
    path: str
    nodes: list[int]
    curves: list[Curve]
    timing: _Timing
    keys: Floats
    """(nodes, K, W), or (nodes, 1, W) if the whole group holds still."""
    values: Floats = _UNSET
    """(W, nodes, F), or (W, nodes, 1) if it holds still."""


def sample_clips(clips: Iterable[CurvesAt], dtype: Precision = np.float64) -> list[CurveGroup]:
    groups = [group for index, clip in enumerate(clips) for group in _groups(index, *clip)]
    moving = {id(group.timing): group.timing for group in groups if group.keys.shape[1] > 1}
    _locate(list(moving.values()), dtype)
    alike: defaultdict[tuple[Method, bool, int], list[CurveGroup]] = defaultdict(list)
    for group in groups:
        alike[_method(group), group.path == "rotation", group.keys.shape[2]].append(group)
    for (method, is_rotation, width), batch in alike.items():
        keys = _end_to_end([group.keys for group in batch], dtype)
        values = _evaluate(keys, batch, method, is_rotation=is_rotation)
        start = 0
        for group in batch:
            shape = width, len(group.nodes), 1 if method == "hold" else len(group.timing.at_s)
            end = start + shape[1] * shape[2]
            group.values, start = values[:, start:end].reshape(shape), end
    return groups


def sample_curves(
    curves: Iterable[tuple[Key, Curve]], times_s: Floats
) -> Iterator[tuple[str, list[int], Floats]]:
    """Yield the path, nodes and values of each `CurveGroup` of one clip."""
    for group in sample_clips([(curves, times_s)]):
        yield group.path, group.nodes, group.values


def sample_curve(curve: Curve, path: str, times_s: Floats) -> Floats:
    """One curve's (F, W) values."""
    _, _, values = next(sample_curves([((0, path), curve)], times_s))
    return np.broadcast_to(values[:, 0].T, (len(times_s), len(values)))


def _groups(
    clip_index: int, curves: Iterable[tuple[Key, Curve]], times_s: Floats
) -> Iterator[CurveGroup]:
    shared: defaultdict[tuple[int, str, str, int], dict[int, Curve]] = defaultdict(dict)
    for (node, path), curve in curves:
        shared[id(curve.times_s), path, curve.interpolation, curve.values.size][node] = curve

    # Keys are float32, so a tick only lands on its key when rounded the same way.
    at_s = np.asarray(times_s, np.float32)
    timings: dict[int, _Timing] = {}
    for (times_id, path, interpolation, _), by_node in shared.items():
        members = list(by_node.values())
        if times_id not in timings:
            used = _keys_in_use(members[0].times_s, at_s)
            timings[times_id] = _Timing(members[0].times_s[used], used, at_s)
        timing = timings[times_id]
        if len(members[0].times_s) > _MANY_KEYS:
            keys = np.array([curve.values[timing.used] for curve in members])
        else:
            keys = np.array([curve.values for curve in members])
        if keys.shape[1] > 1 and interpolation != "CUBICSPLINE" and _repeats(keys):
            keys = keys[:, :1]
        yield CurveGroup(clip_index, path, list(by_node), members, timing, keys)


def _repeats(keys: Floats) -> bool:
    """Whether (curves, keys, W) never change. For most that do, two keys show it."""
    if keys[:, 0].tobytes() != keys[:, keys.shape[1] // 2].tobytes():
        return False
    return keys.shape[1] == 2 or keys[:, 1:].tobytes() == keys[:, :-1].tobytes()


def _keys_in_use(key_times_s: Floats, at_s: Floats) -> slice:
    if len(key_times_s) <= _MANY_KEYS or not len(at_s):
        return slice(None)
    first, last = key_times_s[1:-1].searchsorted([at_s.min(), at_s.max()], side="right")
    return slice(first, last + 2)


def _locate(timings: Sequence[_Timing], dtype: Precision) -> None:
    """Fill in the rest of each timing."""
    if not timings:
        return
    for timing in timings:
        timing.span = timing.key_times_s[1:-1].searchsorted(timing.at_s, side="right")
    at_s = np.concatenate([timing.at_s for timing in timings])
    start_s = np.concatenate([each.key_times_s[each.span] for each in timings], dtype=dtype)
    end_s = np.concatenate([each.key_times_s[1:][each.span] for each in timings], dtype=dtype)
    fraction = np.maximum((at_s - start_s) / np.maximum(end_s - start_s, 1e-30), 0)
    fraction[at_s >= end_s] = 1
    off_keys = fraction * (1 - fraction)
    bounds = pairwise(accumulate((len(timing.at_s) for timing in timings), initial=0))
    for timing, (start, end) in zip(timings, bounds, strict=True):
        timing.fraction = fraction[start:end]
        timing.is_on_keys = not np.count_nonzero(off_keys[start:end])


def _method(group: CurveGroup) -> Method:
    if group.keys.shape[1] == 1:
        return "hold"
    interpolation = group.curves[0].interpolation
    if interpolation == "CUBICSPLINE":
        return "hermite"
    return "pick" if interpolation == "STEP" or group.timing.is_on_keys else "mix"


def _end_to_end(arrays: Sequence[Floats], dtype: Precision) -> Floats:
    """(W, all the keys) of (curves, K, W) arrays."""
    rows = np.concatenate([each.reshape(-1, each.shape[2]) for each in arrays])
    keys: Floats = rows.T.astype(dtype, order="C")
    return keys


def _evaluate(
    keys: Floats, groups: Sequence[CurveGroup], method: Method, *, is_rotation: bool
) -> Floats:
    """(W, all the samples) from (W, all the keys), both curve after curve."""
    if is_rotation and method != "hermite":
        keys = _normalized(keys)
    if method == "hold":
        return keys
    spans, fractions, first_key = [], [], 0
    for group in groups:
        curves, count, _ = group.keys.shape
        first_keys = np.arange(first_key, first_key + curves * count, count)
        spans.append(first_keys[:, None] + group.timing.span)
        fractions.append(group.timing.fraction[None].repeat(curves, axis=0))
        first_key += curves * count
    span, fraction = np.concatenate(spans, axis=None), np.concatenate(fractions, axis=None)
    if method == "pick":
        return _take(keys, span + (fraction >= 1))
    if method == "hermite":
        values = _hermite(keys, groups, span, fraction)
        return _normalized(values) if is_rotation else values
    return _slerp(keys, span, fraction) if is_rotation else _mix(keys, span, fraction)


def _take(keys: Floats, indices: Ints) -> Floats:
    return keys.take(indices, axis=-1, mode="clip")  # all are in range, and this mode is quickest


def _mix(keys: Floats, span: Ints, fraction: Floats) -> Floats:
    values, following = _take(keys, span), _take(keys, span + 1)
    values *= 1 - fraction
    following *= fraction
    values += following
    return values


def _normalized(q: Floats) -> Floats:
    squares = (q * q).sum(axis=0)
    if not squares.all():
        q[3][squares == 0] = squares[squares == 0] = 1
    q /= np.sqrt(squares)
    return q


def _slerp(keys: Floats, span: Ints, fraction: Floats) -> Floats:
    # Turn from each key towards the unit quaternion at right angles to it, the short way round.
    cosine = (keys[:, :-1] * keys[:, 1:]).sum(axis=0)
    across = keys[:, 1:] - keys[:, :-1] * cosine
    sine = np.sqrt((across * across).sum(axis=0))
    across /= np.copysign(sine + 1e-30, cosine)
    # The tangent of half the angle gives its sine and cosine with one transcendental call.
    tangent = np.tan(_take(np.arctan2(sine, np.abs(cosine)), span) * (fraction / 2))
    scale = 2 / (1 + tangent * tangent)
    values, turned = _take(keys, span), _take(across, span)
    values *= scale - 1
    turned *= scale * tangent
    values += turned
    return values


def _hermite(keys: Floats, groups: Sequence[CurveGroup], span: Ints, t: Floats) -> Floats:
    curves = [(curve, group.timing) for group in groups for curve in group.curves]
    tangents = [c.tangents[timing.used] for c, timing in curves if c.tangents is not None]
    tangents_in, tangents_out = np.concatenate(tangents).transpose(1, 2, 0)
    times_s = np.concatenate([timing.key_times_s for _, timing in curves], dtype=np.float64)
    span_s = np.diff(times_s)[span]
    values = _mix(keys, span, t * t * (3 - 2 * t))
    values += tangents_out[:, span] * (span_s * t * (1 - t) ** 2)
    values -= tangents_in[:, span + 1] * (span_s * t * t * (1 - t))
    return values
