"""All the repairs in their order, for `fix` and `build` alike."""

from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.edit.armatures import find_armatures, keep_armature, keep_default_scene
from rigtool.edit.mirror import clip_mirrorer
from rigtool.edit.options import ClipEdit, ClipFrame, Repairs
from rigtool.edit.orient import Orientation, facing_after, orient, stand_alike
from rigtool.edit.rename import rename_bones
from rigtool.edit.resample import mend_keys
from rigtool.edit.rest_pose import rest_from_bind, rest_from_clip, undo_applied_pose
from rigtool.edit.root_motion import RootPath, remove_root_motion
from rigtool.edit.transform import apply_transforms, respell_mirrors, transform_scene
from rigtool.edit.trim import trim_clip
from rigtool.errors import InputError, about_key
from rigtool.maths.axes import Facing
from rigtool.rig.body import Body, measure_body
from rigtool.rig.clip_names import clips_by_name, find_clip, find_clips, kept_names
from rigtool.rig.mirror_map import find_mirror_map
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import tick_times
from rigtool.words import counted


class RemovedMotion(Struct):
    """What left one clip, in the repaired model's units."""

    clip: str
    distance: float
    """Along the ground."""
    mean_speed: float
    """Per second."""
    rise: float
    yaw_degrees: float
    path: RootPath
    """On each tick of the clip."""


class RepairReport(Struct):
    height: float
    facing: Facing
    """The axis that it faces now."""
    orientation: Orientation | None
    """None in a file with several characters that face different ways."""
    root_motion: list[RemovedMotion]
    changes: list[str]
    """Each thing that changed, in words. Empty if nothing did."""
    notes: list[str]
    """What was left alone, and why."""


class HalfRepaired(Struct):
    """What is known of a model whose root motion and keys have yet to be repaired."""

    report: RepairReport
    bodies: list[Body]
    """One for each armature."""
    motions: list[Collection[str]]
    """What to take out of each clip."""


def repair(
    model: Model, repairs: Repairs, tick_rate: int, asked_in: Path, earlier: Model | None = None
) -> tuple[RepairReport, list[RootPath | None]]:
    """Repair the model in place. Returns the report, and the path removed from each clip.

    `asked_in` is the file to blame for a wrong name; `earlier` is `repairs.earlier_export`, loaded.
    """
    return repair_motion(
        model, repair_poses(model, repairs, tick_rate, asked_in, earlier), tick_rate
    )


def repair_poses(
    model: Model, repairs: Repairs, tick_rate: int, asked_in: Path, earlier: Model | None
) -> HalfRepaired:
    """The first half of `repair`."""
    changes, notes = [], list(model.notes)
    changes += keep_default_scene(model)
    if repairs.armature and (count := keep_armature(model, repairs.armature)):
        changes.append(f"kept armature {repairs.armature} and dropped {count} more")
    changes += _repair_rest_pose(model, repairs, asked_in, earlier)
    edits = _edit_clips(model, repairs, tick_rate, asked_in, changes)
    if repairs.bone_prefix is not None or repairs.rename_bones:
        count = rename_bones(model, repairs.bone_prefix, repairs.rename_bones, asked_in)
        changes += [f"renamed {counted(count, 'bone')}"] if count else []

    armatures = list(find_armatures(model).values())
    body, orientation = measure_body(model), None
    bodies = [measure_body(model, bones) for bones in armatures] if armatures[1:] else [body]
    if armatures[1:] and not stand_alike(model, bodies, repairs):
        notes.append(f"its {len(armatures)} armatures face different ways; pass --armature")
    else:
        orientation = orient(model, bodies[0], repairs)
        if repairs.facing != "keep" and (advice := orientation.advice(repairs.facing)):
            notes.append(advice)
        if orientation.turned_degrees:
            changes.append(f"turned it by {orientation.turned_degrees:g} degrees")
            body = measure_body(model)
    body = _resize(model, body, repairs, changes)

    if not armatures[1:]:
        changes += _plant_clips(model, body, repairs, edits, tick_rate)
    facing = facing_after(repairs, orientation)
    if any(edit.mirror or edit.mirror_as for edit in edits):
        mirror = clip_mirrorer(model, find_mirror_map(model, body, facing), tick_rate)
        changes += _mirror_clips(model, edits, mirror, asked_in)

    choices = [repairs.root_motion if e.root_motion is None else e.root_motion for e in edits]
    bodies = [measure_body(model, bones) for bones in armatures] if armatures[1:] else [body]
    report = RepairReport(body.height, facing, orientation, [], changes, notes)
    return HalfRepaired(report, bodies, [[c] if isinstance(c, str) else c for c in choices])


def repair_motion(
    model: Model, half: HalfRepaired, tick_rate: int
) -> tuple[RepairReport, list[RootPath | None]]:
    """The second half of `repair`. It changes the skeleton and the clips, and not `half`."""
    changes, notes = list(half.report.changes), list(half.report.notes)
    paths: list[RootPath | None] = [None] * len(model.clips)
    for body in half.bodies:
        removed = remove_root_motion(model, body, half.motions, tick_rate)
        paths = [first or other for first, other in zip(paths, removed, strict=True)]
    named = zip(kept_names(model.clips), paths, strict=True)
    root_motion = [_summary(name, path, tick_rate) for name, path in named if path is not None]
    if root_motion:
        changes.append(f"took root motion out of {counted(len(root_motion), 'clip')}")
    reasons = {reason for clip in model.clips for reason in mend_keys(clip, tick_rate)}
    if respell_mirrors(model):
        reasons.add("mirrored bones, which Godot flips")
    changes += [f"rewrote {reason}" for reason in sorted(reasons)]
    return replace(half.report, root_motion=root_motion, changes=changes, notes=notes), paths


