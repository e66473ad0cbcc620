"""What a body stands, leans and lies on: its feet, its hands and the rest of its skin."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length, unit
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.body import Body, measure_body
from rigtool.rig.body_map import Anatomy, Limb
from rigtool.rig.hull import MOST_VERTICES, Hull, Pose, rigid_hull, skin_hull
from rigtool.rig.model import Clip, Model
from rigtool.rig.palm import holding_frame
from rigtool.rig.sampler import scene_matrices
from rigtool.rig.surface import Part, deforming_nodes
from rigtool.rig.trailers import Trailer, find_trailers

UP = np.array([0.0, 1.0, 0.0])
FLAT = np.array([1.0, 0.0, 1.0])
_LEGS_IN_A_HEIGHT = 2.2
_TAIL, _TAIL_ROOT = 3.0, 1.6
"""Skin this many times as far from its bone as most is a tail, which starts this far out."""
_BOOT = 0.05
"""Of the size, above the ankle."""


class Support(Struct):
    """A limb, with the foot or hand at its end."""

    limb: Limb
    hull: Hull
    """Of the foot or hand. On a limb that has neither, of its last bone."""
    pads: list[tuple[int, Floats]]
    """Ankle, ball and tip, or wrist, palm and tip: each a bone and a point in its space."""
    hinge: Floats
    """The axis that a straight knee or elbow would bend about, in the upper bone's space."""
    ankle_height: float
    """Of the first pad above the hull, in the standing pose."""

    def pad_paths(self, pose: Pose) -> Floats:
        """(pads, F, 3)"""
        return np.stack([pose[b][:, :3, :3] @ at + pose[b][:, :3, 3] for b, at in self.pads])


