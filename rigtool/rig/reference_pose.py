"""The pose that a character is measured in: its bind pose, stood where its clips stand.

A file's default pose is wherever the exporter's timeline happened to be, so it is not measured.
"""

import numpy as np

from rigtool.maths import affine
from rigtool.maths.arrays import Floats, length, median, unit
from rigtool.maths.axes import square_turns
from rigtool.maths.chain import to_scene
from rigtool.rig.body_map import SIDES
from rigtool.rig.clip_roles import best_for, is_askew
from rigtool.rig.model import TRS, Clip, Model, Skeleton
from rigtool.rig.sampler import (
    START,
    Shot,
    local_poses,
    pose_matrices,
    scene_matrices,
    scene_positions,
)
from rigtool.rig.surface import inverse_binds

BindPose = dict[int, Floats]
"""The (4, 4) transform of each joint, in the space of the vertices that it was bound to."""

_PLAINLY_NEARER = 0.2
"""In `_likeness`. A quarter turn gains this much once a bone has turned by about 60 degrees."""
_SLIGHTLY_NEARER = 0.02
_RESIZED = 0.1
"""A bone whose size in the clips differs from the bind pose by this share is meant to."""


def plain_clip(model: Model, *roles: str) -> Clip | None:
    """The clip that best plays the first of these roles to have one, going straight ahead."""
    named = {clip.name: clip for clip in model.clips if not is_askew(clip.name)}
    return next((named[name] for role in roles if (name := best_for(role, named))), None)


def facing_clips(model: Model) -> list[Clip]:
    """Those that say most about facing. A gait beats idle, in which a fighter stands side on."""
    if plain := plain_clip(model, "walk", "run", "idle"):
        return [plain]
    return ([clip for clip in model.clips if clip.duration_s] or model.clips)[:8]


def facing_shots(model: Model) -> list[Shot]:
    """A few moments of each of `facing_clips`. With no clip, a game shows the default pose."""
    clips = facing_clips(model)
    return [(c, np.arange(6) / 6 * c.duration_s) for c in clips] if clips else [(None, START)]


def standing_clip(model: Model) -> Clip | None:
    """The clip whose first frame shows it standing: idle, a gait, or the tallest."""
    if plain := plain_clip(model, "idle", "walk", "run"):
        return plain
    if not (clips := facing_clips(model)):
        return None
    starts = scene_positions(model.skeleton, [(clip, START) for clip in clips], model.bones())
    return clips[int(np.argmax([np.ptp(start[..., 1]) for start in starts]))]


def bind_poses(model: Model) -> list[BindPose]:
    """One for each group of skins that share joints, the largest first."""
    poses: list[BindPose] = []
    skins = [s for s in model.document.items("skins") if s.get("inverseBindMatrices") is not None]
    for skin in sorted(skins, key=lambda skin: -len(skin["joints"])):
        binds = affine.invert(inverse_binds(model.document, skin))
        own = dict(zip(skin["joints"], binds, strict=True))
        pose = next((pose for pose in poses if not pose.keys().isdisjoint(own)), None)
        if pose is None:
            poses.append(own)
            continue
        shared = next(joint for joint in own if joint in pose)
        space = pose[shared] @ affine.invert(own[shared])
        pose |= {joint: space @ matrix for joint, matrix in own.items() if joint not in pose}
    return poses


def bind_spaces(model: Model, top: int, matrices: Floats) -> Floats:
    """(K, 4, 4) where a bind pose may lie. Skinning doesn't depend on it, so exporters differ:
    it is the scene's space, the mesh node's, or that of a node above the `top` joint."""
    meshes = [n for n, node in enumerate(model.document.items("nodes")) if "skin" in node]
    return np.concatenate([[np.eye(4)], matrices[meshes + model.skeleton.lineage(top)[1:]]])


def legs_of(pose: BindPose, roles: dict[str, int]) -> Floats:
    """From the knees to the tops of the legs; zero if it has none."""
    ends = [(roles.get(side + "UpLeg", -1), roles.get(side + "Leg", -1)) for side in SIDES]
    thighs = [pose[top] - pose[knee] for top, knee in ends if top in pose and knee in pose]
    return sum(thighs, np.zeros((4, 4)))[:3, 3]


def reference_pose(model: Model, roles: dict[str, int], centre: int) -> Floats:
    """(N, 4, 4) scene transforms. What has no bind pose is as it stands in its clips."""
    skeleton, clip = model.skeleton, standing_clip(model)
    standing, poses = pose_matrices(skeleton, clip), bind_poses(model)
    bind = next((pose for pose in poses if centre in pose), poses[0] if poses else {})
    joints = [node for node in skeleton.order if node in bind]
    if not joints:
        return standing
    bound = np.array([bind[joint] for joint in joints])
    sizes = affine.mean_scale(standing[joints]) / np.maximum(affine.mean_scale(bound), 1e-30)
    size, anchor = float(median(sizes)), centre if centre in bind else joints[0]
    if not size or not _is_same_skeleton(skeleton, bind, size, standing):
        return standing

    turn = _turn_like_clips(model, bind, roles, anchor, standing)
    bound[:, :3] = size * turn @ bound[:, :3]
    shift = standing[anchor, :3, 3] - bound[joints.index(anchor), :3, 3]
    shift[1] = standing[joints, 1, 3].min() - bound[:, 1, 3].min()
    bound[:, :3, 3] += shift
    return _with_other_nodes(skeleton, clip, dict(zip(joints, bound, strict=True)), standing)


