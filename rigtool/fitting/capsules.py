"""Many capsules against many points, in many poses at once."""

import numpy as np

from rigtool.maths.arrays import Floats, Ints, dot, length, unit

_PAIRS_AT_ONCE = 30_000
_VOLUME_SAMPLES = 256
"""In each capsule, in each pose."""


def axis_distances(points: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """(P, K, S) distances from (P, S, 3) points to (P, K, 2, 3) segments, and the shares along.

    This is `maths.segments` for all pairs, as matrix products: ten times faster at this size.
    """
    origin = ends[:, :1, 0]  # near the points, so that squares keep their precision
    columns, a = (points - origin).swapaxes(1, 2), ends[:, :, 0] - origin
    span = ends[:, :, 1] - ends[:, :, 0]
    span_squared = dot(span, span)[..., None]
    along = span @ columns - dot(span, a)[..., None]
    shares = np.clip(along / np.maximum(span_squared, 1e-20), 0, 1)
    squared = (-2 * a) @ columns
    squared += dot(a, a)[..., None]
    squared += np.einsum("pis,pis->ps", columns, columns)[:, None]
    squared -= shares * (2 * along - shares * span_squared)
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared), shares


def capsule_volume(span: Floats, radius: Floats) -> Floats:
    volume: Floats = np.pi * radius**2 * (span + 4 / 3 * radius)
    return volume


def union_volume(ends: Floats, radii: Floats) -> float:
    """The mean over the poses. Each capsule counts its inside, shared among all that hold it."""
    random, total = np.random.default_rng(0), 0.0
    for pose in ends:
        a, span = pose[:, :1], pose[:, 1:] - pose[:, :1]
        shape = len(radii), _VOLUME_SAMPLES, 1
        radius, axis = radii[:, None, None], unit(span)
        ball = unit(random.normal(size=(*shape[:2], 3)))
        rise, depth = dot(ball, axis)[..., None], random.random(shape)
        in_caps = ball * radius * np.cbrt(depth) + span * (rise > 0)
        in_tube = unit(ball - rise * axis) * radius * np.sqrt(depth) + span * random.random(shape)
        span_length = length(span)[..., None]
        is_tube = random.random(shape) * (span_length + 4 / 3 * radius) < span_length
        points = a + np.where(is_tube, in_tube, in_caps)
        holders = count_holders(points.reshape(-1, 3), pose, radii).reshape(shape[:2])
        own_shares = (1 / np.maximum(holders, 1)).mean(axis=1)
        total += float(capsule_volume(span_length.ravel(), radii) @ own_shares)
    return total / len(ends)


def count_holders(points: Floats, ends: Floats, radii: Floats) -> Ints:
    """For each of (S, 3) points, how many of the (K, 2, 3) capsules hold it."""
    step = max(1, _PAIRS_AT_ONCE // len(radii))
    points, ends = points.astype(np.float32)[None], ends.astype(np.float32)[None]
    runs = (points[:, start : start + step] for start in range(0, points.shape[1], step))
    return np.concatenate(
        [(axis_distances(run, ends)[0][0] <= radii[:, None]).sum(axis=0) for run in runs]
    )
