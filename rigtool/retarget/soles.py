"""Where a humanoid's feet meet the floor, so that a retargeted clip stands on it."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, unit
from rigtool.retarget.humanoid import Humanoid
from rigtool.retarget.stance import plain_clip
from rigtool.rig.anatomy import SIDES
from rigtool.rig.model import Clip
from rigtool.rig.sampler import START, pose_matrices, scene_matrices
from rigtool.rig.surface import load_surface

# Shares of the leg's length.
_ON_ORIGIN = 0.06
_NEAR_FLOOR = 0.35
"""Further from the floor than this, a foot says nothing about where the hips belong."""

_OUTLINE = unit(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(float))
"""The vertices furthest in these directions stand in for a whole shoe."""


class Soles(Struct):
    points: dict[int, Floats]
    """(K, 3) in the space of each foot and toe bone."""
    ankle_height: float
    floor: float = 0.0
    """The Y on which the model's clips stand, once turned into body space."""

    def lowest(self, matrices: Mapping[int, Floats]) -> Floats:
        """(F,) the lowest Y, given each bone's (F, 4, 4) transforms."""
        heights = [
            (matrices[bone][:, 1, :3] @ points.T).min(axis=1) + matrices[bone][:, 1, 3]
            for bone, points in self.points.items()
        ]
        lowest: Floats = np.min(heights, axis=0)
        return lowest


def measure_soles(rig: Humanoid, *, is_character: bool) -> Soles:
    roles = rig.parts.roles
    feet = [[roles[s + r] for r in ("Foot", "ToeBase", "Toe_End") if s + r in roles] for s in SIDES]
    shoes = _shoes(rig, [bone for foot in feet for bone in foot[:2]])
    points = (
        shoes if len(shoes) >= 2 else {b: p for foot in feet for b, p in _bare(rig, foot).items()}
    )
    soles = Soles(points, 0.0)
    rest_floor = float(soles.lowest({bone: rig.matrices[None, bone] for bone in points})[0])
    ankle = feet[0][0]
    below = points.get(ankle, np.zeros((1, 3))) @ rig.tpose_basis(ankle)[1]
    is_standing = rig.is_standing
    soles.ankle_height = float(
        rig.matrices[ankle, 1, 3] - rest_floor if is_standing else -below.min()
    )
    soles.floor = _floor(rig, soles, rest_floor if is_standing else 0.0, is_character)
    return soles


def floor_correction(source_gap: Floats, target_gap: Floats, leg: float) -> Floats:
    """(F,) how far to raise the target, given each rig's gap under its feet, in its units."""
    nearness = np.clip(2 - 2 * np.abs(source_gap) / (_NEAR_FLOOR * leg), 0, 1)
    # Feet that dip a little into the floor are planted on it; ones far below are climbing down.
    wanted = np.where(source_gap > 0, source_gap, np.minimum(source_gap + _ON_ORIGIN * leg, 0))
    lift: Floats = (wanted - target_gap) * nearness
    return lift


def _shoes(rig: Humanoid, bones: list[int]) -> dict[int, Floats]:
    """The outline of the vertices that each bone, or one below it, moves most."""
    skeleton, found = rig.model.skeleton, dict[int, list[Floats]]()
    owners = {node: bone for bone in bones for node in skeleton.subtree(bone)}
    matrices = pose_matrices(rig.reference)
    for part in load_surface(rig.model):
        strongest = part.slots[np.arange(len(part.slots)), part.weights.argmax(axis=1)]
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


def _floor(rig: Humanoid, soles: Soles, rest_floor: float, is_character: bool) -> float:
    model, bones = rig.model, list(soles.points)

    def lowest(clip: Clip | None, times_s: Floats) -> Floats:
        matrices = rig.clips_to_body @ scene_matrices(model.skeleton, clip, times_s, bones)
        return soles.lowest(dict(zip(bones, matrices, strict=True)))

    if not model.clips:
        return float(lowest(None, START)[0])
    if clip := plain_clip(model, "idle", "walk", "run"):
        level = float(np.quantile(lowest(clip, np.arange(16) / 16 * clip.duration_s), 0.2))
        if is_character and clip is plain_clip(model, "idle"):
            return float(lowest(clip, START)[0])  # the frame that a build stands on the floor
        if is_character or len(model.clips) > 1 or clip is not plain_clip(model, "idle"):
            return level if is_character or abs(level) > _ON_ORIGIN * rig.leg else 0.0
    # Any other clip may be in the air throughout, so it only chooses between the likely floors.
    level = float(np.median([lowest(clip, START)[0] for clip in model.clips[:16]]))
    return min((0.0, rest_floor), key=lambda floor: abs(floor - level))
