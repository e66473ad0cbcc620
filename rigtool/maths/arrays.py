"""Array types, and the small vector helpers that the rest builds on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross`, which spends most of its time on short arrays checking their shapes."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1; zero stays zero."""
    scaled: Floats = vectors / np.maximum(length(vectors), 1e-30)[..., None]
    return scaled


def median(values: Floats) -> Floats:
    """Along the first axis. `np.median` imports `numpy.ma`, which is a twentieth of a quick job."""
    ordered = np.sort(values, axis=0)
    middle: Floats = (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
    return middle


def interpolate_rows(at: Floats, known_at: Floats, rows: Floats) -> Floats:
    """`np.interp` for (K, W) rows."""
    return np.stack([np.interp(at, known_at, column) for column in rows.T], axis=-1)
