"""Standing a retargeted pose on the floor, whatever the length of its legs and its feet."""

import numpy as np

from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.retarget.humanoid import Humanoid
from rigtool.retarget.soles import Soles
from rigtool.retarget.tpose import Y, swing
from rigtool.rig.body_map import SIDES

Pose = dict[int, Floats]
"""(F, 4, 4) transforms in body space, by bone."""

# Shares of the leg's length.
_NEAR_FLOOR = 0.35
"""Further from the floor than this, a foot says nothing about where the hips belong."""
_SUNK = 0.15
"""A foot this far into the floor is planted on it; one further down is climbing or swimming."""
_SLACK = 0.02
_WORST_LIFT = 0.17
"""A foot that lifts its ankle by this much too much is eased as far as any is."""

_MOST_EASED_RAD = np.radians(80)
_TRIES = np.linspace(0, 1, 10)


def stand(
    source: Humanoid, theirs: Soles, played: Pose, target: Humanoid, ours: Soles, posed: Pose
) -> None:
    """Move `posed` to where `played` is, scaled by leg length, with its soles as near the floor."""
    ratio = target.leg / source.leg
    gaps, rises, misfits = [], [], []
    for side in SIDES:
        ankle_y = played[source.anatomy.roles[side + "Foot"]][:, 1, 3]
        lowest = theirs.lowest(played, side)
        gaps.append((lowest - theirs.floor) * ratio)
        rises.append((ankle_y - lowest - theirs.ankle_height) * ratio)
        misfits.append(posed[target.anatomy.roles[side + "Foot"]][:, 1, 3] - ankle_y * ratio)
    nearness = [_nearness(gap, target.leg) for gap in gaps]
    for one, other in ((0, 1), (1, 0)):
        # Other proportions of thigh to shin leave one ankle lower: its heel comes down to suit.
        sag = np.maximum(misfits[other] - misfits[one], 0) * nearness[other]
        _ease_foot(target, ours, posed, SIDES[one], rises[one] - sag, nearness[one])

    shift = _hip_joints(source, played) * ratio - _hip_joints(target, posed)
    shift[:, 1] += ours.floor + ours.ankle_height - (theirs.floor + theirs.ankle_height) * ratio
    gap = np.minimum(*gaps)
    wanted = np.where(gap > 0, gap, np.minimum(gap + _SUNK * target.leg, 0))
    own_gap = np.minimum(*(ours.lowest(posed, side) for side in SIDES)) + shift[:, 1] - ours.floor
    shift[:, 1] += _softened((wanted - own_gap) * _nearness(gap, target.leg))
    for matrices in posed.values():
        matrices[:, :3, 3] += shift


def _softened(lift: Floats) -> Floats:
    """Without the kink where one foot takes over from the other. The ends, and so a loop, hold."""
    padded = np.pad(lift, 2, "reflect", reflect_type="odd")
    return np.convolve(padded, np.array([1, 4, 6, 4, 1]) / 16, "valid")


def _nearness(gap: Floats, leg: float) -> Floats:
    nearness: Floats = np.clip(2 - 2 * np.abs(gap) / (_NEAR_FLOOR * leg), 0, 1)
    return nearness


def _hip_joints(rig: Humanoid, pose: Pose) -> Floats:
    left, right = (pose[rig.anatomy.roles[side + "UpLeg"]][:, :3, 3] for side in SIDES)
    return (left + right) / 2


def _ease_foot(
    rig: Humanoid, soles: Soles, posed: Pose, side: str, rise: Floats, nearness: Floats
) -> None:
    """Tilt a foot less, until it lifts its ankle by no more than `rise`.

    A long foot at the source's angle would jack the body up, and leave the other foot in the air.
    """
    ankle, toe = rig.anatomy.roles[side + "Foot"], rig.anatomy.roles.get(side + "ToeBase")
    bones = [bone for bone in rig.reference.subtree(ankle) if bone in posed]
    ups = {
        b: posed[b][:, :3, :3] @ affine.invert(rig.tpose_basis(b))[:, 1]
        for b in {ankle, toe}
        if b is not None
    }
    tilts = {bone: quat.to_rotation_vector(swing(up, Y)) for bone, up in ups.items()}
    # A foot that points at the sky, or lies on its laces, is not being stood on.
    most_rad = _MOST_EASED_RAD * nearness * np.clip(2 + 3 * ups[ankle][:, 1], 0, 1)
    highest = posed[ankle][:, 1, 3] - soles.ankle_height - np.maximum(rise, 0) - _SLACK * rig.leg
    # On tiptoe, a small gain in height takes a large turn, and is not worth it.
    most_rad *= np.clip((highest - soles.lowest(posed, side)) / (_WORST_LIFT * rig.leg), 0, 1)

    def eased(share: Floats | float) -> Pose:
        def turned(pose: Pose, top: int, turn: Floats) -> Pose:
            pivot = pose[top][:, :3, 3]
            change = affine.compose(pivot - quat.rotate(turn, pivot), turn)
            return pose | {b: change @ pose[b] for b in bones if top in rig.reference.lineage(b)}

        turns = {
            bone: quat.from_rotation_vector(
                unit(t) * (np.minimum(length(t), most_rad) * share)[:, None]
            )
            for bone, t in tilts.items()
        }
        pose = turned(posed, ankle, turns[ankle])
        if toe in bones:
            pose = turned(pose, toe, quat.multiply(turns[toe], quat.inverse(turns[ankle])))
        return pose

    excess = np.array([highest - soles.lowest(eased(share), side) for share in _TRIES])
    # How far along the tries the excess stays above zero: smooth in time, unlike picking one.
    before, after = excess[:-1], np.minimum.accumulate(excess)[1:]
    still_over = np.minimum.accumulate(excess)[:-1] > 0
    steps = np.clip(before / np.maximum(before - after, 1e-12), 0, 1) * still_over
    posed.update(eased(steps.mean(axis=0)))
