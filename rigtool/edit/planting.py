"""Holding a clip's feet and hands to some contacts, and the rest of its body above the floor.

The legs and trunk are solved together over the whole clip. Then come the arms, tails and capes,
which bear no weight.
"""

import numpy as np

from rigtool.edit.body_links import BodyLinks
from rigtool.edit.grip import ARMS, Grip, wrist_gaps
from rigtool.edit.wishes import (
    JoltLimits,
    Resting,
    Stepping,
    Wish,
    keep_gap,
    meet_floor,
    take_steps,
)
from rigtool.maths.arrays import Floats, cross, length, unit
from rigtool.maths.easing import cover, ramp
from rigtool.maths.least_squares import Misses, minimise
from rigtool.maths.linkage import GROUND, Arrangement, Linkage
from rigtool.rig.contacts import Contacts, Touch, on_steps, runs
from rigtool.rig.footing import FLAT, UP, Footing, Support
from rigtool.rig.hull import Pose
from rigtool.rig.model import Clip
from rigtool.rig.posed import rekey
from rigtool.rig.trailers import Trailer

# Shares of the size of the body that made the contacts.
_NEAR = (0.15, 0.03)
"""Between these clearances, a foot stops going with the hips, and goes by the floor."""
_DOWN = (0.04, 0.01)
_HEEL_UP = (0.04, 0.02)
"""Between these lifts, a heel comes down to be planted."""
_MOST_CREEP = 0.06
"""A plant that drifts further than this is a deliberate drag, and loses only this much."""

_WATCHED = 0.08
"""Of the size. Skin that never comes this near to the floor is left out."""
_OUT_OF_REACH = (0.95, 0.7)
"""Of an arm's length."""
_LIFT_S = 0.2

# Weights.
_PINNED = 300_000.0
_DRAGGED = 100.0
_STANDS = 20_000.0
_HOVERS = 10.0
_LIES = 100.0
_GRIPS = 1_000.0
_HANDS = 0.03
"""As a share of a foot's weights."""


def hold_contacts(
    footing: Footing,
    clip: Clip,
    times_s: Floats,
    contacts: Contacts,
    *,
    is_cycle: bool,
    travel: Floats | None = None,
) -> None:
    """Key the clip at `times_s` so that it makes `contacts`. `travel` is as for `Footing.play`."""
    plain = footing.play(clip, times_s, travel=travel)
    pose, moved = plant(footing, plain, times_s, contacts, is_cycle=is_cycle)
    if moved:
        clip.is_planted = True
        rekey(footing.skeleton, clip, times_s, pose | {-1: footing.to_floor(travel)}, moved)


def plant(
    footing: Footing,
    plain: Pose,
    times_s: Floats,
    contacts: Contacts,
    *,
    is_cycle: bool,
    grip: Grip | None = None,
) -> tuple[Pose, list[int]]:
    """A pose, as from `Footing.play`, made to keep `contacts`, which may be another body's; and the
    nodes that now sit otherwise on their parents."""
    planter = _Planter(footing, plain, times_s, contacts, is_cycle)
    if planter.legs:
        planter.stand()
        planter.place_arms(grip)
        planter.lift_trailers()
    return planter.pose, sorted(planter.moved)


