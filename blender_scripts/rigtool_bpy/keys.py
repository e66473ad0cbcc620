"""Writing keys so that a take puts things where they are wanted, touching as few as will do."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import Refusal
from .studio import Studio
from .takes import ActionUse, Take

_SAME = 2e-5
_CLOSE_ENOUGH = 1e-3
"""Both are relative to the scene's size."""


def parents_of(studio: Studio) -> list[int]:
    """Each thing's parent thing, or -1."""
    index = {thing: row for row, thing in enumerate(studio.things)}
    parents = []
    for name, bone in studio.things:
        each = bpy.data.objects[name]
        if bone:
            above = each.pose.bones[bone].parent
            parents.append(index[name, above.name if above else ""])
        else:
            socket = each.parent_bone if each.parent_type == "BONE" else ""
            parents.append(index.get((each.parent.name, socket), -1) if each.parent else -1)
    return parents


def key_to_match(studio: Studio, take: Take, frames: Any, wanted: Any) -> bool:
    """Key `take` until it plays as the (F, things, 4, 4) `wanted`. Returns whether it changed."""
    size = float(np.abs(wanted[..., :3, 3]).max()) or 1.0
    now, _ = studio.sample(take, frames)
    if _errors(now, wanted, size).max() <= _SAME:
        return False
    # Free bones go first, since those with constraints may then follow with no keys of their own.
    for constrained in (False, True):
        _key_strays(studio, take, frames, now, wanted, size, constrained)
        now, _ = studio.sample(take, frames)
        if (errors := _errors(now, wanted, size)).max() <= _CLOSE_ENOUGH:
            return True
    name, bone = studio.things[int(errors.argmax())]
    cause = f"{bone or name!r} doesn't follow its keys in {take.name!r}"
    raise Refusal(f"{cause}. Bake its constraints first (Pose > Animation > Bake Action).")


def _key_strays(
    studio: Studio, take: Take, frames: Any, now: Any, wanted: Any, size: float, constrained: bool
) -> None:
    """Key the things that their parents won't carry to the right place."""
    parents = parents_of(studio)
    above_now, above_wanted = (_with_world(poses)[:, parents] for poses in (now, wanted))
    carried = above_wanted @ np.linalg.pinv(above_now) @ now
    for thing in np.flatnonzero(_errors(carried, wanted, size) > _SAME):
        name, bone = studio.things[thing]
        each = bpy.data.objects[name]
        holder = each.pose.bones[bone] if bone else each
        if constrained or not holder.constraints:
            before = _bases(holder, now[:, thing], above_now[:, thing], now, studio)
            after = _bases(holder, wanted[:, thing], above_wanted[:, thing], wanted, studio)
            _key(take, holder, frames, before, after)


def _with_world(poses: Any) -> Any:
    """With the identity as a last thing, which is what parent -1 then means."""
    return np.concatenate([poses, np.tile(np.eye(4), (len(poses), 1, 1, 1))], axis=1)


def _errors(poses: Any, wanted: Any, size: float) -> Any:
    """Each thing's worst, of place and of axes."""
    gaps = np.abs(poses - wanted)[..., :3, :]
    scales = np.maximum(np.abs(wanted[..., :3, :3]).max(axis=(2, 3)), 1e-9)
    of_place, of_axes = gaps[..., 3].max(axis=2) / size, gaps[..., :3].max(axis=(2, 3)) / scales
    return np.maximum(of_place, of_axes).max(axis=0)


def _bases(holder: Any, world: Any, above: Any, poses: Any, studio: Studio) -> list[Any]:
    """For each frame, the `matrix_basis` that puts a bone or an object at `world`."""
    if isinstance(holder, bpy.types.Object):
        space = above @ np.array(holder.matrix_parent_inverse) if holder.parent else above
        return [Matrix(matrix) for matrix in np.linalg.pinv(space) @ world]
    into_rig = np.linalg.pinv(poses[:, studio.objects.index(holder.id_data)])
    bone, bases = holder.bone, []
    for matrix, parent in zip(into_rig @ world, into_rig @ above, strict=True):
        chain = (
            {"parent_matrix": Matrix(parent), "parent_matrix_local": bone.parent.matrix_local}
            if bone.parent
            else {}
        )
        bases.append(
            bone.convert_local_to_pose(Matrix(matrix), bone.matrix_local, invert=True, **chain)
        )
    return bases


def _channels(holder: Any, bases: list[Any]) -> dict[str, Any]:
    """Location, rotation and scale, with the rotation in the holder's own mode, never flipping."""
    locations, turns, scales = zip(*(basis.decompose() for basis in bases), strict=True)
    mode, rotations = holder.rotation_mode, list[Any]()
    for turn in turns:
        if mode in ("QUATERNION", "AXIS_ANGLE"):
            rotations.append(-turn if rotations and turn.dot(rotations[-1]) < 0 else turn)
        else:
            rotations.append(turn.to_euler(mode, *rotations[-1:]))
    if mode == "AXIS_ANGLE":
        rotations = [(turn.angle, *turn.axis) for turn in rotations]
    name = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(mode, "euler")
    return {
        "location": np.array(locations),
        f"rotation_{name}": np.array(rotations),
        "scale": np.array(scales),
    }


def _key(take: Take, holder: Any, frames: Any, before: list[Any], after: list[Any]) -> None:
    owner = holder.id_data
    use = next((use for use in take.uses if use.owner == owner), None)
    old = _channels(holder, before)
    for name, values in _channels(holder, after).items():
        if np.abs(values - old[name]).max() <= _SAME / 4 * max(1.0, np.abs(values).max()):
            continue
        if use is None:
            raise Refusal(f"{take.name!r} doesn't animate {owner.name!r}. Key it there once.")
        use.play()
        group = {} if holder == owner else {"group": holder.name}
        holder.keyframe_insert(name, frame=frames[0], **group)  # makes the curves that are missing
        fill_curves(use, holder.path_from_id(name), frames, values)


def fill_curves(use: ActionUse, data_path: str, frames: Any, values: Any) -> None:
    linear = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
    for curve in (curve for curve in use.curves() if curve.data_path == data_path):
        column, points = values[:, curve.array_index], curve.keyframe_points
        kept = [0, -1][: len(frames)] if np.ptp(column) < 1e-7 else slice(None)
        keys = np.column_stack([frames[kept], column[kept]]).astype(np.float32)
        points.clear()
        points.add(len(keys))
        points.foreach_set("co", keys.ravel())
        points.foreach_set("interpolation", [linear] * len(keys))
        for modifier in [each for each in curve.modifiers if each.type != "CYCLES"]:
            curve.modifiers.remove(modifier)  # its effect is in the new keys
        curve.mute = False
        curve.update()
