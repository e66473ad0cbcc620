"""Changing the rest pose without changing the clips, and mending clips whose rest pose changed."""

import numpy as np
from msgspec.structs import replace

from rigtool.edit.transform import map_keys
from rigtool.errors import InputError
from rigtool.maths import affine, quat
from rigtool.maths.arrays import Floats, unit
from rigtool.rig.anatomy import find_roles
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import TRS, Clip, Model, Skeleton, constant_curve
from rigtool.rig.posed import follow
from rigtool.rig.reference_pose import bind_poses, bind_spaces, legs_of, standing_clip
from rigtool.rig.sampler import START, local_poses, pose_matrices
from rigtool.rig.surface import Part, inverse_binds, load_surface, store_inverse_binds

_SAME = 1e-5


def rest_from_clip(model: Model, clip: Clip, time_s: float) -> int:
    """Make a moment of a clip the rest pose. Returns the number of nodes that moved."""
    nodes = model.skeleton.order
    pose = local_poses(model.skeleton, [(clip, np.array([time_s]))], nodes)
    return _set_rest(model, nodes, [pose[path][:, 0] for path in TRS])


def rest_from_bind(model: Model) -> int:
    """Make the pose in which the mesh was skinned the rest pose. Returns the bones that moved."""
    skeleton = model.skeleton
    current = pose_matrices(skeleton)
    wanted: dict[int, Floats] = {}
    for bind_pose in bind_poses(model):
        space = _mesh_space(model, bind_pose, current)
        wanted = {joint: space @ matrix for joint, matrix in bind_pose.items()} | wanted
    if not wanted:
        cause = "it has no bind pose, because it has no skin with bind matrices"
        raise InputError(model.path, cause, "Take the rest pose from a frame of a clip instead.")

    bones = [node for node in skeleton.order if node in wanted]
    scene = follow(skeleton, {joint: matrix[None] for joint, matrix in wanted.items()}, bones)
    local = [affine.invert(scene[skeleton.parents[bone]]) @ scene[bone] for bone in bones]
    return _set_rest(model, bones, list(affine.decompose(np.reshape(local, (-1, 4, 4)))))


def bound_skeleton(model: Model) -> Skeleton:
    """A copy of the skeleton that rests in its bind pose; with no skin, the skeleton itself."""
    skeleton = model.skeleton
    if not bind_poses(model):
        return skeleton
    rest = {path: values.copy() for path, values in skeleton.rest.items()}
    # The bind pose takes its size from the top bones, which have their true one in the clips.
    tops = skeleton.with_ancestors(skeleton.root_joints())
    played = local_poses(skeleton, [(standing_clip(model), START)], tops)
    rest["scale"][tops] = played["scale"][:, 0]
    bound = replace(skeleton, rest=rest)
    rest_from_bind(replace(model, skeleton=bound, clips=[]))
    return bound


def _mesh_space(model: Model, bind_pose: dict[int, Floats], current: Floats) -> Floats:
    """Where the bind pose lies in the scene: it keeps the bones' size, and stands up."""
    skeleton, legs = model.skeleton, legs_of(bind_pose, find_roles(model))
    top = next(node for node in (*skeleton.order, *bind_pose) if node in bind_pose)
    as_posed = current[top] @ affine.invert(bind_pose[top])
    candidates = [*bind_spaces(model, top, current), as_posed]

    def faults(space: Floats) -> tuple[bool, bool, bool, float]:
        resized = not np.isclose(affine.mean_scale(space), affine.mean_scale(as_posed), 0.1, 0)
        lying = legs.any() and unit(space[:3, :3] @ legs)[1] < 0.7
        return bool(resized), bool(lying), space is as_posed, float(np.abs(space - as_posed).sum())

    space: Floats = min(candidates, key=faults)
    return space


