"""The first steps of a build: loading the source, repairing it, and standing it on the floor."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.character.existing import load_as_played
from rigtool.character.props import place_props, sort_meshes
from rigtool.edit.armatures import require_one_character
from rigtool.edit.ground import floor_height
from rigtool.edit.repair import HalfRepaired, RepairReport, repair_motion, repair_poses
from rigtool.edit.root_motion import RootPath
from rigtool.edit.transform import transform_scene
from rigtool.manifest.load import Project
from rigtool.manifest.schema import StateTable
from rigtool.manifest.transitions import state_roles
from rigtool.maths.axes import AXES
from rigtool.rig.body import measure_body
from rigtool.rig.clip_names import clips_by_name, kept_names
from rigtool.rig.clip_roles import sounds_looped
from rigtool.rig.clip_uses import idle_clip
from rigtool.rig.model import Clip, Model
from rigtool.rig.properties import hold_unkeyed_properties, pointer_notes
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import Sources


class Prepared(Struct):
    """The source after its repairs, on the floor and with its props, before any retiming."""

    project: Project
    """With a first state, even if the manifest lists none."""
    model: Model
    repairs: RepairReport
    removed: list[RootPath | None]
    floor: float
    """The Y at which the floor was, before the model was moved."""


class Loaded(Struct):
    """The source with its clips, up to the repairs of its motion. States have no say in it."""

    model: Model
    half: HalfRepaired
    left_out: list[str]
    """What `hide` changed, in words."""


def prepare(project: Project, sources: Sources, loaded: Loaded | None = None) -> Prepared:
    """`loaded` is used up. An `[existing]` project must be at the scale that its game gives it."""
    manifest = project.manifest
    if manifest.existing:
        model = load_as_played(project)
        sort_meshes(project, model)
        report = RepairReport(measure_body(model).height, "+Z", None, [], [], [])
        removed: list[RootPath | None] = [None] * len(model.clips)
    else:
        loaded = loaded or load_source(project, sources)
        model = loaded.model
        report, removed = repair_motion(model, loaded.half, manifest.tick_rate)
        report.changes += loaded.left_out
        hold_unkeyed_properties(model)
        report.notes += pointer_notes(model)
    if not model.clips:
        model.clips, removed = [Clip("rest", 0.0, {})], [None]
    if not manifest.states:
        project = _with_idle_state(project, model)

    floor = floor_height(
        model, floor_clip(project, model), manifest.ground, standard_nodes(model)[0]
    )
    if abs(floor) > 1e-6 * report.height:
        transform_scene(model, shift=np.array([0.0, -floor, 0.0]))
        report.changes.append(
            f"moved it by {-floor:+.4g} to stand its {manifest.ground} on the floor"
        )
    place_props(project, model, sources, AXES[report.facing])
    return Prepared(project, model, report, removed, floor)


def _with_idle_state(project: Project, model: Model) -> Project:
    idle = idle_clip(model)
    index = next((index for index, each in enumerate(model.clips) if each is idle), 0)
    clip = kept_names(model.clips)[index]
    name = "Idle" if "Idle" not in project.manifest.moves else "Idle state"
    state = StateTable(clip=clip, loop=idle is not None or sounds_looped(clip))
    return project.with_keys(states={name: state})


def load_source(project: Project, sources: Sources) -> Loaded:
    manifest, earlier = project.manifest, None
    model = replace(sources, repairs=manifest).load_character(
        project.source, project.clip_files(), manifest.bone_map, manifest.bones
    )
    if manifest.earlier_export:
        earlier = sources.load(project.find(manifest.earlier_export))
        model.document.side_files += earlier.document.side_files
    if not manifest.armature:
        require_one_character(model)
    left_out = sort_meshes(project, model)
    half = repair_poses(model, manifest, manifest.tick_rate, project.path, earlier)
    return Loaded(model, half, left_out)


def floor_clip(project: Project, model: Model) -> Clip | None:
    """The idle state's clip; else the model's idle; else the first state's."""
    manifest, index_of = project.manifest, clips_by_name(model.clips)
    idles = [name for name, role in state_roles(manifest).items() if role == "idle"]
    if not idles and (idle := idle_clip(model)):
        return idle
    state = next(iter(idles or manifest.states))
    index = index_of.get(manifest.clips_of(state)[0])
    return None if index is None else model.clips[index]
