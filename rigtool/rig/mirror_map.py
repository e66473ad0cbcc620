"""Which node takes over from which in a mirror image, and how their axes relate.

With M the mirror, a node's mirrored scene transform is `M @ scene[twin] @ flip`. The flips come
from a pose in which the body is symmetric, so neither bone axes nor the default pose matter.
"""

import re

import numpy as np
from msgspec import Struct

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length, unit
from rigtool.maths.axes import Facing, facing_turn
from rigtool.rig.anatomy import mirrored_pairs
from rigtool.rig.body import Body
from rigtool.rig.model import Model, Skeleton
from rigtool.rig.reference_pose import standing_clip
from rigtool.rig.sampler import START, pose_matrices, scene_positions

# Shares of the character's height.
_SYMMETRIC = 0.005
_SLIDES = 0.005
_ON_THE_MIDDLE = 0.05
_STANDS_ASIDE = 0.15

_POSE_WEIGHT = 1e-3
"""Against the bones' offsets: the pose decides only what they leave open, such as a limb's roll."""
_SIDE = re.compile(
    r"(?:Left|Right|(?<![A-Za-z])(?:left|right))(?![a-z])|(?<![A-Z])(?:LEFT|RIGHT)(?![A-Z])"
    r"|(?<![A-Z])[LR](?![A-Za-z])|(?<![A-Za-z])(?:[lr](?![a-z])|[LR](?=[A-Z][a-z]))"
)
_OPPOSITES = {"Left": "Right", "left": "right", "LEFT": "RIGHT", "L": "R", "l": "r"}
_OPPOSITES |= {right: left for left, right in _OPPOSITES.items()}


class MirrorMap(Struct):
    plane: Floats
    """(4, 4) the mirror, in scene space."""
    twins: dict[int, int]
    """For each node that mirrors, parents first. One on the middle is its own twin. A node that
    only one limb has is left out: it rides that limb as before."""
    flips: dict[int, Floats]
    """(4, 4) from a node's axes to its twin's. Also for -1, and the fixed nodes above the rig."""
    local_pose: Floats
    """(N, 4, 4) of the pose that the flips were found in."""
    sliding: set[int]
    """The nodes that clips move about. Any other keeps its own distance from its parent."""


def swap_sides(name: str) -> str:
    """`hand.R` for `hand.L`, and `eyeBlinkLeft` for `eyeBlinkRight`. `upright` stays."""
    return _SIDE.sub(lambda side: _OPPOSITES[side[0]], name)


def find_mirror_map(model: Model, body: Body, facing: Facing) -> MirrorMap:
    skeleton, across = model.skeleton, facing_turn(facing)[:, 0]
    pairs = _pairs(model, body)
    # A character that was made away from the origin stands there in every pose.
    starts = scene_positions(skeleton, [(c, START) for c in (None, *model.clips)], [body.centre])
    aside = min((float(start[0, 0] @ across) for start in starts), key=abs)
    plane = np.eye(4)
    plane[:3, :3] -= 2 * np.outer(across, across)
    plane[:3, 3] = 2 * aside * across * (abs(aside) > _STANDS_ASIDE * body.height)

    pose, is_lopsided = _evenest_pose(model, body, pairs, across)
    parent_pose = np.concatenate([pose, [np.eye(4)]])[skeleton.parents]
    mirror = MirrorMap(plane, {}, {-1: plane}, affine.invert(parent_pose) @ pose, set())
    keyed = {node for clip in model.clips for node, path in clip.curves if path != "weights"}
    for node in reversed(skeleton.lineage(body.centre)[1:]):
        if node in keyed:
            break
        mirror.flips[node] = affine.invert(pose[node]) @ plane @ pose[node]
    for node in skeleton.order:
        parent = skeleton.parents[node]
        is_on_trunk = parent in mirror.flips or mirror.twins.get(parent) == parent
        if node in pairs or (is_on_trunk and node not in mirror.flips):
            mirror.twins[node] = pairs.get(node, node)

    trunk = set(skeleton.with_ancestors([*pairs, body.roles.get("Head", body.centre)]))
    offsets = np.abs((pose[:, :3, 3] - pose[body.centre, :3, 3]) @ across)
    moved = _moved_nodes(model, mirror, affine.mean_scale(parent_pose) / body.height)
    mirror.sliding = set(skeleton.lineage(body.centre)) | {
        each
        for node in moved & mirror.twins.keys()
        if node in trunk or offsets[node] < _ON_THE_MIDDLE * body.height
        for each in (node, mirror.twins[node])
    }
    if is_lopsided:  # a tail or a neck may lean, so that the pose can't be taken at its word
        bones = set(body.bones)
        chains = ([c for c in skeleton.children(node) if c in bones] for node in body.bones)
        trunk |= {children[0] for children in chains if len(children) == 1}
    _find_flips(skeleton, mirror, pose, trunk - mirror.sliding)
    return mirror


