"""A few points that show what a body is doing, on any rig, and how large that body is."""

import numpy as np
from msgspec import Struct

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, Ints
from rigtool.rig.body import Body
from rigtool.rig.body_map import SIDES
from rigtool.rig.model import Model
from rigtool.rig.surface import deforming_nodes

_VERTICES = 1500
_LOW = 0.2
"""A limb whose end lies within this share of the height from the lowest one is stood on."""


class StickFigure(Struct, frozen=True):
    """The joints that show, then the far end of each bone that has no joint after it."""

    nodes: list[int]
    offsets: Floats
    """(M, 3) in each node's own space."""
    feet: Ints
    """The points that it stands on, one for each leg."""
    standing: Floats
    """(M, 3) scene positions in the reference pose."""


def body_size(model: Model, body: Body) -> float:
    """Its height or, if it is longer or wider than that with its arms left out, its length."""
    arms = _below(model, body, "Arm", "ForeArm", "Hand")
    trunk = [node for node in _showing(model, body) if node not in arms] or [body.centre]
    return max(body.height, float(np.ptp(body.matrices[trunk, :3, 3], axis=0).max()))


def is_upright(body: Body) -> bool:
    """Whether it carries its head over its hips, and is not many times as long as it is tall."""
    top = body.roles.get("Head", body.roles.get("Spine2", body.centre))
    x, y, z = body.matrices[top, :3, 3] - body.matrices[body.centre, :3, 3]
    spans = np.ptp(body.matrices[body.bones, :3, 3], axis=0)
    return bool(y >= np.hypot(x, z) and 3 * spans[1] >= spans.max())


def find_stick_figure(model: Model, body: Body) -> StickFigure:
    skeleton = model.skeleton
    roles = body.roles
    wrists = [roles.get(side + "Hand", roles.get(side + "ForeArm", -1)) for side in SIDES]
    # Fingers would outvote the rest, and some rigs hang them from the forearm.
    elbows = [roles.get(side + "ForeArm", -1) for side in SIDES]
    fingers = _below(model, body, "ForeArm", "Hand")
    fingers.difference_update(skeleton.with_ancestors([*elbows, *wrists]))
    joints = [node for node in _showing(model, body) if node not in fingers] or [body.centre]
    inner = set(skeleton.with_ancestors(skeleton.parents[node] for node in joints))
    ends = [node for node in joints if node not in inner]
    nodes = [*joints, *ends]
    offsets = np.concatenate([np.zeros((len(joints), 3)), far_ends(model, body, ends)])
    standing = affine.transform_points(body.matrices[nodes], offsets)

    heights = standing[len(joints) :, 1]
    is_low = heights <= heights.min() + _LOW * body.height
    ankles = {body.roles.get(side + "Foot", -1) for side in SIDES}.intersection(joints)

    def foot(end: int) -> int:
        """A toe dips as it swings through, so an ankle says more about a step."""
        ankle = ankles.intersection(skeleton.lineage(ends[end]))
        return joints.index(ankle.pop()) if ankle else len(joints) + end

    feet = np.unique([foot(end) for end in np.flatnonzero(is_low).tolist()])
    return StickFigure(nodes, offsets, feet, standing)


def far_ends(model: Model, body: Body, nodes: list[int]) -> Floats:
    """(N, 3) in each node's space, twice as far out as the middle of the skin on and below it."""
    sums, counts = np.zeros((len(body.matrices), 3)), np.zeros(len(body.matrices))
    for part in (part.thinned(_VERTICES) for part in body.surface):
        owners = np.array(part.bones)[part.strongest_slots()]
        np.add.at(sums, owners, part.posed(body.matrices))
        np.add.at(counts, owners, 1)
    for node in reversed(model.skeleton.order):
        if (parent := model.skeleton.parents[node]) >= 0:
            sums[parent] += sums[node]
            counts[parent] += counts[node]
    middles = sums[nodes] / np.maximum(counts[nodes], 1)[:, None]
    ends = 2 * affine.transform_points(affine.invert(body.matrices[nodes]), middles)
    return np.where(counts[nodes, None] > 0, ends, 0.0)


def _showing(model: Model, body: Body) -> list[int]:
    """The bones that move its skin or carry a part: not its controls, nor a bare root."""
    skeleton, bones = model.skeleton, set(body.bones)
    carriers = {
        next((above for above in skeleton.lineage(node) if above in bones), -1)
        for node in deforming_nodes(body.surface)
    }
    showing = (carriers & bones) or set(skeleton.subtree(body.centre))
    return [bone for bone in body.bones if bone in showing]


def _below(model: Model, body: Body, *parts: str) -> set[int]:
    """These parts of both arms, and all below them. A hand on an IK target hangs from no arm."""
    starts = tuple(side + part for side in SIDES for part in parts)
    tops = [bone for role, bone in body.roles.items() if role.startswith(starts)]
    return set(model.skeleton.subtree(*tops))