def _set_rest(model: Model, nodes: list[int], pose: list[Floats]) -> int:
    moved = set()
    for path, values in zip(TRS, pose, strict=True):
        rest = model.skeleton.rest[path]
        for node, value in zip(nodes, values, strict=True):
            signs = (1, -1) if path == "rotation" else (1,)
            gap = min(np.abs(sign * value - rest[node]).max() for sign in signs)
            if gap <= _SAME * max(1.0, np.abs(value).max()):
                continue
            # A clip that doesn't key this property was relying on its old value.
            for clip in model.clips:
                clip.curves.setdefault((node, path), constant_curve(rest[node], clip.duration_s))
            rest[node] = value
            moved.add(node)
    return len(moved)


def undo_applied_pose(model: Model, earlier: Model) -> int:
    """Mend clips that Blender now plays on top of the wrong rest pose. Returns the bones mended.

    An action holds each bone's offset from rest, so every key is the new rest times that offset.
    """
    skeleton = model.skeleton
    before = {strip_prefix(earlier.skeleton.names[bone]): bone for bone in earlier.bones()}
    names = {bone: strip_prefix(skeleton.names[bone]) for bone in model.bones()}
    pairs = {bone: before[name] for bone, name in names.items() if name in before}
    if len(pairs) * 2 < len(names) or not pairs:
        cause = f"it has only {len(pairs)} of the {len(names)} bones of {model.path.name}"
        raise InputError(earlier.path, cause, "Pass an earlier export of the same rig.")

    old_matrices, new_matrices = pose_matrices(earlier.skeleton), pose_matrices(skeleton)
    mesh_kept_its_shape = _same_shape(model, new_matrices, earlier, old_matrices)
    mended = sum(_rebase_keys(model, bone, earlier, old) for bone, old in pairs.items())
    if mended and mesh_kept_its_shape:
        # The mesh was not posed along with the bones, so it still fits the earlier rest pose.
        for path in TRS:
            skeleton.rest[path][list(pairs)] = earlier.skeleton.rest[path][list(pairs.values())]
        change = affine.invert(pose_matrices(skeleton)) @ new_matrices
        for skin in model.document.items("skins"):
            binds = change[skin["joints"]] @ inverse_binds(model.document, skin)
            store_inverse_binds(model.document, skin, binds)
    return mended


def _rebase_keys(model: Model, bone: int, earlier: Model, old_bone: int) -> bool:
    new = [model.skeleton.rest[path][bone] for path in TRS]
    old = [earlier.skeleton.rest[path][old_bone] for path in TRS]
    change = affine.compose(*old) @ affine.invert(affine.compose(*new))
    if np.allclose(change, np.eye(4), atol=_SAME * max(1.0, np.abs(old[0]).max())):
        return False
    for clip in model.clips:
        for path, value in zip(TRS, new, strict=True):
            clip.curves.setdefault((bone, path), constant_curve(value, clip.duration_s))
    turn = quat.multiply(old[1], quat.inverse(new[1]))
    map_keys(model.clips, (bone, "translation"), lambda t: t @ change[:3, :3].T, change[:3, 3])
    map_keys(model.clips, (bone, "rotation"), lambda q: quat.multiply(turn, q))
    map_keys(model.clips, (bone, "scale"), lambda s: s * old[2] / np.where(new[2], new[2], 1))
    return True


def _unmorphed(model: Model, part: Part) -> Part:
    """Two exports have the morph weights of two moments."""
    base = model.document.read_floats(part.primitive["attributes"]["POSITION"])
    return replace(part, positions=base)


def _same_shape(model: Model, matrices: Floats, earlier: Model, earlier_matrices: Floats) -> bool:
    """Whether both meshes look alike at rest. Exports order and split vertices differently."""
    directions = unit(np.random.default_rng(0).normal(size=(3, 64)).T).T
    outlines = []
    for each, pose in ((model, matrices), (earlier, earlier_matrices)):
        parts = [_unmorphed(each, part) for part in load_surface(each) if part.bones != [part.node]]
        if not parts:
            return True  # Blender's default: applying a pose leaves the mesh alone
        outlines.append(np.max([(p.posed(pose) @ directions).max(axis=0) for p in parts], axis=0))
    return bool(np.abs(outlines[0] - outlines[1]).max() <= 1e-3 * np.ptp(outlines[1]))