def _repair_rest_pose(
    model: Model, repairs: Repairs, asked_in: Path, earlier: Model | None
) -> list[str]:
    changes = []
    if earlier is not None and (count := undo_applied_pose(model, earlier)):
        changes.append(
            f"put the keys of {counted(count, 'bone')} back on the rest pose of {earlier.path.name}"
        )
    if repairs.rest_pose == "bind" and (count := rest_from_bind(model)):
        changes.append(f"moved {counted(count, 'bone')} to the bind pose")
    if isinstance(frame := repairs.rest_pose, ClipFrame):
        with about_key("rest_pose"):
            clip = find_clip(model, frame.clip, asked_in)
        if count := rest_from_clip(model, clip, frame.time):
            changes.append(f"moved {count} nodes to their pose in {frame.clip} at {frame.time:g} s")
    return changes


def _edit_clips(
    model: Model, repairs: Repairs, tick_rate: int, asked_in: Path, changes: list[str]
) -> list[ClipEdit]:
    """Drop, trim and rename. Returns the edit of each clip that remains."""
    asked_as: dict[int, str] = {}
    names = clips_by_name(model.clips)
    for name in sorted(repairs.clips, key=lambda name: name in names):  # globs first
        with about_key("clips", name):
            asked_as |= {id(model.clips[i]): name for i in find_clips(model, name, asked_in)}
    plain, kept, edits, trimmed = ClipEdit(), [], [], 0
    for clip in model.clips:
        name = asked_as.get(id(clip), clip.name)
        edit = repairs.clips[name] if id(clip) in asked_as else plain
        if edit.drop:
            changes.append(f"dropped {clip.name}")
            continue
        if edit is not plain or repairs.trim_lead_in:
            with about_key("clips", name):
                trimmed += trim_clip(model, clip, edit, repairs.trim_lead_in, tick_rate)
        if edit.rename and edit.rename != clip.name:
            changes.append(f"renamed {clip.name} to {edit.rename}")
            clip.name = edit.rename
        kept.append(clip)
        edits.append(edit)
    model.clips = kept
    for name in filter(None, (edit.rename for edit in edits)):
        if sum(clip.name == name for clip in kept) > 1:
            raise _name_clash(name, asked_in)
    changes += [f"trimmed {counted(trimmed, 'clip')}"] if trimmed else []
    return edits


def _plant_clips(
    model: Model, body: Body, repairs: Repairs, edits: list[ClipEdit], tick_rate: int
) -> list[str]:
    asked = [repairs.contacts == "all" if e.contacts is None else e.contacts for e in edits]
    clips = [
        clip
        for clip, wanted in zip(model.clips, asked, strict=True)
        if wanted and not clip.is_planted
    ]
    if not clips:
        return []
    from rigtool.edit.own_contacts import plant_clips

    count = plant_clips(model, body, clips, tick_rate)
    return [f"held the planted feet and hands of {counted(count, 'clip')}"] if count else []


def _mirror_clips(
    model: Model, edits: list[ClipEdit], mirror: Callable[[Clip], Clip], asked_in: Path
) -> list[str]:
    """A copy gets the edit of its original, at the end of `edits`."""
    changes = []
    for index, edit in enumerate(list(edits)):
        name = model.clips[index].name
        if edit.mirror:
            model.clips[index] = mirror(model.clips[index])
            changes.append(f"mirrored {name}")
        if edit.mirror_as:
            if any(clip.name == edit.mirror_as for clip in model.clips):
                raise _name_clash(edit.mirror_as, asked_in)
            model.clips.append(replace(mirror(model.clips[index]), name=edit.mirror_as))
            edits.append(edit)
            changes.append(f"added {edit.mirror_as}, the mirror image of {name}")
    return changes


def _name_clash(name: str, asked_in: Path) -> InputError:
    cause = f"two clips would both be named {name!r}"
    return InputError(asked_in, cause, "Rename or drop the other one.", ("clips",))


def _resize(model: Model, body: Body, repairs: Repairs, changes: list[str]) -> Body:
    before = len(changes)
    if repairs.height and abs(repairs.height / body.height - 1) > 1e-5:
        transform_scene(model, scale=repairs.height / body.height)
        changes.append(f"scaled it from a height of {body.height:.4g} to {repairs.height:g}")
    # Godot reports root motion in the armature's space, which must then be the scene's.
    if (repairs.apply_transforms or repairs.root_bone) and apply_transforms(model):
        changes.append("applied the armature's scale and rotation to mesh, bones, binds and clips")
    return measure_body(model) if len(changes) > before else body


def _summary(clip: str, path: RootPath, tick_rate: int) -> RemovedMotion:
    rise = float(path.offsets[np.abs(path.offsets[:, 1]).argmax(), 1])
    yaw_degrees = float(np.degrees(path.yaws_rad[-1]))
    on_ticks = path.at(tick_times(float(path.times_s[-1]), tick_rate))
    return RemovedMotion(clip, path.distance(), path.mean_speed(), rise, yaw_degrees, on_ticks)
