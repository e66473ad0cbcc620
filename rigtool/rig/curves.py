"""Evaluating curves as the glTF spec says, many at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.model import Curve

Key = tuple[int, str]


def sample_curves(
    curves: Iterable[tuple[Key, Curve]], times_s: Floats
) -> Iterator[tuple[str, list[int], Floats]]:
    """Yield (path, nodes, values) for each group of curves that share their key times.

    Values are (W, nodes, F), or (W, nodes, 1) if the whole group holds still.
    """
    groups: dict[tuple[int, str, str, int], tuple[list[int], list[Curve]]] = {}
    for (node, path), curve in curves:
        kind = id(curve.times_s), path, curve.interpolation, curve.values.shape[1]
        if (group := groups.get(kind)) is None:
            group = groups[kind] = [], []
        group[0].append(node)
        group[1].append(curve)

    # Keys are float32, so a tick only lands on its key when rounded the same way.
    at_s = np.asarray(times_s, np.float32)
    spans: dict[int, tuple[Ints, Floats]] = {}
    for (times_id, path, interpolation, _), (nodes, members) in groups.items():
        stacked = np.array([curve.values for curve in members]).transpose(2, 0, 1)
        holds_still = interpolation != "CUBICSPLINE" and (stacked == stacked[..., :1]).all()
        holds_still = holds_still or stacked.shape[2] == 1
        keys = (stacked[..., :1] if holds_still else stacked).astype(np.float64, order="C")
        if path == "rotation" and (holds_still or interpolation != "CUBICSPLINE"):
            keys = _normalized(keys)
        if holds_still:
            yield path, nodes, keys
            continue
        if times_id not in spans:
            spans[times_id] = _locate(members[0].times_s, at_s)
        span, fraction = spans[times_id]
        if interpolation == "STEP":
            values = keys.take(span + (fraction >= 1), axis=2)
        elif interpolation == "CUBICSPLINE":
            values = _hermite(keys, members, span, fraction)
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


def _locate(key_times_s: Floats, at_s: Floats) -> tuple[Ints, Floats]:
    """For each time, the key before it, and how far it is towards the next, from 0 to 1."""
    span = key_times_s[1:-1].searchsorted(at_s, side="right")
    times_s = key_times_s.astype(np.float64)
    start_s, end_s = times_s[span], times_s[span + 1]
    fraction = np.maximum((at_s - start_s) / np.maximum(end_s - start_s, 1e-30), 0)
    fraction[at_s >= end_s] = 1
    return span, fraction


def _mix(keys: Floats, span: Ints, before: Floats, after: Floats) -> Floats:
    values, following = keys.take(span, axis=2), keys.take(span + 1, axis=2)
    values *= before
    following *= after
    values += following
    return values


def _normalized(q: Floats) -> Floats:
    squares = np.einsum("i...,i...->...", q, q)
    if not squares.all():
        q[3][squares == 0] = squares[squares == 0] = 1
    q /= np.sqrt(squares)
    return q


def _slerp(keys: Floats, span: Ints, fraction: Floats) -> Floats:
    if ((fraction == 0) | (fraction == 1)).all():
        on_keys: Floats = keys.take(span + (fraction == 1), axis=2)
        return on_keys
    # Turn from each key towards the unit quaternion at right angles to it, the short way round.
    cosine = np.einsum("i...,i...->...", keys[..., :-1], keys[..., 1:])
    across = (keys[..., 1:] - keys[..., :-1] * cosine) * np.copysign(1, cosine)
    sine = np.sqrt(np.einsum("i...,i...->...", across, across))
    across /= np.maximum(sine, 1e-30)
    # The tangent of half the angle gives its sine and cosine with one transcendental call.
    tangent = np.tan(np.arctan2(sine, np.abs(cosine)).take(span, axis=1) * (fraction / 2))
    scale = 2 / (1 + tangent * tangent)
    values, turned = keys.take(span, axis=2), across.take(span, axis=2)
    values *= scale - 1
    turned *= scale * tangent
    values += turned
    return values


def _hermite(keys: Floats, members: Sequence[Curve], span: Ints, t: Floats) -> Floats:
    tangents_in, tangents_out = np.array([c.tangents for c in members]).transpose(2, 3, 0, 1)
    span_s = np.diff(members[0].times_s.astype(np.float64))[span]
    eased = t * t * (3 - 2 * t)
    values = _mix(keys, span, 1 - eased, eased)
    values += tangents_out[..., span] * (span_s * t * (1 - t) ** 2)
    values -= tangents_in[..., span + 1] * (span_s * t * t * (1 - t))
    return values
