"""Laying out a blend space: where its points lie, its bounds, and its triangles."""

from itertools import combinations

import numpy as np

from rigtool.errors import InputError
from rigtool.formats.sidecar import Blend, Track
from rigtool.manifest.load import Project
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
    heading = unit(velocities[length(velocities).argmax()])
    ahead = AXES[facing][::2]
    along = np.array([[ahead[1], -ahead[0]], ahead]) @ heading  # to its left, and ahead
    heading = heading if along[np.abs(along).argmax()] > 0 else -heading
    given = [
        p for p in (*(point.at for point in state.blend), *(state.bounds or ())) if p is not None
    ]
    sideways = np.abs(velocities @ [heading[1], -heading[0]]).max() > 0.2 * length(velocities).max()
    is_2d = isinstance(given[0], tuple) if given else bool(sideways)
    measured = (
        velocities if is_2d else np.column_stack([velocities @ heading, 0 * velocities[:, 0]])
    )
    points = np.array(
        [
            m.round(3) + 0.0 if p.at is None else _pair(p.at)
            for p, m in zip(state.blend, measured, strict=True)
        ]
    )
    for (i, first), (j, second) in combinations(enumerate(points), 2):
        if (first == second).all():
            cause = (
                f"{state.blend[i].clip!r} and {state.blend[j].clip!r} both lie at {first.tolist()}"
            )
            raise fault(cause, "Give each its own `at`; a clip with no travel lies at 0.")

    triangles = []
    if is_2d:
        triangles = [(a, b, c) for a, b, c in map(sorted, state.triangles)] or _delaunay(points)
        flat = _areas(points[np.array(triangles)]) if triangles else np.zeros(1)
        repeats = len(set(triangles)) < len(triangles)
        if repeats or np.abs(flat).min() <= _FLAT * np.ptp(points) ** 2:
            cause = "its points lie on one line, or a triangle is flat or repeated"
            raise fault(
                cause, "Godot would play nothing. For points on a line, make `at` a number."
            )
    elif state.triangles:
        cause = "it has `triangles`, but its points lie along one axis"
        raise fault(cause, "Give each `at` as [x, y], or remove `triangles`.")

    low, high = points.min(axis=0), points.max(axis=0)
    bounds = np.array(
        [_pair(p) for p in state.bounds] if state.bounds else [low, high + (high == low)]
    )
    used = slice(2 if is_2d else 1)
    if (
        (bounds[0] > low)[used].any()
        or (bounds[1] < high)[used].any()
        or (bounds[0] >= bounds[1])[used].any()
    ):
        raise fault("its bounds don't hold all its points", "Give them as [lowest, highest].")
    (left, bottom), (right, top) = bounds.tolist()
    corners = (left, bottom), (right, top)
    return Blend(
        2 if is_2d else 1, [(x, y) for x, y in points.tolist()], corners, state.discrete, triangles
    )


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
