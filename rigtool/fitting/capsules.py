"""Many capsules against many points, in many poses at once."""

import numpy as np

from rigtool.maths.arrays import Floats, Ints, dot, length, unit

_PAIRS_AT_ONCE = 30_000
_VOLUME_SAMPLES = 128
"""In the caps and in the tube of each capsule, in each pose."""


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


def scatter(ends: Floats, count: int, random: "np.random.Generator") -> tuple[Floats, Floats]:
    """Even samples of the outsides of (K, 2, 3) capsules: `count` on the caps, then on the tube.

    Returns (K, 2, count, 1) shares along each axis, and (K, 2, count, 3) normals.
    """
    axis = unit(ends[:, 1:] - ends[:, :1])
    half = unit(random.normal(size=(len(ends), count // 2, 3)))
    # Opposite pairs cancel most of the noise.
    ball, along = np.hstack([half, -half]), np.tile(random.random((len(ends), count // 2)), 2)
    rise = dot(ball, axis)
    shares = np.stack([rise > 0, along], axis=1)[..., None]
    return shares, np.stack([ball, unit(ball - rise[..., None] * axis)], axis=1)


def union_volume(ends: Floats, radii: Floats) -> float:
    """The mean over (P, K, 2, 3) poses. A place inside n capsules counts 1/n for each."""
    random, total = np.random.default_rng(0), 0.0
    for pose in ends:
        shares, normals = scatter(pose, _VOLUME_SAMPLES, random)
        depths = random.random(shares.shape) ** np.reshape([1 / 3, 1 / 2], (2, 1, 1))
        points = place(pose, radii, shares, normals * depths)
        holders = count_holders(points.reshape(-1, 3), pose, radii).reshape(points.shape[:-1])
        caps, tubes = (1 / np.maximum(holders, 1)).mean(axis=2).T
        spans = length(pose[:, 1] - pose[:, 0])
        total += float(np.pi * radii**2 @ (tubes * spans + caps * 4 / 3 * radii))
    return total / len(ends)


def place(ends: Floats, radii: Floats, shares: Floats, normals: Floats) -> Floats:
    """The positions of `scatter`'s samples."""
    a, b = ends[:, 0, None, None], ends[:, 1, None, None]
    return np.asarray(a + (b - a) * shares + normals * radii[:, None, None, None])


def count_holders(points: Floats, ends: Floats, radii: Floats) -> Ints:
    """For each of (S, 3) points, how many of the (K, 2, 3) capsules hold it."""
    step = max(1, _PAIRS_AT_ONCE // len(radii))
    points, ends = points.astype(np.float32)[None], ends.astype(np.float32)[None]
    runs = (points[:, start : start + step] for start in range(0, points.shape[1], step))
    return np.concatenate(
        [(axis_distances(run, ends)[0][0] <= radii[:, None]).sum(axis=0) for run in runs]
    )
