"""The ways in which a clip's pose may give, so that it makes its contacts."""

import numpy as np

from rigtool.maths.arrays import Floats, Ints, cross, dot, length, unit
from rigtool.maths.easing import ramp
from rigtool.maths.least_squares import Restraint
from rigtool.maths.linkage import GROUND, Arrangement, RigidLink
from rigtool.rig.footing import UP, Footing, Support
from rigtool.rig.hull import Pose
from rigtool.rig.trailers import Trailer

# Each way's weight, for a radian or for `BodyLinks.scale`, and the seconds that it eases over.
_RISE = (0.5, 0.06)
_LEANS = ((1.5, 0.06), (1.0, 0.06), (0.5, 0.05))
"""At the hips, the waist and the neck."""
_SWING = (0.2, 0.04)
_BEND = (0.06, 0.035)
_TILT = (4.0, 0.02)
_TRAILS = (0.03, 0.04)

_CALM = 0.15
"""The weight of a jolt that reaches a joint's limit."""

_STRAIGHTEST_RAD = np.radians(12)
"""A joint resists straightening past this. Nearer to straight, it would snap."""
_MOST_FOLDED_RAD = np.radians(155)
_TOLD_RAD = (np.radians(10), np.radians(30))
"""Between these bends, a limb's own plane takes over from its hinge."""


class BodyLinks:
    """The links of a body in a pose, as they are added."""

    def __init__(self, footing: Footing, pose: Pose) -> None:
        self.footing, self.pose = footing, pose
        self.scale = max(footing.size, footing.body.height)
        """The length that weights are for."""
        self.links: list[RigidLink] = []
        self.count = len(pose[footing.body.centre])
        self._bend_bounds: dict[int, tuple[Floats, Floats]] = {}
        """For the unknown of each knee or elbow, the (F,) least and most radians to add."""
        self._numbers: dict[int, int] = {}
        """The link that starts at a bone."""
        self._starts: dict[int, Floats] = {}
        self._gives: list[tuple[float, float]] = []

    def add_trunk(self, rise: Floats, *, leans: bool) -> None:
        """The hips rise and fall, from (F,) `rise`. If it `leans`, a level body can also tip."""
        footing = self.footing
        hips = footing.body.centre
        up = np.broadcast_to(UP * self.scale, (self.count, 1, 3))
        self._starts[len(self._gives)] = rise / self.scale
        self._add(hips, RigidLink(GROUND, self.at(hips), up, slides=True), _RISE)
        if leans and footing.trunk[1:]:
            top = footing.anatomy.roles.get("Head", footing.anatomy.spine[-1])
            across = cross(unit(self.at(top) - self.at(hips)), UP)[:, None]
            for bone, give in zip(footing.trunk, _LEANS, strict=False):
                self._add(bone, RigidLink(len(self.links), self.at(bone), across), give)

    def add_limb(self, support: Support) -> None:
        """Its knee or elbow bends in its own plane, and its foot or hand stays level."""
        top, middle, *end = support.limb.joints
        is_leg = support.limb.kind == "leg"
        upper, lower = (
            self.at(middle) - self.at(top),
            support.pad_paths(self.pose)[0] - self.at(middle),
        )
        hinges = _hinges(unit(upper), unit(lower), self.pose[top][:, :3, :3] @ support.hinge)
        along = unit(upper + lower)
        # An elbow may also swing out, to get off the floor.
        swings = [hinges, cross(hinges, along), *([] if is_leg else [along])]
        self._add(top, RigidLink(self.link_of(top), self.at(top), np.stack(swings, axis=1)), _SWING)

        bends_rad = np.arctan2(dot(cross(upper, lower), hinges), dot(upper, lower))
        self._bend_bounds[len(self._gives)] = (
            np.minimum(_STRAIGHTEST_RAD - bends_rad, 0),
            np.maximum(_MOST_FOLDED_RAD - bends_rad, 0),
        )
        self._add(middle, RigidLink(len(self.links), self.at(middle), hinges[:, None]), _BEND)
        for bone in end:
            # A foot may pitch and turn a little, to keep both its heel and its ball still.
            tilts = np.stack([hinges, np.broadcast_to(UP, hinges.shape)], axis=1)[:, : 2 * is_leg]
            self._add(bone, RigidLink(len(self.links), self.at(bone), tilts, is_level=True), _TILT)

    def add_trailer(self, trailer: Trailer, turns_rad: Floats) -> None:
        """It swings about X and Z, from (F, 3) rotation vectors."""
        level, first = np.broadcast_to(np.eye(3)[::2], (self.count, 2, 3)), len(self._gives)
        self._starts |= {first: turns_rad[:, 0], first + 1: turns_rad[:, 2]}
        self._add(trailer.node, RigidLink(GROUND, trailer.pivots(self.pose), level), _TRAILS)
        self._numbers |= dict.fromkeys(self.footing.skeleton.subtree(trailer.node), len(self.links))

    def at(self, bone: int) -> Floats:
        return self.pose[bone][:, :3, 3]

    def link_of(self, node: int) -> int:
        """The link that a node goes with."""
        carrier = node if node in self._numbers else self.footing.carriers.get(node)
        while carrier is not None and carrier not in self._numbers:
            carrier = self.footing.hangs_from.get(carrier)
        return GROUND if carrier is None else self._numbers[carrier]

    def links_of(self, nodes: list[int]) -> Ints:
        return np.array([self.link_of(node) for node in nodes])

    def start(self) -> Floats:
        """(F, N) unknowns to search from."""
        values = np.zeros((self.count, len(self._gives)))
        for unknown, own in self._starts.items():
            values[:, unknown] = own
        return values

    def restraint(self, rate: float, is_cycle: bool, jolt_shares: Floats) -> Restraint:
        """`jolt_shares` are from `JoltLimits.shares`. The calmer a clip, the slower it gives."""
        weights, eases_s = np.array(self._gives).T
        calm_frames = (_CALM * jolt_shares**2 / weights) ** 0.25
        least, most = np.multiply.outer([-np.inf, np.inf], np.ones((self.count, len(weights))))
        for unknown, bounds_rad in self._bend_bounds.items():
            least[:, unknown], most[:, unknown] = bounds_rad
        return Restraint(weights, np.maximum(eases_s * rate, calm_frames), is_cycle, least, most)

    def posed(self, arrangement: Arrangement, nodes: list[int]) -> Pose:
        links = {node: self.link_of(node) for node in nodes}
        return {
            node: self.pose[node]
            if link == GROUND
            else arrangement.changes[:, link] @ self.pose[node]
            for node, link in links.items()
        }

    def _add(self, bone: int, link: RigidLink, give: tuple[float, float]) -> None:
        self.links.append(link)
        self._numbers[bone] = len(self.links)
        self._gives += [give] * link.axes.shape[1]


def _hinges(upper: Floats, lower: Floats, usual: Floats) -> Floats:
    """(F, 3) axes that a limb bends about, given its bones' directions. A straight one has the
    `usual` axis."""
    normals = cross(upper, lower)
    told = ramp(np.arctan2(length(normals), dot(upper, lower)), *_TOLD_RAD)
    usual = unit(usual - upper * dot(usual, upper)[:, None])
    return unit(normals + usual * ((1 - told) / 2)[:, None])
