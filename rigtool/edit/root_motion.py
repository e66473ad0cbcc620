"""Taking travel out of clips, on whichever nodes carry it, and keeping the path."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct

from rigtool import limits
from rigtool.edit.resample import dense_times
from rigtool.edit.travel import find_heading, find_lift, find_travel
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, interpolate_rows, length, median
from rigtool.rig.body import Body
from rigtool.rig.model import Clip, Curve, Model
from rigtool.rig.sampler import local_poses, scene_matrices, scene_positions
from rigtool.rig.stick_figure import body_size
from rigtool.rig.surface import deforming_nodes

# Shares of the character's height.
IN_PLACE = 0.0075
_LEASH = 0.32
_NEAR = 0.15
_STILL = 1e-5

_LUNGE = 0.7
"""A long, low body may also stray by this share of what its length exceeds its height by."""
_IN_PLACE_RAD = np.radians(2)
_LEASH_RAD = np.radians(120)
_FLAT = np.array([1.0, 0.0, 1.0])


class RootPath(Struct, frozen=True):
    """Removed motion, in scene space. Turning a pose by the yaw about the origin, then adding
    the offset, gives the source's pose back."""

    times_s: Floats
    offsets: Floats
    """(F, 3)"""
    yaws_rad: Floats
    """(F,)"""

    @classmethod
    def still(cls, keys: int, tick_rate: int) -> "RootPath":
        return cls(np.arange(keys) / tick_rate, np.zeros((keys, 3)), np.zeros(keys))

    def ending_at(self, distance: float, forward: Floats) -> "RootPath":
        """Stretched along the ground, to end that far from its start.

        One that comes back to about where it began has no way to stretch, so it goes `forward`.
        """
        along_ground = (self.offsets - self.offsets[0]) * _FLAT
        net, furthest = net_and_furthest(self.offsets)
        if net > furthest / 4:
            added = along_ground * (distance / net - 1)
        else:
            added = np.linspace(
                np.zeros(3), forward * distance - along_ground[-1], len(self.offsets)
            )
        return RootPath(self.times_s, self.offsets + added, self.yaws_rad)

    def at(self, times_s: Floats) -> "RootPath":
        offsets = interpolate_rows(times_s, self.times_s, self.offsets)
        return RootPath(times_s, offsets, np.interp(times_s, self.times_s, self.yaws_rad))

    def matrices(self) -> Floats:
        return affine.compose(self.offsets, quat.about_y(self.yaws_rad))

    def distance(self) -> float:
        """Along the ground."""
        return float(length(np.diff(self.offsets, axis=0) * _FLAT).sum())

    def mean_speed(self) -> float:
        return self.distance() / (float(self.times_s[-1] - self.times_s[0]) or 1.0)


def centre_paths(model: Model, centre: int, tick_rate: int) -> list[tuple[Floats, Floats]]:
    """For each clip, its times and the (F, 3) scene positions of a node."""
    frames = sum(clip.duration_s for clip in model.clips) * tick_rate
    limits.enforce(model.path, "frames", frames, limits.FRAMES)
    shots = [(clip, dense_times(clip, tick_rate)) for clip in model.clips]
    positions = scene_positions(model.skeleton, shots, [centre])
    return [(times_s, path[:, 0]) for (_, times_s), path in zip(shots, positions, strict=True)]


def net_and_furthest(path: Floats) -> tuple[float, float]:
    """How far along the ground an (F, 3) path ends from its start, and how far it ever gets."""
    distances = length((path - path[0]) * _FLAT)
    return float(distances[-1]), float(distances.max())


def leash_of(model: Model, body: Body) -> float:
    """How far the body may stray from its origin and come back, without that being travel."""
    return _LEASH * body.height + _LUNGE * (body_size(model, body) - body.height)


def remove_root_motion(
    model: Model, body: Body, choices: Sequence[Collection[str]], tick_rate: int
) -> list[RootPath | None]:
    """Remove each clip's chosen motions. Returns what was removed; None for an untouched clip."""
    removed: list[RootPath | None] = []
    deforming: set[int] | None = None
    paths = centre_paths(model, body.centre, tick_rate)
    leash = leash_of(model, body)
    home = _home(model, body, [positions[0] for _, positions in paths])
    for clip, choice, (times_s, positions) in zip(model.clips, choices, paths, strict=True):
        motions = {"horizontal", "lock"} if set(choice) == {"lock"} else set(choice)
        path = _measure(model, body, clip, body.centre, motions, times_s, positions, home, leash)
        if path is not None:
            deforming = deforming_nodes(body.surface) if deforming is None else deforming
            _subtract(model, clip, _plan(model, body, clip, motions, path, deforming), tick_rate)
        removed.append(path)
    return removed


def take_out_travel(model: Model, body: Body, clip: Clip, path: RootPath, tick_rate: int) -> None:
    """Take a given path along the ground out of a clip."""
    plan = _plan(model, body, clip, {"horizontal"}, path, deforming_nodes(body.surface))
    _subtract(model, clip, plan, tick_rate)


def _home(model: Model, body: Body, starts: list[Floats]) -> Floats:
    """Where on the ground the hips belong, given where each clip starts them.

    A biped's belong over the origin, and a quadruped's well behind it.
    """
    home = median(np.array(starts or [np.zeros(3)])) * _FLAT
    near = _NEAR * body.height
    from_hips = body.matrices[[body.centre, *body.bones], :3, 3] - body.matrices[body.centre, :3, 3]
    has_legs = "LeftUpLeg" in body.roles
    footprint = (from_hips[from_hips[:, 1] <= 0] if has_legs else from_hips) * _FLAT
    low, high = footprint.min(axis=0), footprint.max(axis=0)
    stands_aside = (home + low > near).any() or (home + high < -near).any()
    if stands_aside and body.bones == model.bones():  # several characters can't share the origin
        home = -(low + high) / 2
    return home if length(home) > near else np.zeros(3)


