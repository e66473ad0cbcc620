"""Distances to line segments, which is all that capsules need."""

import numpy as np

from rigtool.maths.arrays import Floats, dot, length


def share_along(points: Floats, a: Floats, b: Floats) -> Floats:
    """From 0 at `a` to 1 at `b`, where the segment comes nearest to each point."""
    span = b - a
    shares: Floats = np.clip(dot(points - a, span) / np.maximum(dot(span, span), 1e-30), 0, 1)
    return shares


def point_distance(points: Floats, a: Floats, b: Floats) -> Floats:
    return length(a + (b - a) * share_along(points, a, b)[..., None] - points)


def segment_distance(a: Floats, b: Floats, c: Floats, d: Floats) -> float:
    """Between the segments ab and cd."""
    # Start where the endless lines come nearest, then clamp to each segment in turn.
    normal = np.cross(b - a, d - c)
    squared = float(normal @ normal)
    share = np.clip(np.cross(c - a, d - c) @ normal / squared, 0, 1) if squared > 1e-18 else 0.0
    on_second = c + (d - c) * share_along(a + (b - a) * share, c, d)
    return float(point_distance(on_second, a, b))
