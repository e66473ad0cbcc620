"""Where a humanoid's feet meet the floor, so that a retargeted clip stands on it."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, unit
from rigtool.retarget.humanoid import Humanoid
from rigtool.rig.body_map import SIDES
from rigtool.rig.model import Clip
from rigtool.rig.reference_pose import plain_clip
from rigtool.rig.sampler import START, pose_matrices, scene_matrices
from rigtool.rig.surface import Part

_ON_ORIGIN = 0.06
"""Of the leg's length: feet this near to Y = 0 are meant to be on it."""
_OUTLINE = unit(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(float))
"""The vertices furthest in these directions stand in for a whole shoe."""


class Soles(Struct):
    points: dict[str, dict[int, Floats]]
    """For each side, (K, 3) in the space of its foot and toe bones."""
    ankle_height: float = 0.0
    floor: float = 0.0
    """The Y on which the model's clips stand, once turned into body space."""

    def lowest(self, matrices: Mapping[int, Floats], *sides: str) -> Floats:
        """(F,) the lowest Y of these feet, or of both, given each bone's (F, 4, 4) transforms."""
        heights = [
            (matrices[bone][:, 1, :3] @ points.T).min(axis=1) + matrices[bone][:, 1, 3]
            for side in sides or SIDES
            for bone, points in self.points[side].items()
        ]
        lowest: Floats = np.min(heights, axis=0)
        return lowest

    def bones(self) -> list[int]:
        return [bone for foot in self.points.values() for bone in foot]


def measure_soles(rig: Humanoid, surface: list[Part], *, is_character: bool) -> Soles:
    roles, soles = rig.anatomy.roles, Soles({})
    is_guessed = False
    for side in SIDES:
        foot = [roles[side + r] for r in ("Foot", "ToeBase", "Toe_End") if side + r in roles]
        shoes = _shoes(rig, surface, foot[:2])
        soles.points[side] = shoes or _bare(rig, foot)
        is_guessed = not shoes and not rig.is_standing
    rest_floor, ankle = 0.0, roles["LeftFoot"]
    if rig.is_standing:
        rest_floor = float(soles.lowest({b: rig.matrices[None, b] for b in soles.bones()})[0])
        soles.ankle_height = float(rig.matrices[ankle, 1, 3] - rest_floor)
    elif ankle in soles.points["Left"]:
        soles.ankle_height = -float((soles.points["Left"][ankle] @ rig.tpose_basis(ankle)[1]).min())
    soles.floor = _floor(rig, soles, rest_floor, is_character, is_guessed)
    return soles


def _shoes(rig: Humanoid, surface: list[Part], bones: list[int]) -> dict[int, Floats]:
    """The outline of the vertices that each bone, or one below it, moves most."""
    skeleton, found = rig.model.skeleton, dict[int, list[Floats]]()
    owners = {node: bone for bone in bones for node in skeleton.subtree(bone)}
    matrices = pose_matrices(rig.reference)
    for part in surface:
        strongest = part.strongest_slots()
        for slot in (slot for slot, node in enumerate(part.bones) if node in owners):
            bone, node = owners[part.bones[slot]], part.bones[slot]
            into = affine.invert(matrices[bone]) @ matrices[node] @ part.inverse_binds[slot]
            if len(own := part.positions[strongest == slot]):
                found.setdefault(bone, []).append(affine.transform_points(into, own))
    clouds = {bone: np.concatenate(each) for bone, each in found.items()}
    return {bone: cloud[(_OUTLINE @ cloud.T).argmax(axis=1)] for bone, cloud in clouds.items()}


def _bare(rig: Humanoid, foot: list[int]) -> dict[int, Floats]:
    """With no mesh: the floor under the ankle, the ball and the tip, in the T-pose."""
    positions = rig.matrices[foot, :3, 3]
    steps = [
        quat.rotate(rig.to_tpose[b], s)
        for b, s in zip(foot, np.diff(positions, axis=0), strict=False)
    ]
    heights = np.cumsum([0.0, *(step[1] for step in steps)])
    ankle_y, floor = positions[0, 1], heights.min()
    if rig.is_standing and -_ON_ORIGIN < (ankle_y + floor) / rig.leg < 3 * _ON_ORIGIN:
        floor = -ankle_y  # it stands on the origin, as most rigs do
    return {
        bone: affine.invert(rig.tpose_basis(bone))[None, :, 1] * (floor - height)
        for bone, height in zip(foot, heights, strict=True)
    }


def _floor(
    rig: Humanoid, soles: Soles, rest_floor: float, is_character: bool, is_guessed: bool
) -> float:
    """`is_guessed` if neither a mesh nor a standing pose shows how thick the soles are."""
    model, bones = rig.model, soles.bones()

    def lowest(clip: Clip | None, times_s: Floats) -> Floats:
        matrices = rig.clips_to_body @ scene_matrices(model.skeleton, clip, times_s, bones)
        return soles.lowest(dict(zip(bones, matrices, strict=True)))

    if not model.clips:
        return float(lowest(None, START)[0])
    idle, gait = plain_clip(model, "idle"), plain_clip(model, "walk", "run")
    if idle and is_character:
        return float(lowest(idle, START)[0])  # the frame that a build stands on the floor
    # An idle on its own may be hanging or falling.
    if clip := (idle if is_character or model.clips[1:] else None) or gait:
        level = float(np.quantile(lowest(clip, np.arange(16) / 16 * clip.duration_s), 0.2))
        return level if is_character or is_guessed or abs(level) > _ON_ORIGIN * rig.leg else 0.0
    if is_guessed:  # a foot that comes down this near to the origin is standing there
        lows = [lowest(clip, np.arange(16) / 16 * clip.duration_s) for clip in model.clips[:16]]
        if near := [y for y in np.concatenate(lows) if abs(y) < 2 * _ON_ORIGIN * rig.leg]:
            return float(np.quantile(near, 0.2))
    # Any other clip may be in the air throughout, so it only chooses between the likely floors.
    level = float(np.median([lowest(clip, START)[0] for clip in model.clips[:16]]))
    return min((0.0, rest_floor), key=lambda floor: abs(floor - level))
