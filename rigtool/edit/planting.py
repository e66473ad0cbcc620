"""Holding a clip's feet and hands to some contacts, and the rest of its body above the floor."""

import numpy as np
from msgspec import Struct

from rigtool.edit.grip import Grip, close_grip
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, dot, length, unit
from rigtool.maths.easing import Easer, jolts, ramp
from rigtool.maths.limb_ik import TwoBones, furthest_reach
from rigtool.rig.contacts import Contacts, Touch, runs
from rigtool.rig.footing import FLAT, UP, Footing, Support
from rigtool.rig.hull import Pose
from rigtool.rig.model import Clip
from rigtool.rig.posed import rekey

# Shares of the size of the body that made the contacts.
_NEAR = (0.15, 0.03)
"""Between these clearances, a foot stops going with the hips, and goes by the floor."""
_MOST_CREEP = 0.06
"""A plant that drifts further than this is a deliberate drag, and loses only this much."""
_GRAZE = 0.002
"""How deep the trunk may go before the whole body is lifted."""

_ROOM = 2.0
"""How far the hips may rise while nothing is planted."""

_MOST_JOLT = 1.45
"""No joint's largest change of velocity grows by more than this factor."""
_TRUNK_JOLT = 1.25
_UNSEEN_JOLT = 5e-5
"""Of the size, in a frame."""

_FIRM = 300.0
_PINNED = 30_000.0
_LIMB_EASE_S = 0.04
_HIPS_EASE_S = 0.06
_REACH_S = 0.1
_LIFT_S = 0.15
_SOLE_S = 0.035
_MOST_LEAN_RAD = 0.7
_PASSES = 3


class Aim(Struct):
    """Where one limb's end should be."""

    support: Support
    near: Floats
    """(F,) from 0 to 1: how much the floor matters to it."""
    planted: Floats
    shifts: Floats
    """(F, 3) along the floor, from where the pose has it."""
    clearances: Floats
    """(F,) that its lowest point should have."""
    lowest: Floats
    """(F,) that it has."""
    floor: Floats
    """(F,) the Y that it must stay above."""

    def rises(self) -> Floats:
        return self.clearances - self.lowest


def hold_contacts(
    footing: Footing,
    clip: Clip,
    times_s: Floats,
    contacts: Contacts,
    *,
    is_cycle: bool,
    grip: Grip | None = None,
    travel: Floats | None = None,
) -> None:
    """Key the clip at `times_s` so that it makes `contacts`, which may be another body's.

    `travel` is as for `Footing.play`.
    """
    pose, easer = footing.play(clip, times_s, travel=travel), Easer(contacts.rate, is_cycle)
    aims = {
        key: _aim(footing, support, pose, contacts, contacts.touches[key], easer)
        for key, support in footing.supports.items()
        if key in contacts.touches and support.limb.joints[1:]
    }
    if not aims:
        return
    body = _Solver(footing, pose, aims, grip, easer)
    base, least_drop = _hips_rise(list(aims.values()), pose, footing.size, easer)
    rise = base - easer.cover(least_drop, _REACH_S)
    lean, lift = np.zeros((len(times_s), 3)), np.zeros(len(times_s))
    # A tail or a belly may sink a little, where lifting it clear would pull a foot off the floor.
    headroom = base - least_drop - rise
    for passes_left in reversed(range(_PASSES)):
        held = body.solve(rise + lift, lean)
        graze = _GRAZE * footing.size
        low, high = (
            -h.lowest(held) - graze - footing.size * (1 - contacts.solid) for h in footing.hulls
        )
        # A leg that is folded as far as it goes can't lift its foot clear.
        for aim in aims.values():
            low = np.maximum(low, aim.floor - aim.support.hull.lowest(held) - 4 * graze)
        is_clear = max(low.max(), high.max()) <= 0 and not lift.any()
        if not passes_left or (body.allow_for_skin(held) < graze and is_clear):
            break
        if passes_left == _PASSES - 1 and footing.waist is not None:
            bow = easer.cover(high - np.clip(low, 0, np.maximum(headroom, 0)), _LIFT_S)
            lean = easer.blur(_lean(footing, held, bow), _LIFT_S)
            high = high - bow
        lift = easer.cover(np.minimum(lift + np.maximum(low, high), headroom), _LIFT_S)
    clip.is_planted = True
    carriers, parents = footing.carriers, footing.skeleton.parents
    moved = [n for n in held if n in carriers and carriers[n] != carriers.get(parents[n])]
    to_scene = affine.invert(footing.to_floor(travel))
    scene = {node: to_scene @ held[node] for node in footing.skeleton.with_ancestors(moved)}
    rekey(footing.skeleton, clip, times_s, scene, moved)


