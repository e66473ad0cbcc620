"""What the body does in each clip, measured with no regard to any name."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length
from rigtool.rig.body import Body
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import scene_positions
from rigtool.rig.stick_figure import StickFigure, body_size, find_stick_figure

_SAMPLES_A_SECOND = 24
_SAMPLES = (17, 97)
_FLAT = np.array([1.0, 0.0, 1.0])
_TINY = 1e-9


class ClipMotion(Struct, frozen=True):
    """Lengths are shares of the body's size, and directions are in scene space."""

    seconds: float
    first: Floats
    """(M, 3) the figure's first pose, about the point on the floor below its middle."""
    last: Floats
    gap: float
    """From the last pose back to the first, in its points' mean distance."""
    sweep: float
    """The furthest that the pose gets from its first, likewise."""
    flourish: float
    """The furthest that any one point does."""
    pace: float
    """Its points' mean speed, a second."""
    burst: float
    """Their top speed over their mean: near 1 in a cycle, and far more in a blow."""
    seam_pace: float
    """Their speed at the slower end of the clip, over their mean."""
    travel: Floats
    """(3,) from where it starts to where it ends."""
    stride: Floats
    """(3,) the velocity at which its feet push it along, whether or not it goes anywhere."""
    footwork: float
    """How far its feet swing past one another."""
    heights: Floats
    """(F,) of its points on average, above the floor, as a share of that when it stands."""
    clearances: Floats
    """(F,) of its lowest point, above the floor."""
    tilt_rad: float
    """How far the body has tipped over by the end."""
    turn_rad: float
    """About Y, from the first pose to the last; within half a turn."""
    turned_gap: float
    """What is left of `gap` once that turn is undone."""


def measure_motions(
    model: Model, body: Body, removed_travels: Sequence[Floats] | None = None
) -> list[ClipMotion]:
    """One for each clip. `removed_travels` are the (3,) that a repair took out of each."""
    if not model.clips:
        return []
    figure, size = find_stick_figure(model, body), body_size(model, body)
    shots = [(clip, _moments(clip)) for clip in model.clips]
    runs = scene_positions(model.skeleton, shots, figure.nodes, figure.offsets)
    # Most clips start on the floor. One that is bound flat, as a snake is, stands as they start.
    floor = float(np.quantile([run[0, :, 1].min() for run in runs], 0.5, method="higher"))
    starts = [run[0, :, 1].mean() - run[0, :, 1].min() for run in runs]
    bound = figure.standing[:, 1].mean() - figure.standing[:, 1].min()
    stature = max(float(np.median(starts)), float(bound), _TINY) / size
    travels = removed_travels or [np.zeros(3)] * len(runs)
    return [
        _measure(
            (run - [0, floor, 0]) / size, float(np.ptp(times_s)), travel / size, figure, stature
        )
        for run, (_, times_s), travel in zip(runs, shots, travels, strict=True)
    ]


def pose_gap(first: Floats, second: Floats) -> float:
    """The mean distance between the points of two (M, 3) poses."""
    return float(length(first - second).mean())


def _moments(clip: Clip) -> Floats:
    span_s = max(clip.duration_s - clip.lead_in_s, 0.0)
    count = int(np.clip(span_s * _SAMPLES_A_SECOND + 1, *_SAMPLES))
    return clip.lead_in_s + np.linspace(0, span_s, count)


def _measure(
    points: Floats, seconds: float, removed: Floats, figure: StickFigure, stature: float
) -> ClipMotion:
    middles = points.mean(axis=1, keepdims=True) * _FLAT
    poses = points - middles
    step_s = max(seconds, _TINY) / (len(poses) - 1)
    speeds = length(np.diff(poses, axis=0)).mean(axis=1) / step_s
    pace = max(float(speeds.mean()), _TINY)
    from_first = length(poses - poses[0])
    first, last = poses[0], poses[-1]
    turn_rad = _turn_between(first, last)
    feet = poses[:, figure.feet]
    apart = (feet - feet.mean(axis=1, keepdims=True)) * _FLAT
    return ClipMotion(
        seconds=seconds,
        first=first,
        last=last,
        gap=pose_gap(first, last),
        sweep=float(from_first.mean(axis=1).max()),
        flourish=float(from_first.max()),
        pace=pace,
        burst=float(speeds.max()) / pace,
        seam_pace=float(min(speeds[:3].max(), speeds[-3:].max())) / pace,
        travel=removed * _FLAT + middles[-1, 0] - middles[0, 0],
        stride=_stride(feet, step_s),
        footwork=float(np.median(length(np.ptp(apart, axis=0)))),
        heights=poses[..., 1].mean(axis=1) / stature,
        clearances=poses[..., 1].min(axis=1),
        tilt_rad=_tilt_between(first, last),
        turn_rad=turn_rad,
        turned_gap=pose_gap(quat.rotate(quat.about_y(turn_rad), first), last),
    )


def _stride(feet: Floats, step_s: float) -> Floats:
    """Against the way that each of (F, K, 3) feet slides while it is at its lowest."""
    heights = (feet[1:, :, 1] + feet[:-1, :, 1]) / 2
    is_down = heights <= np.quantile(heights, 0.3, axis=0)
    slides = (np.diff(feet, axis=0) * is_down[..., None]).sum(axis=0) / is_down.sum(axis=0)[:, None]
    stride: Floats = -slides.mean(axis=0) * _FLAT / step_s
    return stride


def _turn_between(first: Floats, last: Floats) -> float:
    """The turn about Y that best lays one centred pose on the other."""
    return float(np.arctan2(np.cross(first, last)[:, 1].sum(), (first * last * _FLAT).sum()))


def _tilt_between(first: Floats, last: Floats) -> float:
    """How far up is tipped by the rotation that best lays one pose on the other."""
    left, _, right = np.linalg.svd((last - last.mean(axis=0)).T @ (first - first.mean(axis=0)))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return float(np.arccos(np.clip((left @ right)[1, 1], -1, 1)))
