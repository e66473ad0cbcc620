"""Laying out a blend space: where its points lie, its bounds, and its triangles."""

from itertools import combinations
from typing import Literal

import numpy as np

from rigtool.errors import InputError
from rigtool.formats.sidecar import Blend, Track
from rigtool.manifest.load import Project
from rigtool.manifest.schema import StateTable
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import AXES, Facing

_FLAT = 1e-6
_SLIVER = 0.05
"""A triangle's height over its longest side."""


def lay_out_blend(project: Project, name: str, tracks: list[Track], facing: Facing) -> Blend:
    """A point with no `at` lies at its track's velocity: (x, z), or signed speed in 1D."""
    state, rate = project.manifest.states[name], project.manifest.tick_rate

    def fault(cause: str, fix: str) -> InputError:
        return InputError(project.path, cause, fix, key=("states", name))

    velocities = np.array([_velocity(track, rate) for track in tracks])
    points, dimensions = _place_points(state, velocities, facing)
    for (i, first), (j, second) in combinations(enumerate(points), 2):
        if (first == second).all():
            clips = f"{state.blend[i].clip!r} and {state.blend[j].clip!r}"
            fix = "Give each its own `at`; a clip with no travel lies at 0."
            raise fault(f"{clips} both lie at {first.tolist()}", fix)

    triangles = []
    if dimensions == 2:
        triangles = [(a, b, c) for a, b, c in map(sorted, state.triangles)] or _delaunay(points)
        areas = _areas(points[np.array(triangles)]) if triangles else np.zeros(1)
        repeats = len(set(triangles)) < len(triangles)
        if repeats or np.abs(areas).min() <= _FLAT * np.ptp(points) ** 2:
            cause = "its points lie on one line, or a triangle is flat or repeated"
            fix = "Godot would play nothing. For points on a line, make `at` a number."
            raise fault(cause, fix)
    elif state.triangles:
        cause = "it has `triangles`, but its points lie along one axis"
        raise fault(cause, "Give each `at` as [x, y], or remove `triangles`.")

    low, high = points.min(axis=0), points.max(axis=0)
    snug = [low, high + (high == low)]
    bounds = np.array([_pair(corner) for corner in state.bounds] if state.bounds else snug)
    holds = (bounds[0] <= low) & (high <= bounds[1]) & (bounds[0] < bounds[1])
    if not holds[:dimensions].all():
        raise fault("its bounds don't hold all its points", "Give them as [lowest, highest].")
    (left, bottom), (right, top) = bounds.tolist()
    positions = [(x, y) for x, y in points.tolist()]
    return Blend(dimensions, positions, ((left, bottom), (right, top)), state.discrete, triangles)


def _place_points(
    state: StateTable, velocities: Floats, facing: Facing
) -> tuple[Floats, Literal[1, 2]]:
    """The (P, 2) positions, and how many of the two axes count."""
    speeds, ahead = length(velocities), AXES[facing][::2]
    heading = unit(velocities[speeds.argmax()])
    left_and_ahead = np.array([[ahead[1], -ahead[0]], ahead]) @ heading
    if left_and_ahead[np.abs(left_and_ahead).argmax()] <= 0:
        heading = -heading

    places = [point.at for point in state.blend]
    if given := [place for place in (*places, *(state.bounds or ())) if place is not None]:
        is_2d = isinstance(given[0], tuple)
    else:
        is_2d = np.abs(velocities @ [heading[1], -heading[0]]).max() > 0.2 * speeds.max()
    on_line = np.column_stack([velocities @ heading, np.zeros(len(velocities))])
    measured = (velocities if is_2d else on_line).round(3) + 0.0
    points = [own if at is None else _pair(at) for at, own in zip(places, measured, strict=True)]
    return np.array(points), 2 if is_2d else 1


def _pair(position: float | tuple[float, float]) -> tuple[float, float]:
    return position if isinstance(position, tuple) else (position, 0.0)


def _velocity(track: Track, tick_rate: int) -> Floats:
    if track.root_motion is None:
        return np.zeros(2)
    offsets = np.array(track.root_motion.offsets)[:, ::2]
    velocity: Floats = (offsets[-1] - offsets[0]) * tick_rate / track.frames
    return velocity


def _areas(corners: Floats) -> Floats:
    """Twice the signed area of each of (T, 3, 2) triangles."""
    areas: Floats = np.linalg.det(corners[:, 1:] - corners[:, :1])
    return areas


def _delaunay(points: Floats) -> list[tuple[int, int, int]]:
    """The triangles whose circles hold no other point. Godot allows 64 points, so try them all."""
    if len(points) < 3:
        return []
    points = (points - points.mean(axis=0)) / np.ptp(points)
    # Lift them onto a bowl; a slightly different lift for each settles squares.
    lifts = length(points) ** 2 + 1e-7 * np.sqrt(np.arange(len(points)) + 2)
    triples = np.array(list(combinations(range(len(points)), 3)))
    triples = triples[np.abs(_areas(points[triples])) > _FLAT * np.ptp(points) ** 2]
    plane = np.column_stack([points, np.ones(len(points))])
    slopes = np.linalg.solve(plane[triples], lifts[triples][..., None])[..., 0]
    lowest = (slopes @ plane.T <= lifts + 1e-11).all(axis=1)
    triples = triples[lowest]
    # Godot's float32 weights are poor in a sliver, and the nearest edge does as well there.
    longest = length(points[triples] - points[np.roll(triples, 1, axis=1)]).max(axis=1)
    stout = triples[np.abs(_areas(points[triples])) > _SLIVER * longest**2]
    kept = stout if set(stout.flat) == set(triples.flat) else triples
    return [(a, b, c) for a, b, c in kept.tolist()]
