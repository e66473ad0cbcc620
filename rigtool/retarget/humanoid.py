"""A rig measured for retargeting."""

import numpy as np
from msgspec import Struct

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length
from rigtool.retarget import stance
from rigtool.retarget.tpose import BodyJoint, links_of, straighten
from rigtool.rig.body import measure_body
from rigtool.rig.body_map import Anatomy
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.stick_figure import far_ends

_SHORTEST_ARM = 0.1
"""Of the leg. A forearm whose skin makes it shorter than this shows no direction."""


class Humanoid(Struct):
    model: Model
    anatomy: Anatomy
    links: list[BodyJoint]
    reference: Skeleton
    """The model's skeleton, at rest in its bind pose if that is the better one."""
    matrices: Floats
    """(N, 4, 4) of the reference pose, turned into body space."""
    is_standing: bool
    to_tpose: dict[int, Floats]
    """For each linked bone, the rotation from `matrices` to the T-pose."""
    rest_to_body: Floats
    """(4, 4) rotation that stands the reference pose up and faces it +Z."""
    clips_to_body: Floats
    """(4, 4) rotation that stands the model's clips up and faces them +Z."""
    leg: float
    """Thigh plus shin, in scene units."""

    def tpose_basis(self, bone: int, like: int | None = None) -> Floats:
        """A bone's (3, 3) axes in the T-pose. One with no link goes with the bone `like`."""
        turn = self.to_tpose[bone if like is None else like]
        basis: Floats = quat.to_matrix(turn) @ self.matrices[bone, :3, :3]
        return basis


def measure_humanoid(model: Model, anatomy: Anatomy, *, is_character: bool) -> Humanoid | str:
    """The measurements, or the reason why this is no humanoid."""
    if anatomy.kind == "creature":
        return "it has the shape of an animal"
    if missing := anatomy.missing():
        return f"no bone was found for {', '.join(missing)}"
    reference = stance.reference_skeleton(model, anatomy)
    matrices = pose_matrices(reference)
    positions = matrices[:, :3, 3]
    leg = stance.leg_length(anatomy, positions)
    if not leg > 0 or not affine.mean_scale(matrices[list(anatomy.roles.values())]).all():
        return "its legs have no length, or a bone has no size"
    is_standing = stance.is_standing(anatomy, positions)
    turn = stance.body_turn(anatomy, positions, is_standing)
    rest_to_body = affine.compose(np.zeros(3), turn)
    matrices = rest_to_body @ matrices
    links = links_of(anatomy)
    positions, rotations, _ = affine.decompose(matrices)
    tips = _arm_tips(model, links, matrices, _SHORTEST_ARM * leg)
    to_tpose = straighten(anatomy, links, positions, rotations, tips, is_standing)
    clips_turn = stance.clip_turn(model, anatomy, turn if is_standing else None, is_character)
    clips_to_body = affine.compose(np.zeros(3), clips_turn)
    return Humanoid(
        model,
        anatomy,
        links,
        reference,
        matrices,
        is_standing,
        to_tpose,
        rest_to_body,
        clips_to_body,
        leg,
    )


def _arm_tips(
    model: Model, links: list[BodyJoint], matrices: Floats, shortest: float
) -> dict[int, Floats]:
    """A forearm with no hand bone points through the middle of its skin, in `matrices`."""
    stumps = [link.bone for link in links if link.child is None and "ForeArm" in link.role]
    if not stumps:
        return {}
    ends = affine.transform_points(matrices[stumps], far_ends(model, measure_body(model), stumps))
    lengths = length(ends - matrices[stumps, :3, 3])
    return {
        bone: end for bone, end, own in zip(stumps, ends, lengths, strict=True) if own > shortest
    }
