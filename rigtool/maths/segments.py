"""Distances to line segments, which is all that capsules need."""

import numpy as np

from rigtool.maths.arrays import Floats, dot, length


def share_along(points: Floats, a: Floats, b: Floats) -> Floats:
    """From 0 at `a` to 1 at `b`, where the segment comes nearest to each point."""
    span = b - a
    shares: Floats = np.clip(dot(points - a, span) / np.maximum(dot(span, span), 1e-30), 0, 1)
    return shares


def nearest_point(points: Floats, a: Floats, b: Floats) -> Floats:
    return a + (b - a) * share_along(points, a, b)[..., None]


def point_distance(points: Floats, a: Floats, b: Floats) -> Floats:
    return length(nearest_point(points, a, b) - points)


def nearest_points(a: Floats, b: Floats, c: Floats, d: Floats) -> tuple[Floats, Floats]:
    """The points of the segments ab and cd that are nearest to one another."""
    # Start where the endless lines come nearest, then clamp to each segment in turn.
    normal = np.cross(b - a, d - c)
    squared = dot(normal, normal)
    crossing = dot(np.cross(c - a, d - c), normal) / np.maximum(squared, 1e-18)
    share = np.where(squared > 1e-18, np.clip(crossing, 0, 1), 0.0)
    on_second = nearest_point(a + (b - a) * share[..., None], c, d)
    return nearest_point(on_second, a, b), on_second


def segment_distance(a: Floats, b: Floats, c: Floats, d: Floats) -> float:
    """Between the segments ab and cd."""
    on_first, on_second = nearest_points(a, b, c, d)
    return float(length(on_first - on_second))
