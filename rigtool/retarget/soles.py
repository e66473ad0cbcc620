"""Where a humanoid's feet meet the floor, so that a retargeted clip stands on it."""

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length
from rigtool.retarget.humanoid import Humanoid
from rigtool.rig.body import Body
from rigtool.rig.footing import UP, Footing
from rigtool.rig.hull import rigid_hull
from rigtool.rig.model import Clip
from rigtool.rig.reference_pose import plain_clip
from rigtool.rig.sampler import START
from rigtool.rig.surface import Part, deforming_nodes, vertical_extent

_ON_ORIGIN = 0.06
"""Of the leg's length: feet this near to Y = 0 are meant to be on it."""
_HEEL = 0.1
"""Of the leg's length, behind the ankle."""
_ANKLE_TO_HEAD = 0.83
"""Of a person's height."""


def footing_of(rig: Humanoid, surface: list[Part], *, is_character: bool) -> Footing:
    """In body space, on the floor that the model's clips stand on."""
    anatomy, showing = rig.anatomy, deforming_nodes(surface)
    bones, hips = rig.model.bones(), anatomy.roles["Hips"]
    body = Body(bones, anatomy.roles, hips, surface, rig.matrices, _height(rig, surface))
    footing = Footing(rig.model, anatomy, body)
    footing.upright, is_guessed = rig.clips_to_body, False
    for foot in footing.feet.values():
        if showing.isdisjoint(foot.hull.bones):
            foot.hull = rigid_hull(_bare(rig, [foot.limb.joints[-1], *foot.limb.toes]))
            is_guessed = not rig.is_standing
    soles = [foot.hull.positions(rig.matrices)[:, 1].min() for foot in footing.feet.values()]
    rest_floor = float(min(soles)) if rig.is_standing else 0.0
    footing.floor = _floor(rig, footing, rest_floor, is_character, is_guessed)
    return footing


def ankle_height(rig: Humanoid, footing: Footing) -> float:
    """Above the sole of a foot that is flat on the floor."""
    ankle = rig.anatomy.roles["LeftFoot"]
    sole = footing.feet["LeftUpLeg"].hull.positions(rig.matrices) - rig.matrices[ankle, :3, 3]
    return -float(quat.rotate(rig.to_tpose[ankle], sole)[:, 1].min())


def _height(rig: Humanoid, surface: list[Part]) -> float:
    roles, positions = rig.anatomy.roles, rig.matrices[:, :3, 3]
    hip_joints = positions[[roles["LeftUpLeg"], roles["RightUpLeg"]]].mean(axis=0)
    head = positions[roles.get("Head", roles["LeftArm"])]
    by_bones = (rig.leg + float(length(head - hip_joints))) / _ANKLE_TO_HEAD
    if not surface or not rig.is_standing:
        return by_bones
    low, high = vertical_extent(rig.model, surface, rig.matrices)
    return high - low if high - low > 0.8 * by_bones else by_bones  # a prop may be its only mesh


def _bare(rig: Humanoid, foot: list[int]) -> dict[int, Floats]:
    """With no mesh: the floor under the heel, the ankle, the ball and the tip, in the T-pose."""
    positions = rig.matrices[foot, :3, 3]
    steps = [
        quat.rotate(rig.to_tpose[b], s)
        for b, s in zip(foot, np.diff(positions, axis=0), strict=False)
    ]
    heights = np.cumsum([0.0, *(step[1] for step in steps)])
    ankle_y, floor = positions[0, 1], heights.min()
    if rig.is_standing and -_ON_ORIGIN < (ankle_y + floor) / rig.leg < 3 * _ON_ORIGIN:
        floor = -ankle_y  # it stands on the origin, as most rigs do
    points = {bone: np.outer([floor - y], UP) for bone, y in zip(foot, heights, strict=True)}
    points[foot[0]] = points[foot[0]] - [[0, 0, 0], [0, 0, _HEEL * rig.leg]]
    return {bone: own @ affine.invert(rig.tpose_basis(bone)).T for bone, own in points.items()}


def _floor(
    rig: Humanoid, footing: Footing, rest_floor: float, is_character: bool, is_guessed: bool
) -> float:
    """`is_guessed` if neither a mesh nor a standing pose shows how thick the soles are."""
    model, soles = rig.model, [foot.hull for foot in footing.feet.values()]

    def lowest(clip: Clip | None, times_s: Floats) -> Floats:
        pose = footing.play(clip, times_s, [bone for sole in soles for bone in sole.bones])
        return np.minimum(*(sole.lowest(pose) for sole in soles))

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
