"""Evaluating curves as the glTF spec says, many at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.model import Curve

Key = tuple[int, str]
Precision = type[np.floating[Any]]

_MANY_KEYS = 512
"""A longer curve is cut down to the keys in use, since the sampler asks for it piece by piece."""


def sample_curves(
    curves: Iterable[tuple[Key, Curve]], times_s: Floats, dtype: Precision = np.float64
) -> Iterator[tuple[str, list[int], Floats]]:
    """Yield (path, nodes, values) for each group of curves that share their key times.

    Values are (W, nodes, F), or (W, nodes, 1) if the whole group holds still.
    """
    groups: defaultdict[tuple[int, str, str, int], dict[int, Curve]] = defaultdict(dict)
    for (node, path), curve in curves:
        groups[id(curve.times_s), path, curve.interpolation, curve.values.size][node] = curve

    # Keys are float32, so a tick only lands on its key when rounded the same way.
    at_s = np.asarray(times_s, np.float32)
    spans: dict[int, tuple[Ints, Floats, bool]] = {}
    for (times_id, path, interpolation, _), group in groups.items():
        nodes, members = list(group), list(group.values())
        used = _keys_in_use(members[0].times_s, at_s)
        stacked = np.array([curve.values[used] for curve in members])
        holds_still = stacked.shape[1] == 1 or (
            interpolation != "CUBICSPLINE" and _repeats(stacked)
        )
        stacked = stacked.transpose(2, 0, 1)
        keys = (stacked[..., :1] if holds_still else stacked).astype(dtype, order="C")
        if path == "rotation" and (holds_still or interpolation != "CUBICSPLINE"):
            keys = _normalized(keys)
        if holds_still:
            yield path, nodes, keys
            continue
        if times_id not in spans:
            spans[times_id] = _locate(members[0].times_s[used], at_s, dtype)
        span, fraction, on_keys = spans[times_id]
        if interpolation == "STEP" or (on_keys and interpolation == "LINEAR"):
            values = keys.take(span + (fraction >= 1), axis=2)
        elif interpolation == "CUBICSPLINE":
            values = _hermite(keys, members, used, span, fraction)
            values = _normalized(values) if path == "rotation" else values
        elif path == "rotation":
            values = _slerp(keys, span, fraction)
        else:
            values = _mix(keys, span, 1 - fraction, fraction)
        yield path, nodes, values


def sample_curve(curve: Curve, path: str, times_s: Floats) -> Floats:
    """One curve's (F, W) values."""
    _, _, values = next(sample_curves([((0, path), curve)], times_s))
    return np.broadcast_to(values[:, 0].T, (len(times_s), len(values)))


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


def _locate(key_times_s: Floats, at_s: Floats, dtype: Precision) -> tuple[Ints, Floats, bool]:
    """For each time, the key before it, and how far it is towards the next, from 0 to 1.

    Also whether every time is on a key, as in a built clip.
    """
    span = key_times_s[1:-1].searchsorted(at_s, side="right")
    times_s = key_times_s.astype(dtype, copy=False)
    start_s, end_s = times_s[span], times_s[span + 1]
    fraction = np.maximum((at_s - start_s) / np.maximum(end_s - start_s, 1e-30), 0)
    fraction[at_s >= end_s] = 1
    return span, fraction, not (fraction * (1 - fraction)).any()


def _mix(keys: Floats, span: Ints, before: Floats, after: Floats) -> Floats:
    values, following = keys.take(span, axis=2), keys.take(span + 1, axis=2)
    values *= before
    following *= after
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
    cosine = (keys[..., :-1] * keys[..., 1:]).sum(axis=0)
    across = keys[..., 1:] - keys[..., :-1] * cosine
    sine = np.sqrt((across * across).sum(axis=0))
    across /= np.copysign(sine + 1e-30, cosine)
    # The tangent of half the angle gives its sine and cosine with one transcendental call.
    tangent = np.tan(np.arctan2(sine, np.abs(cosine)).take(span, axis=1) * (fraction / 2))
    scale = 2 / (1 + tangent * tangent)
    values, turned = keys.take(span, axis=2), across.take(span, axis=2)
    values *= scale - 1
    turned *= scale * tangent
    values += turned
    return values


def _hermite(keys: Floats, members: Sequence[Curve], used: slice, span: Ints, t: Floats) -> Floats:
    tangents = np.array([c.tangents[used] for c in members if c.tangents is not None])
    tangents_in, tangents_out = tangents.transpose(2, 3, 0, 1)
    span_s = np.diff(members[0].times_s[used].astype(np.float64))[span]
    eased = t * t * (3 - 2 * t)
    values = _mix(keys, span, 1 - eased, eased)
    values += tangents_out[..., span] * (span_s * t * (1 - t) ** 2)
    values -= tangents_in[..., span + 1] * (span_s * t * t * (1 - t))
    return values
