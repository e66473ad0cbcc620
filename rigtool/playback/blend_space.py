"""The weights of a blend space's points, as Godot works them out."""

from itertools import pairwise

from rigtool.formats.sidecar import Blend
from rigtool.playback.units import MOST_BLEND_STEPS, to_steps

Steps = tuple[int, int]
"""A position in whole steps. Products of two are exact, so every reader picks the same points."""


def blend_steps(x: float, y: float, steps_per_unit: float) -> Steps:
    bounds = -MOST_BLEND_STEPS, MOST_BLEND_STEPS
    return to_steps(x, steps_per_unit, *bounds), to_steps(y, steps_per_unit, *bounds)


def steps_per_unit(spaces: list[Blend]) -> float:
    """The largest power of two, up to 2^19, that leaves room for twice the widest bound."""
    bounds = [abs(value) for space in spaces for corner in space.bounds for value in corner]
    steps = 2.0**19
    while max(bounds, default=0) * steps > 2**19:
        steps /= 2
    return steps


class BlendSpace:
    def __init__(self, blend: Blend, steps_per_unit: float) -> None:
        self.dimensions, self._triangles = blend.dimensions, blend.triangles
        self._points = [blend_steps(x, y, steps_per_unit) for x, y in blend.positions]
        order = sorted(range(len(self._points)), key=lambda index: self._points[index][0])
        if blend.discrete or len(order) == 1:
            self._triangles = []
            self._edges = [(index, index) for index in range(len(order))]
        elif blend.triangles:
            self._edges = [(t[i], t[i - 1]) for t in blend.triangles for i in range(3)]
        else:
            self._edges = list(pairwise(order))

    def weights(self, at: Steps) -> list[tuple[int, float]]:
        """(point, weight) by index. Outside the points, the nearest edge counts."""
        at_y = at[1] if self.dimensions == 2 else 0
        offsets = [(x - at[0], y - at_y) for x, y in self._points]
        found = self._in_triangle(offsets) or self._on_edge(offsets)
        return sorted((point, weight) for point, weight in found if weight > 0)

    def _in_triangle(self, offsets: list[Steps]) -> list[tuple[int, float]]:
        for corners in self._triangles:
            a, b, c = (offsets[corner] for corner in corners)
            areas = [p[0] * q[1] - p[1] * q[0] for p, q in ((b, c), (c, a), (a, b))]
            whole = sum(areas)
            if whole and (min(areas) >= 0 or max(areas) <= 0):
                return [(corner, area / whole) for corner, area in zip(corners, areas, strict=True)]
        return []

    def _on_edge(self, offsets: list[Steps]) -> list[tuple[int, float]]:
        nearest, least = [], float("inf")
        for start, end in self._edges:
            x, y = offsets[start]
            span_x, span_y = offsets[end][0] - x, offsets[end][1] - y
            squared = span_x * span_x + span_y * span_y
            share = min(max(-(x * span_x + y * span_y) / squared, 0.0), 1.0) if squared else 0.0
            gap_x, gap_y = x + span_x * share, y + span_y * share
            if (gap := gap_x * gap_x + gap_y * gap_y) < least:
                nearest, least = [(start, 1 - share), (end, share)], gap
        return nearest
