"""When a clip's feet and hands are planted. Lengths here are shares of `Footing.size`."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from rigtool.maths.arrays import Floats, length
from rigtool.maths.easing import ramp
from rigtool.rig.footing import FLAT, Footing, Support
from rigtool.rig.hull import Pose

_DOWN, _LIFTED = 0.022, 0.04
"""Clearances. Hand-keyed and retargeted feet often hover, so the floor is taken to be thick."""
_SLOW = 0.13
"""A second. A pad that creeps slower than this is meant to be still."""
_PIVOT = (0.14, 0.06)
"""A second. Of a foot that rolls, a pad this much faster than the slowest is not planted."""
_GAIT_SLACK = 0.2
"""So is one that creeps at this share of the speed of a gait."""
_TRAVELS = 0.15
"""A second, by the hips from the first frame to the last."""
_SKID = 0.35
"""Feet that miss the speed of their travel by more than this share do so on purpose."""
_CLIMBING = (0.25, 0.12)
"""Between these depths, feet below the floor come up onto it."""
_SWIMMING = 0.04
_LEAST_PLANT_S = 0.05
_LEAST_STEP = 0.04
_BARE_TRUNK = 0.06
"""From the spine to the skin, on a rig that has none."""


class Touch(Struct):
    """One foot or hand through a clip, in the model's units."""

    clearances: Floats
    """(F,) of its lowest point."""
    slips: Floats
    """(pads, F - 1, 3) how far each pad goes over the ground from frame to frame."""
    stillness: Floats
    """(pads, F - 1) from 0 to 1: how surely each pad is planted for that step."""
    heel_lifts: Floats
    """(F,) how much higher the ankle is above the sole than on a flat foot."""

    def planted(self) -> Floats:
        """(F,) from 0 to 1: how surely any pad is, on each frame."""
        steps = np.pad(self.stillness.max(axis=0), 1)
        return np.maximum(steps[1:], steps[:-1])


class Contacts(Struct):
    touches: dict[str, Touch]
    """By the keys of `Footing.supports`."""
    ground: Floats
    """(F - 1, 3) how far a planted foot should go: nowhere, unless the clip is played in place."""
    solid: Floats
    """(F,) from 1, down to 0 where the clip takes no notice of the floor."""
    size: float
    rate: float
    """Frames a second."""
    trunk: list[Floats] = []
    """The (F,) clearance of each of `Footing.halves`, if the trunk is to keep its contacts."""


def find_contacts(
    footing: Footing, pose: Pose, times_s: Floats, supports: Mapping[str, Support]
) -> Contacts:
    """`pose` is from `Footing.play`, with its travel, at two or more evenly spaced times."""
    size, steps_s = footing.size, np.diff(times_s.astype(float))[:, None]
    clearances = {key: each.hull.lowest(pose) for key, each in supports.items()}
    paths = {key: each.pad_paths(pose) for key, each in supports.items()}
    velocities = {key: np.diff(own, axis=1) / steps_s / size for key, own in paths.items()}
    feet = [key for key in supports if key in footing.feet]
    depths = -np.min([clearances[key] for key in feet or supports], axis=0) / size
    solid = ramp(depths, *_CLIMBING) * (not _swims(depths, steps_s[:, 0]))
    ankles = {key: own[0, :, 1] - supports[key].ankle_height for key, own in paths.items()}
    # The heel of a body that lies on its back may hover, though its ankle is as low as it stands.
    lows = clearances | {key: np.minimum(clearances[key], ankles[key]) for key in feet}
    downs = {key: on_steps(ramp(low / size, _LIFTED, _DOWN) * solid) for key, low in lows.items()}

    hips = pose[footing.body.centre][:, :3, 3]
    travel = float(length((hips[-1] - hips[0]) * FLAT) / steps_s.sum() / size)
    belt = _belt([velocities[key] for key in feet], [downs[key] for key in feet])
    is_skid = travel > _TRAVELS and length(belt) < _SKID * travel
    ground = np.zeros(3) if is_skid else belt
    slow = _SLOW + _GAIT_SLACK * max(travel, float(length(belt)))

    touches = {}
    for key, velocity in velocities.items():
        speeds = length(velocity - belt)
        is_pivot = ramp(speeds - speeds.min(axis=0), *_PIVOT)
        stillness = downs[key] * ramp(speeds, 1.8 * slow, slow) * is_pivot
        slips = (velocity - ground) * steps_s * size * FLAT
        touches[key] = Touch(clearances[key], slips, stillness, ankles[key] - clearances[key])
    return Contacts(touches, ground * steps_s * size, solid, size, float(1 / steps_s.max()))


