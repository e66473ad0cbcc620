"""Moving removed motion onto a bone of its own, for Godot's `root_motion_track`."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from rigtool.edit.root_motion import RootPath
from rigtool.errors import InputError
from rigtool.maths import affine, quat
from rigtool.rig.model import Clip, Curve, Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import inverse_binds, store_inverse_binds

ROOT_BONE = "RootMotion"


def add_root_bone(model: Model) -> int:
    """A bone at the scene's origin above all the others. Apply the transforms first."""
    skeleton, document = model.skeleton, model.document
    if ROOT_BONE in skeleton.names:
        return skeleton.names.index(ROOT_BONE)
    tops = skeleton.root_joints()
    if len({skeleton.parents[top] for top in tops}) != 1:
        cause = "a root bone needs a skinned model with one armature"
        raise InputError(model.path, cause, "Leave root_bone off; the JSON has the path anyway.")

    parent, nodes = skeleton.parents[tops[0]], document.items("nodes")
    bone = skeleton.append(ROOT_BONE, parent, (np.zeros(3), quat.IDENTITY, np.ones(3)))
    for top in tops:
        skeleton.parents[top] = bone
    skeleton.order.insert(skeleton.order.index(tops[0]), bone)
    skeleton.joints.add(bone)

    scenes = document.items("scenes")
    holders, key = ([nodes[parent]], "children") if parent >= 0 else (scenes, "nodes")
    for holder in holders:
        if tops[0] in holder.get(key, []):
            holder[key] = [*(node for node in holder[key] if node not in tops), bone]
    nodes.append({"name": ROOT_BONE, "children": tops})

    bind = affine.invert(pose_matrices(skeleton)[bone])
    for skin in document.items("skins"):
        store_inverse_binds(document, skin, np.concatenate([inverse_binds(document, skin), [bind]]))
        skin["joints"].append(bone)
        skin.pop("skeleton", None)
    return bone


def key_root_bone(
    model: Model, bone: int, clips: Sequence[Clip], paths: Sequence[RootPath | None]
) -> None:
    """Make each clip play its removed path on the bone."""
    space = pose_matrices(model.skeleton)[bone]
    for clip, path in zip(clips, paths, strict=True):
        if path is not None:
            translations, rotations, _ = affine.decompose(
                affine.invert(space) @ path.matrices() @ space
            )
            clip.curves[bone, "translation"] = Curve(path.times_s, translations)
            if path.yaws_rad.any():
                clip.curves[bone, "rotation"] = Curve(path.times_s, quat.continuous(rotations))


def in_place(model: Model, clip: Clip, root_bone: str | None) -> Clip:
    """A built clip as the tree plays it and the .bin holds it: without the root bone's motion."""
    names = model.skeleton.names
    bone = names.index(root_bone) if root_bone in names else None
    return replace(clip, curves={key: c for key, c in clip.curves.items() if key[0] != bone})