def _pairs(model: Model, body: Body) -> dict[int, int]:
    """Both ways round. Clips may move nodes that no skin uses, such as sockets and finger tips."""
    pairs = dict(mirrored_pairs(model, body.bones))
    pairs |= {right: left for left, right in pairs.items()}
    skeleton, nodes = model.skeleton, model.document.items("nodes")
    others = {
        (skeleton.parents[node], skeleton.names[node]): node
        for node in skeleton.order
        if node not in pairs and "mesh" not in nodes[node]
    }
    for (parent, name), node in others.items():
        twin = others.get((pairs.get(parent, parent), swap_sides(name)), node)
        if twin != node:
            pairs[node] = twin
    return pairs


def _evenest_pose(
    model: Model, body: Body, pairs: dict[int, int], across: Floats
) -> tuple[Floats, bool]:
    """(N, 4, 4) of the reference pose, unless another is more symmetric; and if it is lopsided."""

    def unevenness(pose: Floats) -> float:
        points = pose[:, :3, 3] - pose[body.centre, :3, 3]
        ours, theirs = points[list(pairs)], points[list(pairs.values())]
        misses = length(ours - 2 * np.outer(ours @ across, across) - theirs)
        return float(misses.mean()) / body.height if pairs else 0.0

    if unevenness(body.matrices) < _SYMMETRIC:
        return body.matrices, False
    stills = [clip for clip in model.clips if "pose" in clip.name.lower()]  # such as `tpose`
    clips = [None, standing_clip(model), *stills]
    pose = min([body.matrices, *(pose_matrices(model.skeleton, c) for c in clips)], key=unevenness)
    return pose, unevenness(pose) >= _SYMMETRIC


def _moved_nodes(model: Model, mirror: MirrorMap, heights_per_unit: Floats) -> set[int]:
    places = mirror.local_pose[:, :3, 3]
    return {
        node
        for clip in model.clips
        for (node, path), curve in clip.curves.items()
        if path == "translation"
        and node >= 0
        and np.abs(curve.values - places[node]).max() * heights_per_unit[node] > _SLIDES
    }


def _find_flips(skeleton: Skeleton, mirror: MirrorMap, pose: Floats, guides: set[int]) -> None:
    """Each follows from its parent's, and is then turned to take the offsets of its children,
    those among the `guides`, onto their twins'. That holds in a pose that isn't symmetric too."""
    twins, flips, parents = mirror.twins, mirror.flips, skeleton.parents
    children: dict[int, list[int]] = {}
    for node in guides & twins.keys():
        if parents[twins[node]] == twins.get(parents[node]):
            children.setdefault(parents[node], []).append(node)
    for node, twin in twins.items():
        if twin in flips:
            flips[node] = flips[twin].T
            continue
        if has_twin_parent(skeleton, mirror, node):
            ours, theirs = mirror.local_pose[[node, twin]]
            above = flips[parents[node]]
        else:
            ours, theirs, above = pose[node], pose[twin], mirror.plane
        flip = _nearest_square(_axes(theirs).T @ above[:3, :3] @ _axes(ours))
        if own := children.get(node):
            places = mirror.local_pose[:, :3, 3]
            pulls = places[[twins[child] for child in own]].T @ places[own]
            pulls /= max(float(np.linalg.norm(pulls)), 1e-30)
            for _ in range(3):
                flip = _nearest_square(pulls + _POSE_WEIGHT * flip, np.linalg.det(flip))
        flips[node] = np.eye(4)
        flips[node][:3, :3] = flip


def has_twin_parent(skeleton: Skeleton, mirror: MirrorMap, node: int) -> bool:
    """Whether the node and its twin hang alike, as they do unless one limb has an extra node."""
    parent = skeleton.parents[node]
    is_mirrored = parent in mirror.twins or parent in mirror.flips
    return is_mirrored and mirror.twins.get(parent, parent) == skeleton.parents[mirror.twins[node]]


def _axes(matrix: Floats) -> Floats:
    return unit(matrix[:3, :3].T).T


def _nearest_square(matrix: Floats, handedness: float | None = None) -> Floats:
    """The nearest (3, 3) with square unit axes: by default, of the matrix's own handedness."""
    left, _, right = np.linalg.svd(matrix)
    wanted = handedness or np.linalg.det(matrix) or -1.0
    left[:, 2] *= np.sign(wanted * np.linalg.det(left @ right))
    square: Floats = left @ right
    return square
