"""(..., 4, 4) affine matrices, and their translation, rotation and scale."""

import numpy as np

from rigtool.maths import quat
from rigtool.maths.arrays import Floats, cross, dot, length

_MANY = 200
"""Matrices. For more, a few passes over them all beat a call of LAPACK for each."""


def compose(translation: Floats, rotation: Floats, scale: Floats | float = 1.0) -> Floats:
    basis = quat.to_matrix(rotation) * np.atleast_1d(scale)[..., None, :]
    shape = np.broadcast_shapes(basis.shape[:-2], translation.shape[:-1])
    matrices = np.zeros((*shape, 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = basis, translation, 1
    return matrices


def shift(translation: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (*translation.shape[:-1], 1, 1))
    matrices[..., :3, 3] = translation
    return matrices


def turn_about(pivots: Floats, rotation: Floats) -> Floats:
    matrices = compose(np.zeros(3), rotation)
    matrices[..., :3, 3] = pivots - transform_points(matrices, pivots)
    return matrices


def decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Translation, rotation and scale. Shear is lost; a mirror negates all three scales."""
    basis = matrices[..., :3, :3]
    mirror = np.where(dot(cross(basis[..., 0], basis[..., 1]), basis[..., 2]) < 0, -1.0, 1.0)
    scale = length(basis.swapaxes(-1, -2)) * mirror[..., None]
    rotation = quat.from_matrix(basis / np.where(scale == 0, 1, scale)[..., None, :])
    return matrices[..., :3, 3], rotation, scale


def invert(matrices: Floats) -> Floats:
    """The inverse; for a node scaled to nothing, the nearest thing to one."""
    if matrices.shape[-1] == 4 and matrices.size > 16 * _MANY:
        with np.errstate(all="ignore"):
            if np.isfinite(inverses := _invert_many(matrices)).all():
                return inverses
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.linalg.pinv(matrices)


def _invert_many(matrices: Floats) -> Floats:
    (a, b, c, x), (d, e, f, y), (g, h, i, z) = (
        matrices[..., :3, :].reshape(-1, 3, 4).transpose(1, 2, 0).copy()
    )
    inverses = np.zeros((4, 4, len(a)), matrices.dtype)
    inverses[0, :3] = e * i - f * h, c * h - b * i, b * f - c * e
    inverses[1, :3] = f * g - d * i, a * i - c * g, c * d - a * f
    inverses[2, :3] = d * h - e * g, b * g - a * h, a * e - b * d
    inverses[:3, :3] /= a * inverses[0, 0] + b * inverses[1, 0] + c * inverses[2, 0]
    inverses[:3, 3] = -(inverses[:3, 0] * x + inverses[:3, 1] * y + inverses[:3, 2] * z)
    inverses[3, 3] = 1
    return inverses.transpose(2, 0, 1).copy().reshape(matrices.shape)


def transform_points(matrices: Floats, points: Floats) -> Floats:
    moved: Floats = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points)
    return moved + matrices[..., :3, 3]


def mean_scale(matrices: Floats) -> Floats:
    """The uniform scale that changes volume as much as each matrix does."""
    scale: Floats = np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3])))
    return scale
