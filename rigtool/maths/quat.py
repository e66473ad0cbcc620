"""Unit quaternions as (..., 4) xyzw arrays. All functions broadcast."""

import numpy as np

from rigtool.maths.arrays import Floats, cross, dot, length, unit

IDENTITY: Floats = np.array([0.0, 0.0, 0.0, 1.0])
_CONJUGATE: Floats = np.array([-1.0, -1.0, -1.0, 1.0])


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation that applies `b`, then `a`."""
    ax, ay, az, aw = (a[..., i] for i in range(4))
    bx, by, bz, bw = (b[..., i] for i in range(4))
    parts = [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
    return np.stack(parts, axis=-1)


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def rotate(q: Floats, vectors: Floats) -> Floats:
    rotated: Floats = np.einsum("...ij,...j->...i", to_matrix(q), vectors)
    return rotated


def from_rotation_vector(vectors_rad: Floats) -> Floats:
    """From axis times angle."""
    angles_rad = length(vectors_rad)[..., None]
    axes, half_rad = vectors_rad / np.maximum(angles_rad, 1e-30), angles_rad / 2
    return np.concatenate([axes * np.sin(half_rad), np.cos(half_rad)], axis=-1)


def to_rotation_vector(q: Floats) -> Floats:
    """Axis times angle, the short way round."""
    sine = length(q[..., :3])
    angle_rad = 2 * np.arctan2(sine, np.abs(q[..., 3]))
    signed: Floats = np.copysign(angle_rad / np.maximum(sine, 1e-30), q[..., 3])
    return q[..., :3] * signed[..., None]


def swing(start: Floats, end: Floats) -> Floats:
    """The shortest rotation from one direction to another; none if either is zero."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    q = np.concatenate([cross(start, end), 1 + dot(start, end)[..., None]], axis=-1)
    if (is_opposite := q[..., 3:] < 1e-9).any():
        across = cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
        q = np.where(is_opposite, np.concatenate([across, q[..., 3:] * 0], axis=-1), q)
    return unit(q)


def about_y(yaw_rad: Floats | float) -> Floats:
    return from_rotation_vector(np.multiply.outer(yaw_rad, np.array([0.0, 1.0, 0.0])))


def continuous(q: Floats) -> Floats:
    """Keys (..., K, 4) with signs chosen so that neighbours are on the same side."""
    flips = np.where(dot(q[..., 1:, :], q[..., :-1, :]) < 0, -1.0, 1.0)
    signed = q.copy()
    signed[..., 1:, :] *= np.cumprod(flips, axis=-1)[..., None]
    return signed


def write_basis(q: Floats, basis: Floats) -> None:
    """Fill `basis` (3, 3, ...) from `q` (4, ...): components first, as the sampler keeps them."""
    x, y, z, w = q
    x2, y2, z2 = x + x, y + y, z + z
    xx, yy, zz = x * x2, y * y2, z * z2
    basis[0, 0], basis[1, 1], basis[2, 2] = 1 - yy - zz, 1 - xx - zz, 1 - xx - yy
    for i, j, even, odd in ((1, 0, x * y2, w * z2), (2, 1, y * z2, w * x2), (0, 2, x * z2, w * y2)):
        basis[i, j], basis[j, i] = even + odd, even - odd


def to_matrix(q: Floats) -> Floats:
    """(..., 3, 3) rotation matrices."""
    basis = np.empty((3, 3, *q.shape[:-1]))
    write_basis(q.transpose(-1, *range(q.ndim - 1)), basis)
    return basis.transpose(*range(2, basis.ndim), 0, 1)


def from_matrix(m: Floats) -> Floats:
    """From (..., 3, 3) rotation matrices."""
    # Every row of the outer product 4 q q^T is a multiple of q; the largest is the best one.
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = m.reshape(-1, 9).T.copy().reshape(3, 3, -1)
    trace = xx + yy + zz
    x, y, z, w = xx + xx + (1 - trace), yy + yy + (1 - trace), zz + zz + (1 - trace), 1 + trace
    evens, odds = (xy + yx, xz + zx, yz + zy), (zy - yz, xz - zx, yx - xy)
    best = np.array([*odds, w], dtype=np.float64)
    for row, square in (
        ((evens[1], evens[2], z, odds[2]), z),
        ((evens[0], y, evens[2], odds[1]), y),
        ((x, evens[0], evens[1], odds[0]), x),
    ):
        np.copyto(best, row, where=square >= w)
        w = np.maximum(w, square)
    return unit(best.T.copy()).reshape(*m.shape[:-2], 4)