def trunk_clearances(footing: Footing, pose: Pose) -> list[Floats]:
    """(F,) for each of `Footing.halves`."""
    return [
        np.min([footing.hulls[carrier].lowest(pose) for carrier in half], axis=0)
        - (0 if footing.body.surface else _BARE_TRUNK * footing.size)
        for half in footing.halves
    ]


def ends_meet(footing: Footing, pose: Pose) -> bool:
    """Whether the last pose is the first, or a frame short of it, wherever the clip has gone."""
    paths = np.concatenate([each.pad_paths(pose) for each in footing.supports.values()])
    paths = paths - pose[footing.body.centre][:, :3, 3] * FLAT
    steps = length(np.diff(paths, axis=1)).mean(axis=0)
    gap = length(paths[:, -1] - paths[:, 0]).mean()
    return bool(len(steps) > 2 and gap < 1.5 * (steps[0] + steps[-1]) + 1e-3 * footing.size)


def runs(flags: Floats) -> list[slice]:
    """The stretches over which (F,) weights are more than a half."""
    edges = np.flatnonzero(np.diff(flags > 0.5, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist()]


def slide_of(contacts: Contacts, touch: Touch) -> tuple[float, int]:
    """The furthest that a pad gets from where it was planted, and on which frame."""
    worst = (0.0, 0)
    for slips, stillness in zip(touch.slips, touch.stillness, strict=True):
        for run in runs(stillness):
            if run.stop - run.start >= _LEAST_PLANT_S * contacts.rate:
                drifts = length(np.cumsum(slips[run], axis=0))
                worst = max(worst, (float(drifts.max()), run.start + int(drifts.argmax()) + 1))
    return worst


def landings(contacts: Contacts, touch: Touch, *, is_cycle: bool) -> list[int]:
    """The frames on which a foot is planted after a step. A cycle's last frame is its first."""
    count, laps = touch.stillness.shape[1], 2 if is_cycle else 1
    moves = np.hypot(length(touch.slips[0]), np.diff(touch.clearances))
    gone = np.concatenate([[0], np.cumsum(np.tile(moves, laps))])
    lifts = np.tile(touch.clearances[:-1], laps)
    # A sloppy gait's foot never quite stops, nor quite comes down: its lowest will do.
    is_lowest = lifts < lifts.min() + np.ptp(lifts) / 10
    stands = np.tile(touch.stillness.max(axis=0), laps)
    if stands.max() <= 0.5 and lifts.min() < 3 * _LIFTED * contacts.size:
        stands = is_lowest * on_steps(contacts.solid).min()
    frames, left = [], 0
    for run in runs(stands):
        is_step = gone[run.start] - gone[left] > _LEAST_STEP * contacts.size
        if is_step and np.ptp(lifts[left : run.start + 1]) > _DOWN / 4 * contacts.size:
            frames.append(run.start)
        left = run.stop
    return [frame - count for frame in frames if frame >= count] if is_cycle else frames


def _swims(depths: Floats, steps_s: Floats) -> bool:
    """Whether feet at these (F,) depths tread under the floor, and never stand on any other."""
    is_under = np.quantile(depths, 0.75) > _SWIMMING and np.ptp(depths) < _CLIMBING[0]
    return bool(is_under and np.median(np.abs(np.diff(depths)) / steps_s) > _SLOW / 4)


def on_steps(weights: Floats) -> Floats:
    """(F - 1,) the lesser of each two frames in a row."""
    return np.minimum(weights[1:], weights[:-1])


def _belt(velocities: list[Floats], downs: list[Floats]) -> Floats:
    """The one velocity at which planted feet go: that of the treadmill of an in-place gait."""
    pads = [
        each[:, down > 0.5].reshape(-1, 3) for each, down in zip(velocities, downs, strict=True)
    ]
    low = np.concatenate([np.zeros((0, 3)), *pads])
    if len(low) < 6:
        return np.zeros(3)
    low = low[:: len(low) // 500 + 1]
    tries = low[:: len(low) // 60 + 1] * FLAT
    reaches = _SLOW + _GAIT_SLACK / 2 * length(tries)
    agrees = length(low - tries[:, None]) < reaches[:, None]
    best = agrees[agrees.sum(axis=1).argmax()]
    # A foot that is dragged for a moment is no treadmill.
    if best.mean() < 0.3 or best.sum() < 1.5 * (length(low) < _SLOW).sum():
        return np.zeros(3)
    belt: Floats = low[best].mean(axis=0) * FLAT
    return belt