def _aim(
    footing: Footing, support: Support, pose: Pose, contacts: Contacts, touch: Touch, easer: Easer
) -> Aim:
    ratio, planted = footing.size / contacts.size, touch.planted()
    near = ramp(touch.clearances / contacts.size, *_NEAR) * contacts.solid
    if support.limb.kind == "arm":  # a hand that only passes near the floor has nothing to keep
        near = near * np.minimum(easer.cover(planted, 2 * _REACH_S), 1)
    lowest = support.hull.lowest(pose)
    shifts, clearances = np.zeros((len(lowest), 3)), lowest
    if near.any():
        # Along the floor, each pad takes the steps that its match does, less their creep.
        slips = touch.slips * (1 - _pinned(touch, contacts.size))[..., None]
        wanted = (slips + contacts.ground) * ratio - np.diff(support.pad_paths(pose), axis=1) * FLAT
        is_down = ramp(touch.clearances / contacts.size, 0.04, 0.01) * near
        weights = _PINNED * touch.stillness**4 + _FIRM / 3 * np.minimum(is_down[1:], is_down[:-1])
        total = weights.sum(axis=0)
        steps = (wanted * weights[..., None]).sum(axis=0) / np.maximum(total, 1e-9)[:, None]
        shifts = easer.fit(shifts, np.ones(len(lowest)), _LIMB_EASE_S, (steps, total))

        settling = easer.hold(touch.clearances, _FIRM * planted**2, _LIMB_EASE_S)
        clearances = np.maximum(touch.clearances - settling, 0) * (1 - planted) * ratio
    return Aim(
        support, near, planted, shifts, clearances, lowest, footing.size * (contacts.solid - 1)
    )


def _pinned(touch: Touch, size: float) -> Floats:
    """(pads, F - 1) the share of each slip to take out."""
    shares = touch.stillness.copy()
    for slips, own in zip(touch.slips, shares, strict=True):
        for run in runs(own):
            drift = length(np.cumsum(slips[run], axis=0)).max()
            own[run] *= _MOST_CREEP * size / max(drift, _MOST_CREEP * size)
    return shares


def _joints(support: Support, pose: Pose) -> Floats:
    """(3, F, 3)"""
    upper, middle = (pose[joint][:, :3, 3] for joint in support.limb.joints[:2])
    return np.stack([upper, middle, support.pad_paths(pose)[0]])


def _hips_rise(aims: list[Aim], pose: Pose, size: float, easer: Easer) -> tuple[Floats, Floats]:
    """(F,) how far the hips rise with the feet, for the knees to keep their bend; and how far they
    must then come down for every planted limb to reach, which is negative if there is room."""
    feet = [aim for aim in aims if aim.support.limb.kind == "leg"] or aims
    weights = np.array([aim.near * (0.1 + aim.planted) for aim in feet])
    total = weights.sum(axis=0)
    rises = (weights * [aim.rises() for aim in feet]).sum(axis=0) / np.maximum(total, 1e-9)
    rise = easer.fit(rises, total + 1e-3, _HIPS_EASE_S)
    drops = [np.full(len(rise), -_ROOM * size)]
    for aim in (aim for aim in aims if aim.planted.any()):
        joints = _joints(aim.support, pose)
        to_top, reach = joints[0] - joints[2] - aim.shifts, furthest_reach(joints)
        # Lowering the hips does little for a limb that lies along the floor.
        aside = np.minimum(length(to_top * FLAT), 0.93 * reach)
        excess = to_top[:, 1] - aim.rises() + rise - np.sqrt(reach**2 - aside**2)
        drops.append(
            np.minimum(excess, 0.4 * reach) * aim.planted - _ROOM * size * (1 - aim.planted) ** 2
        )
    return rise, np.max(drops, axis=0)


def _lean(footing: Footing, pose: Pose, rise: Floats) -> Floats:
    """(F, 3) the turn at the waist that raises the head by about that much, if it lies aside."""
    spine = footing.anatomy.spine
    top = footing.anatomy.roles.get("Head", spine[-1])
    lever = (pose[top][:, :3, 3] - pose[spine[0]][:, :3, 3]) * FLAT * 1.3
    squares = dot(lever, lever) + (0.1 * footing.body.height) ** 2
    turns = np.cross(lever, UP) * (rise / squares)[:, None]
    angles_rad: Floats = _MOST_LEAN_RAD * np.tanh(length(turns) / _MOST_LEAN_RAD)
    return unit(turns) * angles_rad[:, None]


