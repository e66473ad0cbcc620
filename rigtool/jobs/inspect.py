"""`inspect`: what a model or a .bin really holds."""

from collections import Counter
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.edit.armatures import find_armatures
from rigtool.edit.options import Repairs
from rigtool.edit.orient import Orientation, facing_after, find_orientation
from rigtool.edit.root_motion import centre_paths, net_and_furthest
from rigtool.errors import InputError, suggest
from rigtool.files import StrPath
from rigtool.formats.skel import read_bake
from rigtool.godot.import_settings import LOOP_MODE, read_import_settings
from rigtool.godot.names import clips_as_imported, imported_nodes
from rigtool.maths import affine, quat
from rigtool.maths.arrays import length
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.body import measure_body
from rigtool.rig.body_map import BodyKind, Confidence
from rigtool.rig.clip_uses import find_uses
from rigtool.rig.model import Model
from rigtool.rig.reference_pose import standing_clip
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import triangles, vertical_extent
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE, frame_count


class ClipInfo(Struct):
    name: str
    godot_name: str
    seconds: float
    frames: int
    loop: bool
    """Whether Godot makes it loop, by its name or the `.import` file."""
    sounds_looped: bool
    """Whether `add` would make it loop."""
    travel: float
    """From the body's first position to its last, along the ground."""
    furthest: float


class BoneInfo(Struct):
    name: str
    godot_name: str
    parent: str | None


class BodyInfo(Struct):
    """The body map. A manifest's `bones` corrects it."""

    kind: BodyKind
    confidence: Confidence
    evidence: str
    bones: dict[str, str]
    """By standard name."""
    legs: int
    tail: list[str]
    twists: list[str]


class ModelInfo(Struct, tag="model", tag_field="kind"):
    """Lengths are in the model's scene units."""

    file: Path
    clips: list[ClipInfo]
    bones: list[BoneInfo]
    armatures: list[str]
    armature_scale: float
    armature_degrees: float
    height: float
    """Of all its meshes, skinned, in the rest pose; of its bones if it has none."""
    origin: tuple[float, float, float]
    """The point below the body, level with the lowest vertex. (0, 0, 0) if it stands there."""
    orientation: Orientation
    notes: list[str]
    body: BodyInfo
    triangles: int
    mesh_triangles: dict[str, int]
    """By the name of each mesh's node."""


class BinInfo(Struct, tag="bin", tag_field="kind"):
    file: Path
    points: list[str]
    tracks: dict[str, int]
    """The frames of each."""
    frame: int | None
    values: dict[str, list[list[float]]]
    """By track, each point's position on `frame`."""


def inspect(
    file: StrPath,
    *,
    track: str | None = None,
    frame: int | None = None,
    tick_rate: int = DEFAULT_TICK_RATE,
    blender: StrPath | None = None,
) -> ModelInfo | BinInfo:
    """For a .bin, `track` and `frame` choose values to show; either alone will do."""
    path = Path(file)
    if path.suffix.lower() in (".bin", ".dat"):
        return _inspect_bin(path, track, frame)
    return _inspect_model(Sources(blender).load(path), tick_rate)


def _inspect_model(model: Model, tick_rate: int) -> ModelInfo:
    skeleton, body = model.skeleton, measure_body(model)
    settings = read_import_settings(model.path)
    imported = clips_as_imported((clip.name for clip in model.clips), settings)
    orientation = find_orientation(model, body)
    uses = find_uses(model, body, facing_after(Repairs(facing="keep"), orientation))
    clips = []
    for clip, named, use, (_, path) in zip(
        model.clips, imported, uses, centre_paths(model, body.centre, tick_rate), strict=True
    ):
        loop = bool(settings.subresources("animations", named.name).get(LOOP_MODE, named.loops))
        frames = frame_count(clip.duration_s, tick_rate)
        clips.append(
            ClipInfo(
                clip.name,
                named.name,
                clip.duration_s,
                frames,
                loop,
                use.loops,
                *net_and_furthest(path),
            )
        )

    names = imported_nodes(skeleton)
    parents = {bone: skeleton.parents[bone] for bone in body.bones}
    bones = [
        BoneInfo(
            skeleton.label(bone), names[bone], skeleton.label(parent) if parent in parents else None
        )
        for bone, parent in parents.items()
    ]
    standing = pose_matrices(skeleton, standing_clip(model))
    armature = parents[body.bones[0]]
    matrix = standing[armature] if armature >= 0 else np.eye(4)
    degrees = np.degrees(length(quat.to_rotation_vector(affine.decompose(matrix)[1])))
    x, _, z = standing[body.centre, :3, 3].tolist()
    counts = Counter[str]()
    for part in body.surface:
        counts[skeleton.label(part.node)] += len(triangles(model.document, part))
    return ModelInfo(
        file=model.path,
        clips=clips,
        bones=bones,
        armatures=list(find_armatures(model)),
        armature_scale=float(affine.mean_scale(matrix)),
        armature_degrees=float(degrees),
        height=body.height,
        origin=(x, vertical_extent(model, body.surface, standing)[0], z),
        orientation=orientation,
        notes=model.notes,
        body=_body_info(model),
        triangles=counts.total(),
        mesh_triangles=dict(counts),
    )


def _body_info(model: Model) -> BodyInfo:
    anatomy, label = find_anatomy(model), model.skeleton.label
    return BodyInfo(
        anatomy.kind,
        anatomy.confidence,
        anatomy.evidence,
        bones={name: label(bone) for name, bone in anatomy.standard_names().items()},
        legs=sum(limb.kind == "leg" for limb in anatomy.limbs),
        tail=[label(bone) for bone in anatomy.tail],
        twists=[label(bone) for limb in anatomy.limbs for bone in limb.twists],
    )


def _inspect_bin(path: Path, track: str | None, frame: int | None) -> BinInfo:
    bake = read_bake(path)
    if track is not None and track not in bake.tracks:
        raise InputError(path, f"it has no track {track!r}", suggest(track, bake.tracks))
    counts = {name: len(frames) for name, frames in bake.tracks.items()}
    if track is None and frame is None:
        return BinInfo(path, bake.points, counts, None, {})
    frame, chosen = frame or 0, list(counts) if track is None else [track]
    values = {
        name: bake.tracks[name][frame].tolist() for name in chosen if 0 <= frame < counts[name]
    }
    if not values:
        last = max((counts[name] for name in chosen), default=0) - 1
        raise InputError(path, f"there is no frame {frame}", f"Frames run from 0 to {last}.")
    return BinInfo(path, bake.points, counts, frame, values)
