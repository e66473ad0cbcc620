"""Retargeting between two humanoids: each bone turns away from the T-pose as its match does."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from rigtool.edit.grip import find_grip
from rigtool.edit.planting import plant
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.retarget.humanoid import Humanoid
from rigtool.retarget.soles import ankle_height
from rigtool.retarget.tpose import BodyJoint
from rigtool.retarget.twists import share_roll, twisted_nodes
from rigtool.rig.body_map import SIDES
from rigtool.rig.contacts import ends_meet, find_contacts, trunk_clearances
from rigtool.rig.footing import Footing
from rigtool.rig.hull import Pose
from rigtool.rig.model import TRS, Clip, Curve, constant_curve
from rigtool.rig.posed import curves_from_scene, follow
from rigtool.rig.sampler import local_poses, scene_matrices

_LIMBS = tuple(side + role for side in SIDES for role in ("Arm", "ForeArm", "UpLeg", "Leg"))
_SAME_SCALE = 1e-3

Curves = dict[tuple[int, str], Curve]


class BoneSource(Struct, frozen=True):
    """A character's bone turns as one source bone does, or as a blend of two."""

    first: int
    second: int
    share: float = 0.0
    """Of the second."""


class Transfer(Struct, dict=True):
    source: Humanoid
    target: Humanoid
    source_footing: Footing
    target_footing: Footing
    drives: dict[int, BoneSource]
    extras: dict[int, int]
    """Bones with no role, such as a tail's, by the character's node. Parents first."""
    riders: dict[int, str]
    """Bones that would be left behind, with the role of the bone that carries each."""

    def driven(self) -> set[int]:
        """The character's bones that get keys."""
        return {*self.drives, *self.extras, *self.riders}

    def used(self) -> set[int]:
        """The source's bones that count."""
        return {*self._source_bases, *self.extras.values(), *self.source.anatomy.spine}

    def apply(self, clip: Clip, times_s: Floats, *, keeps_contacts: bool) -> Clip:
        """`times_s` are evenly spaced, but for the last."""
        target, theirs, ours = self.target, self.source_footing, self.target_footing
        played = theirs.play(clip, times_s, list({*theirs.nodes, *self.extras.values()}))
        bases = self._source_bases
        matrices = np.stack([played[bone] for bone in bases])
        from_tpose = _turn_from(np.stack([*bases.values()])[:, None], matrices)
        turns = dict(zip(bases, from_tpose, strict=True))
        posed = self._pose(played, turns)
        self._stand(played, posed)

        twisted = [limb for limb in target.anatomy.limbs if limb.twists]
        keyed = {*posed, *(n for limb in twisted for n in twisted_nodes(target.reference, limb))}
        scales = self._scales(clip, times_s)
        pose = self._whole_pose(posed, [*keyed, *ours.nodes], times_s, scales)
        moved: list[int] = []
        if keeps_contacts and len(times_s) > 1:
            contacts = find_contacts(theirs, played, times_s, theirs.supports)
            contacts.trunk = trunk_clearances(theirs, played)
            is_cycle, grip = ends_meet(theirs, played), find_grip(theirs, played)
            pose, moved = plant(ours, pose, times_s, contacts, is_cycle=is_cycle, grip=grip)
        above = {link.bone: link.parent for link in target.links}
        for limb in twisted:
            share_roll(target.matrices, limb, above[limb.joints[0]], pose)

        curves = self._curves(pose, sorted({*keyed, *moved}), times_s) | scales
        for path in TRS:  # what has no curve must rest in the reference pose, not the file's
            wanted, rest = target.reference.rest[path], target.model.skeleton.rest[path]
            for node in np.flatnonzero((wanted != rest).any(axis=1)).tolist():
                curves.setdefault((node, path), constant_curve(wanted[node], clip.duration_s))
        return Clip(clip.name, clip.duration_s, curves, is_planted=bool(moved))

    @cached_property
    def _source_bases(self) -> dict[int, Floats]:
        """The (3, 3) axes in the T-pose of each of the source's bones that drives any."""
        bones = {bone for drive in self.drives.values() for bone in (drive.first, drive.second)}
        return {bone: self.source.tpose_basis(bone) for bone in bones}

    def _whole_pose(self, posed: Pose, nodes: list[int], times_s: Floats, scales: Curves) -> Pose:
        """With these nodes and their ancestors too, and with squash and stretch."""
        reference, to_floor = self.target.reference, self.target_footing.to_floor()
        nodes = reference.with_ancestors(nodes)
        if scales:
            squashed = Clip(
                "", float(times_s[-1]), self._curves(posed, list(posed), times_s) | scales
            )
            matrices = to_floor @ scene_matrices(reference, squashed, times_s, nodes)
            return dict(zip(nodes, matrices, strict=True))
        placed = follow(reference, posed | {-1: to_floor[None]}, nodes)
        resting = (node for node in nodes if node not in posed)
        return posed | {
            node: np.broadcast_to(placed[node], (len(times_s), 4, 4)) for node in resting
        }

    def _curves(self, pose: Pose, nodes: list[int], times_s: Floats) -> Curves:
        scene = pose | {-1: self.target_footing.to_floor()[None]}
        return curves_from_scene(self.target.reference, times_s, scene, nodes)

    def _stand(self, played: Pose, posed: Pose) -> None:
        """Put the hips where the source's are, scaled by leg length, over a floor at Y = 0."""
        source, target = self.source, self.target
        ratio = target.leg / source.leg
        shift = _hip_joints(source, played) * ratio - _hip_joints(target, posed)
        shift[:, 1] += ankle_height(target, self.target_footing)
        shift[:, 1] -= ankle_height(source, self.source_footing) * ratio
        for matrices in posed.values():
            matrices[:, :3, 3] += shift

    def _scales(self, clip: Clip, times_s: Floats) -> Curves:
        """Squash and stretch, on whichever axes of the character's bone lie along the source's."""
        source, target, curves = self.source, self.target, {}
        nearest = {b: d.second if d.share > 0.5 else d.first for b, d in self.drives.items()}
        # A scale is inherited, so of several bones that go by one, only the first takes it.
        firsts = {other: bone for bone, other in reversed((nearest | self.extras).items())}
        for other, bone in firsts.items():
            rest, curve = source.reference.rest["scale"][other], clip.curves.get((other, "scale"))
            if (
                curve is None
                or np.abs(curve.values - rest).max() <= _SAME_SCALE * np.abs(rest).max()
            ):
                continue
            [scales] = local_poses(source.model.skeleton, [(clip, times_s)], [other])["scale"]
            theirs = unit(source.tpose_basis(other, _linked_above(source, other)).T)
            ours = unit(target.tpose_basis(bone, _linked_above(target, bone)).T)
            factors = (scales / np.where(rest, rest, 1)) @ np.square(theirs @ ours.T)
            values = factors * target.reference.rest["scale"][bone]
            curves[bone, "scale"] = Curve(times_s, values.astype(np.float32))
        return curves

    def _pose(self, played: dict[int, Floats], turns: dict[int, Floats]) -> dict[int, Floats]:
        """(F, 4, 4) in body space for each bone that moves, with the hips at the origin."""
        target = self.target
        posed: dict[int, Floats] = {}
        moves: dict[int, Floats] = {}
        """(F, 3, 3) away from the reference pose."""

        def place(bone: int, parent: int) -> None:
            matrices = posed[bone] = np.zeros((len(moves[bone]), 4, 4))
            rows = moves[bone].reshape(-1, 3) @ target.matrices[bone, :3, :3]
            matrices[:, :3, :3], matrices[:, 3, 3] = rows.reshape(-1, 3, 3), 1
            if parent >= 0:
                reach = target.matrices[bone, :3, 3] - target.matrices[parent, :3, 3]
                matrices[:, :3, 3] = posed[parent][:, :3, 3] + moves[parent] @ reach

        driven = [link for link in target.links if link.bone in self.drives]
        drives = (self.drives[link.bone] for link in driven)
        blends = np.stack([_blend(turns[d.first], turns[d.second], d.share) for d in drives])
        unaimed = quat.multiply(
            blends, np.stack([target.to_tpose[link.bone] for link in driven])[:, None]
        )
        aimed = [
            self._aimed(link, turn, played) for link, turn in zip(driven, unaimed, strict=True)
        ]
        bases = np.ascontiguousarray(quat.to_matrix(np.stack(aimed)))
        moves.update(zip((link.bone for link in driven), bases, strict=True))
        for link in target.links:
            if link.bone not in moves:
                moves[link.bone] = moves[link.parent]
            place(link.bone, link.parent)
        for bone, role in self.riders.items():
            moves[bone] = moves[target.anatomy.roles[role]]
            place(bone, target.anatomy.roles[role])
        for bone, other in self.extras.items():
            basis = self.source.tpose_basis(other, _linked_above(self.source, other))
            to_tpose = target.to_tpose[_linked_above(target, bone)]
            moves[bone] = quat.to_matrix(quat.multiply(_turn_from(basis, played[other]), to_tpose))
            place(bone, target.reference.parents[bone])
        return posed

    def _aimed(self, link: BodyJoint, turn: Floats, played: dict[int, Floats]) -> Floats:
        """A limb points from joint to joint as the source's does, whatever lies between those."""
        if link.role not in _LIMBS or link.child not in self.drives:
            return turn
        start, end = (played[self.drives[bone].first][:, :3, 3] for bone in (link.bone, link.child))
        along = self.target.matrices[link.child, :3, 3] - self.target.matrices[link.bone, :3, 3]
        return quat.multiply(quat.swing(quat.rotate(turn, along), end - start), turn)