class _Planter:
    def __init__(
        self, footing: Footing, plain: Pose, times_s: Floats, contacts: Contacts, is_cycle: bool
    ) -> None:
        self._footing, self._plain, self._contacts = footing, plain, contacts
        self._is_cycle, self._ratio = is_cycle, footing.size / contacts.size
        self._is_even = 1.0 * (np.abs(np.diff(times_s, 2)) * contacts.rate < 0.05)
        self._floor = footing.size * (contacts.solid - 1)
        self.legs, self._arms = (
            {k: s for k, s in supports.items() if k in contacts.touches and s.limb.joints[1:]}
            for supports in (footing.feet, footing.hands)
        )
        self.pose = plain
        self.moved: set[int] = set()
        """The nodes that no longer sit on their parents as they did."""

    def stand(self) -> None:
        footing, contacts = self._footing, self._contacts
        depths = self._depths([*footing.trunk, *_joints(self.legs)])
        lying = [
            Resting(half, np.maximum(own, 0) * self._ratio, _LIES * self._down(own) ** 2)
            for half, own in zip(footing.halves, contacts.trunk, strict=False)
            if self._down(own).any()
        ]
        # From above, what the body lands on is plain. From below, every part would seem to bear it.
        soles = [leg.limb.joints[-1] for leg in self.legs.values()]
        is_sunk = any(own.max() > 0 for bone, own in depths.items() if bone not in soles)
        rise = np.zeros_like(self._floor)
        if is_sunk:
            rise = self._cover(np.max([*depths.values()], axis=0))
        body = BodyLinks(footing, self.pose)
        body.add_trunk(rise, leans=bool(lying) or any(bone in depths for bone in footing.trunk))
        for leg in self.legs.values():
            body.add_limb(leg)
        self._solve(body, self._wishes(body, self.legs, list(depths), lying))

    def place_arms(self, grip: Grip | None) -> None:
        depths = self._depths(_joints(self._arms))
        sunk = {joint for joint, own in depths.items() if own.max() > 0}
        holds = grip is not None and all(key in self._arms for key in ARMS)
        arms = {
            key: arm
            for key, arm in self._arms.items()
            if (holds and key in ARMS)
            or self._contacts.touches[key].stillness.any()
            or sunk.intersection(arm.limb.joints)
        }
        if not arms:
            return
        body = BodyLinks(self._footing, self.pose)
        for arm in arms.values():
            body.add_limb(arm)
        wishes = self._wishes(body, arms, [j for j in depths if body.link_of(j) != GROUND], [])
        if grip is not None and holds:
            gaps, weights = wrist_gaps(grip, self._footing, self.pose), _GRIPS * grip.weights**4
            wishes.append(keep_gap(body, [arms[key] for key in ARMS], gaps, weights))
        self._solve(body, wishes)

    def lift_trailers(self) -> None:
        body, hulls = BodyLinks(self._footing, self.pose), {}
        for trailer in self._footing.trailers:
            if (trailer.hull.lowest(self.pose) < self._floor).any():
                body.add_trailer(trailer, self._swing_aside(trailer))
                hulls[trailer.node] = trailer.hull
        if hulls:
            self._solve(body, [meet_floor(body, hulls, self._floor, [])], minds_jolts=False)

    def _swing_aside(self, trailer: Trailer) -> Floats:
        """(F, 3) turns that about clear it of the floor. It keeps to one side while it is down, as
        the way to the other side leads through the floor."""
        pivots = trailer.pivots(self.pose)
        tips = trailer.hull.underside(self.pose, _WATCHED * self._footing.size) - pivots
        heights = pivots[:, 1] - self._floor
        depths = np.maximum(-tips[:, 1] - heights, 0)
        clear_rad = np.arccos(np.clip(heights / length(tips), -1, 1))
        turns_rad = np.zeros_like(tips)
        for run in runs(np.sign(depths)):
            side, needed_rad = unit(tips[run.start] * FLAT), np.zeros(len(tips))
            needed_rad[run] = (clear_rad - np.arctan2(tips @ side, -tips[:, 1]))[run]
            turns_rad += np.outer(self._cover(needed_rad), cross(side, UP))
        return turns_rad

    def _cover(self, needed: Floats) -> Floats:
        return cover(needed, round(_LIFT_S * self._contacts.rate), is_cycle=self._is_cycle)

    def _depths(self, carriers: list[int]) -> dict[int, Floats]:
        """(F,) how far under the floor each one's skin is, for those that come near to it."""
        hulls = self._footing.hulls
        depths = {each: self._floor - hulls[each].lowest(self.pose) for each in carriers}
        return {each: d for each, d in depths.items() if d.max() > -_WATCHED * self._footing.size}

    def _down(self, clearances: Floats) -> Floats:
        return ramp(clearances / self._contacts.size, *_DOWN) * self._contacts.solid

    def _in_reach(self, arm: Support) -> Floats:
        """(F,) from 0 to 1: how easily its hand can get to the floor."""
        shoulders, elbows = (self.pose[joint][:, :3, 3] for joint in arm.limb.joints[:2])
        wrists = arm.pad_paths(self.pose)[0]
        drops = shoulders[:, 1] - wrists[:, 1] + arm.hull.lowest(self.pose)
        reaches = length(elbows - shoulders) + length(wrists - elbows)
        return ramp(drops / np.maximum(reaches, 1e-30), *_OUT_OF_REACH)

    def _wishes(
        self, body: BodyLinks, supports: dict[str, Support], low: list[int], lying: list[Resting]
    ) -> list[Wish]:
        """`low` are the carriers whose skin may meet the floor."""
        restings, steppings = list(lying), []
        for key, support in supports.items():
            resting, stepping = self._hold(support, self._contacts.touches[key])
            restings += [resting] if resting.weights.any() else []
            steppings += [stepping] if stepping.weights.any() else []
        carriers = [*low, *(bone for each in restings for bone in each.bones)]
        hulls = {each: self._footing.hulls[each] for each in carriers}
        wishes = [meet_floor(body, hulls, self._floor, restings)] if hulls else []
        return [*wishes, take_steps(body, steppings)] if steppings else wishes

    def _hold(self, support: Support, touch: Touch) -> tuple[Resting, Stepping]:
        """What a foot or hand must do to keep the contacts of its match."""
        contacts, planted, down = self._contacts, touch.planted(), self._down(touch.clearances)
        heights = np.maximum(touch.clearances, 0) * (1 - planted) * self._ratio
        if support.limb.kind == "leg":
            share: Floats | float = 1.0
            near = ramp(touch.clearances / contacts.size, *_NEAR) * contacts.solid
        else:  # a hand that only passes the floor has nothing to keep
            share, near = _HANDS * planted * self._in_reach(support), np.zeros_like(down)
        shares = np.broadcast_to(share, down.shape)
        weights = shares * (_HOVERS * near**2 + _DRAGGED * down + _STANDS * planted**2)
        # Along the floor, each pad takes the steps that its match does, less their creep.
        pins = _pins(touch, contacts.size)
        slips = touch.slips * (1 - _creep(touch, pins, contacts.size))[..., None]
        step_weights = on_steps(shares) * (_PINNED * pins**4 + _DRAGGED * on_steps(down))
        stepping = Stepping(support, (slips + contacts.ground) * self._ratio, step_weights)
        return Resting([support.limb.joints[-1]], heights, weights), stepping

    def _solve(self, body: BodyLinks, wishes: list[Wish], *, minds_jolts: bool = True) -> None:
        linkage = Linkage(body.links)
        jolt_shares: Floats = np.zeros(1)
        if minds_jolts:
            jolts = JoltLimits(body, self._plain, self._is_even)
            wishes, jolt_shares = [*wishes, jolts], jolts.shares(linkage)

        def judge(values: Floats) -> tuple[list[Misses], Arrangement]:
            arrangement = Arrangement(linkage, values)
            return [each for wish in wishes for each in wish(arrangement)], arrangement

        restraint = body.restraint(self._contacts.rate, self._is_cycle, jolt_shares)
        self.pose = body.posed(minimise(judge, body.start(), restraint), list(self.pose))
        parents = self._footing.skeleton.parents
        self.moved |= {n for n in self.pose if body.link_of(n) != body.link_of(parents[n])}


def _joints(supports: dict[str, Support]) -> list[int]:
    return [joint for each in supports.values() for joint in each.limb.joints]


def _pins(touch: Touch, size: float) -> Floats:
    """(pads, F - 1) how firmly to hold each. A raised heel, or a tip, matters only while the ball
    is not held."""
    heel, ball, tip = touch.stillness
    is_heel_down = ramp(on_steps(touch.heel_lifts) / size, *_HEEL_UP)
    return np.stack([heel * np.maximum(is_heel_down, 1 - ball), ball, tip * (1 - ball)])


def _creep(touch: Touch, pins: Floats, size: float) -> Floats:
    """(pads, F - 1) the share of each slip to take out."""
    shares: Floats = np.stack([pins[0], *touch.stillness[1:]])
    for slips, own in zip(touch.slips, shares, strict=True):
        for run in runs(own):
            drift = float(length(np.cumsum(slips[run], axis=0)).max())
            own[run] *= _MOST_CREEP * size / max(drift, _MOST_CREEP * size)
    return shares