def _is_same_skeleton(skeleton: Skeleton, bind: BindPose, size: float, standing: Floats) -> bool:
    """Some exporters bind in other units than they animate in, or write no real bind pose."""
    links = [(joint, skeleton.parents[joint]) for joint in bind if skeleton.parents[joint] in bind]
    if len(links) < 3:  # too few to tell a bone that slides from a wrong one
        return True
    children, parents = np.array(links).T
    reaches = np.array([bind[child] - bind[parent] for child, parent in links])[:, :3, 3]
    bound = size * length(reaches)
    played = length((standing[children] - standing[parents])[:, :3, 3])
    return bool(np.isclose(bound, played, rtol=0.25, atol=1e-4 * played.max()).mean() >= 0.5)


def _turn_like_clips(
    model: Model, bind: BindPose, roles: dict[str, int], anchor: int, standing: Floats
) -> Floats:
    """(3, 3) from the bind pose's space into the scene, so that it stands as its clips do."""
    head = roles["Head"] if roles.get("Head") in bind else anchor
    shots = facing_shots(model)
    played = np.hstack([scene_matrices(model.skeleton, *shot, [anchor, head]) for shot in shots])
    unbind = affine.invert(np.array([bind[anchor], bind[head]]))
    seen = _axes(played @ unbind[:, None]).mean(axis=1)

    space = _likeliest_space(model, bind, anchor, standing, seen)
    turns = square_turns() @ space
    # A body that lies down in a clip, to swim or to die, is as tall as ever.
    stands = (turns @ unit(legs_of(bind, roles)))[:, 1] > 0.7
    has_gait = plain_clip(model, "walk", "run") is not None
    is_level = np.isclose(turns[:, 1] @ space[1], space[1] @ space[1])
    turns = turns[is_level | stands | has_gait]
    # The head has to agree: a fighter who stands side on still looks ahead.
    gains = _likeness(turns, seen) - _likeness(turns[:1], seen)
    best = int(gains.sum(axis=1).argmax())
    hips_gain, head_gain = gains[best]
    is_plain = min(head_gain, (hips_gain + head_gain) / 2) > _PLAINLY_NEARER
    turn: Floats = turns[best if is_plain else 0]
    return turn


def _likeliest_space(
    model: Model, bind: BindPose, anchor: int, standing: Floats, seen: Floats
) -> Floats:
    """(3, 3) the axes of the space that the bind pose was most likely written in."""
    top = [node for node in model.skeleton.lineage(anchor) if node in bind][-1]
    spaces = _axes(bind_spaces(model, top, standing))
    scores = _likeness(spaces, seen).mean(axis=1)
    space: Floats = spaces[scores.argmax()]

    # A default pose that is the bind pose itself shows where that lies, if more speaks for it.
    unbind = affine.invert(np.array(list(bind.values())))
    defaults = _axes(pose_matrices(model.skeleton)[list(bind)] @ unbind)
    if np.ptp(defaults, axis=0).max() > 1e-2:
        return space
    is_known = np.abs(spaces - defaults[0]).max(axis=(1, 2)) < 1e-3
    is_square = np.abs(defaults[0, 1]).max() > 0.999
    fits_better = _likeness(defaults[:1], seen).mean() > scores.max() + _SLIGHTLY_NEARER
    if is_known.any():
        space = spaces[is_known.argmax()]
    elif is_square and fits_better:
        space = defaults[0]
    return space


def _axes(matrices: Floats) -> Floats:
    """(..., 3, 3) of (..., 4, 4) transforms, with their scale taken out."""
    return unit(matrices[..., :3, :3].swapaxes(-1, -2)).swapaxes(-1, -2)


def _likeness(turns: Floats, others: Floats) -> Floats:
    """(T, O) for (T, 3, 3) and (O, 3, 3) rotations: 1 if equal, 1/3 if a quarter turn apart."""
    likeness: Floats = np.einsum("tij,oij->to", turns, others) / 3
    return likeness


def _with_other_nodes(
    skeleton: Skeleton, clip: Clip | None, bound: dict[int, Floats], standing: Floats
) -> Floats:
    """(N, 4, 4) with these joints placed, and the other nodes hanging from them as in the clip."""
    pose = local_poses(skeleton, [(clip, START)], range(len(standing)))
    local = affine.compose(*(pose[path][:, 0] for path in TRS))
    placed = np.concatenate([standing, [np.eye(4)]])  # the last is for -1
    placed[skeleton.order] = [bound.get(node, local[node]) for node in skeleton.order]
    links = [(node, skeleton.parents[node]) for node in skeleton.order]
    to_scene(placed, (link for link in links if link[0] not in bound))

    # Proportions that the clips give it, such as a large head, are the character's own.
    joints = list(bound)
    own = affine.invert(placed[np.array(skeleton.parents)[joints]]) @ placed[joints]
    ratios = np.abs(pose["scale"][joints, 0]) / np.maximum(
        length(own[:, :3, :3].swapaxes(1, 2)), 1e-30
    )
    is_resized = (np.abs(ratios - 1) > _RESIZED) & (ratios > _RESIZED)
    if is_resized.any():
        own[:, :3, :3] *= np.where(is_resized, ratios, 1)[:, None]
        local[joints] = own
        placed[skeleton.order] = local[skeleton.order]
        to_scene(placed, links)
    return placed[:-1]