class Footing:
    """`body.matrices` stand upright, and so do the model's clips once `upright` turns them.

    Each measurement is taken when it is first needed.
    """

    def __init__(self, model: Model, anatomy: Anatomy, body: Body) -> None:
        self.skeleton, self.anatomy, self.body = model.skeleton, anatomy, body
        self.upright: Floats = np.eye(4)
        self.floor = 0.0

    def play(
        self,
        clip: Clip | None,
        times_s: Floats,
        nodes: list[int] | None = None,
        travel: Floats | None = None,
    ) -> Pose:
        """Upright, with the floor at Y = 0. By default, of every node that contacts depend on.

        `travel` is the (F, 4, 4) root motion that was taken out of the clip.
        """
        nodes = nodes or self.nodes
        matrices = scene_matrices(self.skeleton, clip, times_s, nodes)
        if travel is None and np.array_equal(self.upright, np.eye(4)):
            matrices[..., 1, 3] -= self.floor
        else:
            matrices = self.to_floor(travel) @ matrices
        return dict(zip(nodes, matrices, strict=True))

    def to_floor(self, travel: Floats | None = None) -> Floats:
        """From the scene into the space of `play`."""
        matrix = self.upright.copy()
        matrix[1, 3] = -self.floor
        return matrix if travel is None else matrix @ travel

    @cached_property
    def nodes(self) -> list[int]:
        hulls = [*self.hulls.values(), *(each.hull for each in self.trailers)]
        skinned = [bone for hull in hulls for bone in hull.bones]
        return self.skeleton.with_ancestors([*self._parts, *skinned, *self._loose])

    @cached_property
    def foot_nodes(self) -> list[int]:
        """All that the feet's own contacts depend on."""
        bones = [
            [*foot.hull.bones, *(bone for bone, _ in foot.pads)] for foot in self.feet.values()
        ]
        return sorted({self.body.centre}.union(*bones))

    @cached_property
    def size(self) -> float:
        """The height of a person with legs this long, which is what steps are measured by."""
        legs = [limb.joints for limb in self.anatomy.limbs if limb.kind == "leg"]
        lengths = [length(np.diff(self._at(leg), axis=0)).sum() for leg in legs if leg[2:]]
        return _LEGS_IN_A_HEIGHT * float(max(lengths, default=0)) or self.body.height

    @cached_property
    def feet(self) -> dict[str, Support]:
        """By the standard name of the limb's first joint, or else by its number."""
        return self._supports("leg")

    @cached_property
    def hands(self) -> dict[str, Support]:
        return self._supports("arm")

    @property
    def supports(self) -> dict[str, Support]:
        return self.feet | self.hands

    @cached_property
    def carriers(self) -> dict[int, int]:
        """For each node that goes with the body, the limb joint or bone of `trunk` that
        takes it along. The file's own hierarchy may be flat, or have feet that hang off a root."""
        found = dict.fromkeys(self._loose, self.body.centre)
        for node in self.skeleton.order:
            if (
                carrier := self._parts.get(node, found.get(self.skeleton.parents[node]))
            ) is not None:
                found[node] = carrier
        return found

    @cached_property
    def trunk(self) -> list[int]:
        """The hips, the waist and the neck, or as many of those as it has."""
        roles, spine = self.anatomy.roles, self.anatomy.spine
        neck = [roles[role] for role in ("Neck", "Head") if role in roles and spine]
        return list(dict.fromkeys([self.body.centre, *spine[:1], *neck[:1]]))

    @cached_property
    def halves(self) -> list[list[int]]:
        """The bones of `trunk` below the waist, then those above it."""
        return [half for half in (self.trunk[:1], self.trunk[1:]) if half]

    @cached_property
    def hangs_from(self) -> dict[int, int]:
        """The carrier above each carrier but the hips."""
        found = dict(zip(self.trunk[1:], self.trunk, strict=False))
        for limb in self.anatomy.limbs:
            is_hind = self.anatomy.role_of(limb.joints[0]) in ("LeftUpLeg", "RightUpLeg")
            top = self.trunk[0] if is_hind else self.trunk[:2][-1]
            found |= zip(limb.joints, [top, *limb.joints], strict=False)
        return found

    @cached_property
    def joints(self) -> list[int]:
        """Those that the eye follows: the body map's, less fingers and twist bones."""
        anatomy = self.anatomy
        roles = (bone for role, bone in anatomy.roles.items() if "Hand" not in role)
        limbs = (joint for limb in anatomy.limbs for joint in (*limb.joints, *limb.toes))
        return list(dict.fromkeys([self.body.centre, *anatomy.spine, *roles, *limbs]))

    @cached_property
    def hulls(self) -> dict[int, Hull]:
        """Of what each carrier takes along that can bear weight."""
        ends = {each.limb.joints[-1]: each.hull for each in self.supports.values()}
        above = {*self.trunk[1:], *(j for hand in self.hands.values() for j in hand.limb.joints)}
        groups: dict[int, list[int]] = {}
        for node in self._solid():
            if self.carriers[node] not in ends:
                groups.setdefault(self.carriers[node], []).append(node)
        lower = [node for carrier, own in groups.items() if carrier not in above for node in own]
        chest = [node for waist in self.trunk[1:2] for node in groups[waist]]
        skin = self._without_tail(lower, chest)
        return ends | {carrier: self._hull(nodes, skin) for carrier, nodes in groups.items()}

    @cached_property
    def trailers(self) -> list[Trailer]:
        frame, parents = self._frame, self.skeleton.parents
        tops = [
            node
            for node, carrier in self.carriers.items()
            if carrier in self.trunk and node not in frame and parents[node] in frame
        ]
        return find_trailers(self.skeleton, self.body, tops)

    @cached_property
    def _parts(self) -> dict[int, int]:
        """The bones of the body map, each with its carrier."""
        anatomy = self.anatomy
        parts = dict.fromkeys([*anatomy.roles.values(), *anatomy.spine], self.trunk[:2][-1])
        if self.trunk[2:] and "Head" in anatomy.roles:
            parts[anatomy.roles["Head"]] = self.trunk[2]
        parts |= {bone: bone for bone in self.trunk}
        for limb in anatomy.limbs:
            fingers = [
                b for role, b in anatomy.roles.items() if role.startswith(limb.side + "Hand")
            ]
            heel = [] if limb.heel is None else [limb.heel]
            ends = [*limb.toes, *heel, *(fingers if limb.kind == "arm" else [])]
            parts |= dict.fromkeys(ends, limb.joints[-1]) | limb.twists
            parts |= {joint: joint for joint in limb.joints}
        return parts

    @cached_property
    def _loose(self) -> list[int]:
        """Bones that show, though no part of the body is above or below them."""
        parts = self._parts
        attached = {*self.skeleton.subtree(*parts), *self.skeleton.with_ancestors(parts)}
        skinned = deforming_nodes([part for part in self.body.surface if part.bones[1:]])
        return [bone for bone in self.body.bones if bone in skinned - attached]

    @cached_property
    def _frame(self) -> set[int]:
        """The body map's bones, those between them, and the rigid meshes that are not just held.

        One on a part of the body that has no skin is that part, as a robot's foot is.
        """
        skeleton, head = self.skeleton, self.anatomy.roles.get("Head")
        skinned = deforming_nodes([part for part in self.body.surface if part.bones[1:]])
        hands = [limb.joints[-1] for limb in self.anatomy.limbs if limb.kind == "arm"]
        holders = {*map(self.carriers.get, skinned), *hands} if skinned else set()
        rigid = (part.node for part in self.body.surface if not part.bones[1:])
        worn = {
            node
            for node in rigid
            if self.carriers.get(node) not in holders or skeleton.parents[node] == head
        }
        return worn.union(skeleton.with_ancestors(self._parts))

    def _solid(self) -> list[int]:
        """What can bear weight. A tail, a cape or a shield would give way, but a jaw won't."""
        trailing = self.skeleton.subtree(*(each.node for each in self.trailers))
        firm = set(self.body.bones).difference(trailing, self._loose)
        return [
            node
            for node, carrier in self.carriers.items()
            if node in self._frame or (node in firm and carrier in self.trunk)
        ]

    def _without_tail(self, lower: list[int], chest: list[int]) -> list[Part]:
        """The surface, less what sticks far out from these bones, as a tail that has no bones does,
        and less the heels of boots."""
        parts = [part.thinned(MOST_VERTICES) for part in self.body.surface]
        if self.anatomy.kind != "humanoid" or not parts:
            return parts
        owners = np.concatenate([np.array(part.bones)[part.strongest_slots()] for part in parts])
        skin = np.concatenate([part.posed(self.body.matrices) for part in parts])
        spreads = length((skin - self.body.matrices[owners, :3, 3]) * FLAT)
        is_lower, is_chest = np.isin(owners, lower), np.isin(owners, chest)
        if not is_lower.any():
            return parts
        is_tail, usual = np.zeros_like(is_lower), np.median(spreads[is_lower])
        if spreads[is_lower].max() > _TAIL * usual:
            is_tail = is_lower & (spreads > _TAIL_ROOT * usual)
        if is_tail.any() and is_chest.any():  # automatic weights bind its tip to whatever is near
            is_tail |= is_chest & (spreads > _TAIL * np.median(spreads[is_chest]))
        ankles_y = self._at(
            [foot.limb.joints[2] for foot in self.feet.values() if foot.limb.joints[2:]]
        )[:, 1]
        is_boot = is_lower & (skin[:, 1] <= ankles_y.max(initial=-np.inf) + _BOOT * self.size)
        kept = np.split(~(is_tail | is_boot), np.cumsum([len(part.positions) for part in parts]))
        return [part.only(own) for part, own in zip(parts, kept, strict=False)]

    def _hull(self, nodes: list[int], surface: list[Part]) -> Hull:
        joints = {node: np.zeros((1, 3)) for node in nodes if node in self._frame}
        return skin_hull(surface, set(nodes)) or rigid_hull(joints)

    def _at(self, bones: list[int]) -> Floats:
        return self.body.matrices[bones, :3, 3]

    def _supports(self, kind: str) -> dict[str, Support]:
        return {
            self.anatomy.role_of(limb.joints[0]) or str(number): self._support(limb)
            for number, limb in enumerate(self.anatomy.limbs)
            if limb.kind == kind
        }

    def _support(self, limb: Limb) -> Support:
        matrices, upper, end = self.body.matrices, limb.joints[0], limb.joints[-1]
        hull = self._hull(
            [node for node, own in self.carriers.items() if own == end and node in self._frame],
            self.body.surface,
        )
        twins = (each for each in self.anatomy.limbs if each.kind == limb.kind)
        across = sum(self._at([e.joints[0]])[0] * (1 if e.side == "Left" else -1) for e in twins)
        left = unit(across * FLAT)
        ahead = np.cross(left, UP)

        first, root = self._at([upper, end])
        skin = hull.positions(matrices)
        tip = skin[length(skin - root).argmax()]
        if not limb.joints[2:]:  # the wrist or ankle is most of the way down its last bone
            tip = tip if length(tip - root) else 2 * root - first
            root = root + 0.75 * (tip - root)
        spots = [(end, root), (end, root + 0.7 * (tip - root)), (end, tip)]
        if limb.kind == "arm" and limb.joints[2:]:
            palm = holding_frame(self.skeleton, self.body, end, ahead, for_shield=False)
            spots[1] = end, palm[:3, 3]
        if limb.toes:
            ball, last = limb.toes[0], limb.toes[-1]
            spots[1:] = [(ball, matrices[ball, :3, 3]), (last, matrices[last, :3, 3])]
        pads = [(b, affine.transform_points(affine.invert(matrices[b]), at)) for b, at in spots]
        hinge = left if limb.kind == "leg" else np.cross(root - first, ahead)
        ankle_height = float(root[1] - skin[:, 1].min())
        return Support(
            limb, hull, pads, unit(affine.invert(matrices[upper])[:3, :3] @ hinge), ankle_height
        )


def measure_footing(model: Model, body: Body | None = None) -> Footing:
    """Of a model that stands upright on Y = 0."""
    body = body or measure_body(model)
    return Footing(model, find_anatomy(model, body.bones), body)
