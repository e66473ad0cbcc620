"""(..., 4, 4) affine matrices, and their translation, rotation and scale."""

import numpy as np

from rigtool.maths import quat
from rigtool.maths.arrays import Floats, cross, dot, length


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
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.linalg.pinv(matrices)


def transform_points(matrices: Floats, points: Floats) -> Floats:
    moved: Floats = np.einsum("...ij,...j->...i", matrices[..., :3, :3], points)
    return moved + matrices[..., :3, 3]


def mean_scale(matrices: Floats) -> Floats:
    """The uniform scale that changes volume as much as each matrix does."""
    scale: Floats = np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3])))
    return scale