def match_drives(source: Humanoid, target: Humanoid) -> dict[int, BoneSource]:
    theirs, ours = source.anatomy.roles, target.anatomy.roles
    drives = {
        bone: BoneSource(theirs[role], theirs[role])
        for role, bone in ours.items()
        if role in theirs
    }
    trunk, own_trunk = ([rig.anatomy.roles["Hips"], *rig.anatomy.spine] for rig in (source, target))
    if "Neck" in ours and "Neck" not in theirs and "Head" in theirs:
        drives[ours["Neck"]] = BoneSource(trunk[-1], theirs["Head"], 0.5)
    # Spines of different lengths share their bend out by how far up each bone is.
    steps = np.arange(len(trunk), dtype=float)
    if len(trunk) != len(own_trunk):
        steps = np.interp(_heights(target, own_trunk), _heights(source, trunk), steps)
    for bone, step in list(zip(own_trunk, steps, strict=True))[1:]:
        drives[bone] = BoneSource(trunk[int(step)], trunk[int(np.ceil(step))], float(step % 1))
    return drives


def _hip_joints(rig: Humanoid, pose: Pose) -> Floats:
    left, right = (pose[rig.anatomy.roles[side + "UpLeg"]][:, :3, 3] for side in SIDES)
    return (left + right) / 2


def _heights(rig: Humanoid, trunk: list[int]) -> Floats:
    """From 0 at the hips to 1 at the chest."""
    along = np.cumsum([0.0, *length(np.diff(rig.matrices[trunk, :3, 3], axis=0)) + 1e-9])
    heights: Floats = along / (along[-1] or 1.0)
    return heights


def _linked_above(rig: Humanoid, bone: int) -> int:
    return next(node for node in rig.reference.lineage(bone) if node in rig.to_tpose)


def _turn_from(basis: Floats, matrices: Floats) -> Floats:
    """Rotations from (..., 3, 3) axes to those of (..., 4, 4) transforms. Scale is ignored."""
    start, ends = (unit(each.swapaxes(-1, -2)) for each in (basis, matrices[..., :3, :3]))
    return quat.from_matrix(ends.swapaxes(-1, -2) @ start)


def _blend(first: Floats, second: Floats, share: float) -> Floats:
    if not share:
        return first
    step = quat.to_rotation_vector(quat.multiply(second, quat.inverse(first)))
    return quat.multiply(quat.from_rotation_vector(step * share), first)