class _Solver:
    """Poses the trunk as it is told, and each limb as near to its aim as smoothness allows."""

    def __init__(
        self, footing: Footing, pose: Pose, aims: dict[str, Aim], grip: Grip | None, easer: Easer
    ) -> None:
        self._footing, self._pose, self._aims = footing, pose, aims
        self._grip, self._easer = grip, easer
        self._joints = {key: _joints(aim.support, pose) for key, aim in aims.items()}

    def solve(self, rise: Floats, lean: Floats) -> Pose:
        """Given (F,) rises of the hips and (F, 3) rotation vectors at the waist."""
        footing, pose = self._footing, self._pose
        changes = self._trunk_changes(rise, lean)
        joints, goals = {}, {}
        for key, aim in self._aims.items():
            carrier = changes[aim.support.limb.joints[0]]
            joints[key] = affine.transform_points(carrier, self._joints[key])
            goals[key] = self._goals(aim, self._joints[key][2], joints[key][2])
        if self._grip is not None:
            close_grip(self._grip, footing, pose, joints, goals, self._easer)
        for key, aim in self._aims.items():
            bones = aim.support.limb.joints
            if np.abs(goals[key] - joints[key][2]).max() > _UNSEEN_JOLT * footing.size:
                changes |= zip(
                    bones, self._limb_changes(key, changes[bones[0]], goals[key]), strict=False
                )
        carried = {node: changes.get(footing.carriers.get(node, -1)) for node in pose}
        return {n: pose[n] if change is None else change @ pose[n] for n, change in carried.items()}

    def allow_for_skin(self, held: Pose) -> float:
        """A sole that is partly bound to the shin moves as the knee bends. Returns by how much."""
        worst = 0.0
        for key, aim in self._aims.items():
            if aim.support.limb.kind == "leg":
                risen = aim.support.pad_paths(held)[0, :, 1] - self._joints[key][2, :, 1]
                error = aim.support.hull.lowest(held) - risen - aim.lowest
                aim.lowest = aim.lowest + error
                worst = max(worst, float(np.abs(error * aim.near).max()))
        return worst

    def _limits(self, paths: Floats, factor: float) -> Floats:
        worst: Floats = jolts(paths).max(axis=1, initial=0)
        return np.maximum(factor * worst, _UNSEEN_JOLT * self._footing.size)

    def _trunk_changes(self, rise: Floats, lean: Floats) -> Pose:
        """For each of the footing's carriers."""
        footing, anatomy = self._footing, self._footing.anatomy
        hips = footing.body.centre
        waist = hips if footing.waist is None else footing.waist
        is_hind = {
            joint: anatomy.role_of(limb.joints[0]) in ("LeftUpLeg", "RightUpLeg")
            for limb in anatomy.limbs
            for joint in limb.joints
        } | {waist: False, anatomy.roles.get("Head", waist): False, hips: True}
        paths = np.stack([self._pose[bone][:, :3, 3] for bone in is_hind])

        def changes_of(moves: Floats) -> Pose:
            lower = affine.shift(np.outer(moves[:, 0], UP))
            turn = quat.from_rotation_vector(moves[:, 1:])
            upper = lower @ affine.turn_about(self._pose[waist][:, :3, 3], turn)
            return {bone: lower if below else upper for bone, below in is_hind.items()}

        def paths_of(moves: Floats) -> Floats:
            return affine.transform_points(np.stack(list(changes_of(moves).values())), paths)

        limits = self._limits(paths, _TRUNK_JOLT)
        return changes_of(self._easer.soften(np.column_stack([rise, lean]), paths_of, limits))

    def _goals(self, aim: Aim, posed: Floats, carried: Floats) -> Floats:
        """(F, 3) for a limb's end, which the trunk has `carried` from where it was `posed`."""
        with_trunk = carried - posed
        shifts = (aim.shifts + with_trunk * (1 - aim.near)[:, None]) * FLAT + with_trunk * UP
        if aim.near.any():
            weights = aim.near**2 * (10 + _FIRM * aim.planted**2)
            shifts[:, 1] += self._easer.hold(aim.rises() - shifts[:, 1], weights, _SOLE_S)
        shifts[:, 1] += self._easer.cover(aim.floor - aim.lowest - shifts[:, 1], _SOLE_S)
        goals: Floats = posed + shifts
        return goals

    def _limb_changes(self, key: str, carrier: Floats, goals: Floats) -> list[Floats]:
        """For its upper bone, its lower one, and its hand or foot, which doesn't turn."""
        support, posed = self._aims[key].support, self._joints[key]
        hinges = (carrier @ self._pose[support.limb.joints[0]])[:, :3, :3] @ support.hinge
        limb = TwoBones(affine.transform_points(carrier, posed), hinges)
        pads = support.pad_paths(self._pose)

        def paths_of(moves: Floats) -> Floats:
            _, lower = limb.changes(limb.joints[2] + moves[:, 1:], moves[:, 0])
            middle, end = affine.transform_points(lower, limb.joints[1:])
            return np.concatenate([middle[None], pads + (end - posed[2])])

        moves = np.column_stack([limb.bends_for(goals, self._easer), goals - limb.joints[2]])
        limits = self._limits(np.concatenate([posed[1:2], pads]), _MOST_JOLT)
        moves = self._easer.soften(moves, paths_of, limits)
        upper, lower = limb.changes(limb.joints[2] + moves[:, 1:], moves[:, 0])
        level = affine.shift(affine.transform_points(lower, limb.joints[2]) - posed[2])
        return [upper @ carrier, lower @ carrier, level]