def _measure(
    model: Model,
    body: Body,
    clip: Clip,
    node: int,
    motions: set[str],
    times_s: Floats,
    positions: Floats,
    home: Floats | float = 0.0,
    leash: float = 0.0,
) -> RootPath | None:
    """The motion to take from a node that has these (F, 3) positions, if any.

    Unless it is locked, it may stray by `leash` from `home`.
    """
    moved, lock = positions - positions[0], "lock" in motions
    offsets = np.zeros_like(moved)
    yaws_rad: Floats = np.zeros(len(moved))
    travel = moved * _FLAT
    if not lock:
        start = positions[0] * _FLAT - home
        in_place = IN_PLACE * body.height
        travel = find_travel(times_s, travel, in_place=in_place, leash=leash, start=start)
    if "horizontal" in motions:
        offsets += travel
    if "vertical" in motions:
        lift = moved[:, 1]
        if not lock:
            [limbs] = scene_positions(model.skeleton, [(clip, times_s)], _limbs(body))
            lowest = limbs[..., 1].min(axis=1)
            lift = find_lift(lift, lowest - lowest[0])
        offsets[:, 1] = lift if lock or np.abs(lift).max() > IN_PLACE * body.height else 0
    if "yaw" in motions:
        [matrices] = scene_matrices(model.skeleton, clip, times_s, [node])
        turn = find_heading(affine.decompose(matrices)[1])[:, None]
        if not lock:
            turn = find_travel(times_s, turn, in_place=_IN_PLACE_RAD, leash=_LEASH_RAD)
        yaws_rad = turn[:, 0]
        # Turn about the body, not about the origin.
        pivots = (positions[0] - offsets[0] + (0 if "horizontal" in motions else travel)) * _FLAT
        offsets += pivots - quat.rotate(quat.about_y(yaws_rad), pivots)
    if np.abs(offsets).max() <= _STILL * body.height and np.abs(yaws_rad).max() <= 1e-4:
        return None
    return RootPath(times_s, offsets, yaws_rad)


def _limbs(body: Body) -> list[int]:
    """The bones that can touch the ground: not the controls and roots that never leave it."""
    return sorted(deforming_nodes(body.surface) or set(body.roles.values()) or body.bones)


def _plan(
    model: Model, body: Body, clip: Clip, motions: set[str], path: RootPath, deforming: set[int]
) -> dict[int, RootPath | None]:
    """What each node near the top of the rig loses. The nodes below one inherit its loss.

    Bare ancestors of the body (a root bone, the armature) are pinned. All that shows loses the
    body's travel, and so do the controls that went along with it.
    """
    skeleton = model.skeleton
    line = skeleton.lineage(body.centre)[::-1]
    top = next((node for node in line if node in deforming), body.centre)
    ancestors = line[: line.index(top)]
    branches = [
        n for parent in (-1, *ancestors) for n in skeleton.children(parent) if n not in line
    ]
    nodes = [*ancestors, *branches]
    [positions] = scene_positions(skeleton, [(clip, path.times_s)], nodes)

    showing = set(skeleton.with_ancestors(deforming))
    foreign = set(skeleton.with_ancestors(skeleton.joints.difference(body.bones)))
    plan: dict[int, RootPath | None] = {-1: None, top: path}
    for node, track in zip(nodes, positions.swapaxes(0, 1), strict=True):
        moved = track - track[0]
        went_along = np.square(moved - path.offsets).sum() < np.square(moved).sum()
        if node in ancestors:
            plan[node] = _measure(model, body, clip, node, motions | {"lock"}, path.times_s, track)
        elif node in foreign:
            plan[node] = None
        elif node in showing or (went_along and node in skeleton.with_ancestors(body.bones)):
            plan[node] = path
    return plan


def _subtract(model: Model, clip: Clip, plan: dict[int, RootPath | None], tick_rate: int) -> None:
    skeleton = model.skeleton
    nodes = [n for n in plan if n >= 0 and plan[n] is not plan[skeleton.parents[n]]]
    turns = any(path is not None and path.yaws_rad.any() for path in plan.values())
    paths = ("translation", "rotation") if turns else ("translation",)
    edited = [clip.curves[n, p] for n in nodes for p in paths if (n, p) in clip.curves]
    times_s = dense_times(clip, tick_rate, edited)

    def loss(node: int) -> Floats:
        path = plan[node]
        return np.eye(4) if path is None else path.at(times_s).matrices()

    local = local_poses(skeleton, [(clip, times_s)], nodes)
    parents = [skeleton.parents[node] for node in nodes]
    real = sorted(set(parents) - {-1})
    spaces = dict(zip(real, scene_matrices(skeleton, clip, times_s, real), strict=True))
    for row, (node, parent) in enumerate(zip(nodes, parents, strict=True)):
        space = spaces.get(parent, np.eye(4))
        change = affine.invert(space) @ loss(parent) @ affine.invert(loss(node)) @ space
        values = {"translation": affine.transform_points(change, local["translation"][row])}
        if turns:
            turned = quat.multiply(affine.decompose(change)[1], local["rotation"][row])
            values["rotation"] = quat.continuous(turned)
        for path, keys in values.items():
            old = clip.curves.get((node, path))
            clip.curves[node, path] = Curve(times_s, keys, origin=old.origin if old else None)
