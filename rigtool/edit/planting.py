"""Holding a clip's feet and hands to some contacts, and the rest of its body above the floor."""

import numpy as np

from rigtool.edit.grip import Grip
from rigtool.edit.limb_solver import FIRM, LimbGoal, LimbSolver, limb_joints
from rigtool.maths import affine
from rigtool.maths.arrays import Floats, dot, length, unit
from rigtool.maths.easing import Easer, ramp
from rigtool.maths.limb_ik import furthest_reach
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

_PINNED = 30_000.0
_LIMB_EASE_S = 0.04
_HIPS_EASE_S = 0.06
_REACH_S = 0.1
_LIFT_S = 0.15
_MOST_LEAN_RAD = 0.7
_REPEATS = 2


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
    held = _settle(footing, pose, aims, grip, easer, contacts.solid)
    clip.is_planted = True
    carriers, parents = footing.carriers, footing.skeleton.parents
    moved = [n for n in held if n in carriers and carriers[n] != carriers.get(parents[n])]
    to_scene = affine.invert(footing.to_floor(travel))
    scene = {node: to_scene @ held[node] for node in footing.skeleton.with_ancestors(moved)}
    rekey(footing.skeleton, clip, times_s, scene, moved)


def _settle(
    footing: Footing,
    pose: Pose,
    aims: dict[str, LimbGoal],
    grip: Grip | None,
    easer: Easer,
    solid: Floats,
) -> Pose:
    """Solve the limbs; bow and lift the trunk for what is then in the floor; solve them again."""
    solver, graze = LimbSolver(footing, pose, aims, grip, easer), _GRAZE * footing.size
    base, least_drop = _hips_rise(list(aims.values()), pose, footing.size, easer)
    rise = base - easer.cover(least_drop, _REACH_S)
    lean: Floats = np.zeros((len(rise), 3))
    lift: Floats = np.zeros(len(rise))
    # A belly may sink a little, where lifting it clear would pull a foot off the floor.
    headroom = base - least_drop - rise
    floor = footing.size * (solid - 1) - graze
    held = solver.solve(rise, lean)
    for repeat in range(_REPEATS):
        lower_depth, upper_depth = (floor - hull.lowest(held) for hull in footing.hulls)
        for aim in aims.values():  # a leg that is folded right up can't lift its foot clear
            lower_depth = np.maximum(lower_depth, floor - aim.support.hull.lowest(held) - 3 * graze)
        is_clear = max(lower_depth.max(), upper_depth.max()) <= 0 and not lift.any()
        if solver.allow_for_skin(held) < graze and is_clear:
            break
        if repeat == 0 and footing.waist is not None:
            lifted = np.clip(lower_depth, 0, np.maximum(headroom, 0))
            bow = easer.cover(upper_depth - lifted, _LIFT_S)
            lean, upper_depth = easer.blur(_lean(footing, held, bow), _LIFT_S), upper_depth - bow
        needed = lift + np.maximum(lower_depth, upper_depth)
        lift = easer.cover(np.minimum(needed, headroom), _LIFT_S)
        held = solver.solve(rise + lift, lean)
    return held


def _aim(
    footing: Footing, support: Support, pose: Pose, contacts: Contacts, touch: Touch, easer: Easer
) -> LimbGoal:
    ratio, planted = footing.size / contacts.size, touch.planted()
    near = ramp(touch.clearances / contacts.size, *_NEAR) * contacts.solid
    if support.limb.kind == "arm":  # a hand that only passes near the floor has nothing to keep
        near = near * np.minimum(easer.cover(planted, 2 * _REACH_S), 1)
    lowest = support.hull.lowest(pose)
    shifts: Floats = np.zeros((len(lowest), 3))
    clearances = lowest
    if near.any():
        # Along the floor, each pad takes the steps that its match does, less their creep.
        slips = touch.slips * (1 - _pinned(touch, contacts.size))[..., None]
        wanted = (slips + contacts.ground) * ratio - np.diff(support.pad_paths(pose), axis=1) * FLAT
        is_down = ramp(touch.clearances / contacts.size, 0.04, 0.01) * near
        weights = _PINNED * touch.stillness**4 + FIRM / 3 * np.minimum(is_down[1:], is_down[:-1])
        total = weights.sum(axis=0)
        steps = (wanted * weights[..., None]).sum(axis=0) / np.maximum(total, 1e-9)[:, None]
        shifts = easer.fit(shifts, np.ones(len(lowest)), _LIMB_EASE_S, (steps, total))

        settling = easer.hold(touch.clearances, FIRM * planted**2, _LIMB_EASE_S)
        clearances = np.maximum(touch.clearances - settling, 0) * (1 - planted) * ratio
    return LimbGoal(
        support, near, planted, shifts, clearances, lowest, footing.size * (contacts.solid - 1)
    )


def _pinned(touch: Touch, size: float) -> Floats:
    """(pads, F - 1) the share of each slip to take out."""
    shares = touch.stillness.copy()
    for slips, own in zip(touch.slips, shares, strict=True):
        for run in runs(own):
            drift = float(length(np.cumsum(slips[run], axis=0)).max())
            own[run] *= _MOST_CREEP * size / max(drift, _MOST_CREEP * size)
    return shares


def _hips_rise(
    aims: list[LimbGoal], pose: Pose, size: float, easer: Easer
) -> tuple[Floats, Floats]:
    """(F,) how far the hips rise with the feet, for the knees to keep their bend; and how far they
    must then come down for every planted limb to reach, which is negative if there is room."""
    feet = [aim for aim in aims if aim.support.limb.kind == "leg"] or aims
    weights = np.array([aim.near * (0.1 + aim.planted) for aim in feet])
    total = weights.sum(axis=0)
    rises = (weights * [aim.rises() for aim in feet]).sum(axis=0) / np.maximum(total, 1e-9)
    rise = easer.fit(rises, total + 1e-3, _HIPS_EASE_S)
    drops = [np.full(len(rise), -_ROOM * size)]
    for aim in (aim for aim in aims if aim.planted.any()):
        joints = limb_joints(aim.support, pose)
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
