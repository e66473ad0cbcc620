"""A whole character in memory: the repaired and retimed model, and all that is baked from it."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool import limits
from rigtool.character.existing import load_as_played, with_game_scale
from rigtool.character.extent import find_extent
from rigtool.character.joints import tabulate_joints
from rigtool.character.props import describe_props, place_props, sort_meshes
from rigtool.character.retiming import Retimed, find_strikes, retime
from rigtool.character.states import describe_states
from rigtool.edit.armatures import require_one_character
from rigtool.edit.ground import floor_height
from rigtool.edit.repair import RepairReport, repair
from rigtool.edit.root_bone import ROOT_BONE, key_root_bone
from rigtool.edit.root_motion import RootPath
from rigtool.edit.transform import transform_scene
from rigtool.formats import sidecar
from rigtool.formats.skel import Skel
from rigtool.godot.names import distinct_node_names, imported_nodes
from rigtool.manifest.lines import errors_located
from rigtool.manifest.load import Project
from rigtool.manifest.schema import StateTable
from rigtool.manifest.transitions import plan_links, state_roles
from rigtool.maths.arrays import Floats
from rigtool.maths.axes import AXES
from rigtool.rig.body import measure_body
from rigtool.rig.clip_names import clips_by_name, kept_names
from rigtool.rig.clip_roles import sounds_looped
from rigtool.rig.clip_uses import idle_clip
from rigtool.rig.model import Clip, Model
from rigtool.rig.properties import hold_unkeyed_properties, pointer_notes
from rigtool.rig.sampler import scene_positions
from rigtool.rig.standard_points import standard_nodes
from rigtool.sources import Sources


class Built(Struct):
    """A character as a game gets it. `model.clips` and the tracks have the same names."""

    project: Project
    model: Model
    bake: Skel
    sidecar: sidecar.Sidecar


class Character(Built):
    """Fresh from `assemble`, with all that a build writes and reports."""

    joints: Skel
    repairs: RepairReport
    source_times_s: dict[str, Floats]
    """By track, the moment of its source clip that each key shows."""
    source_names: list[str]
    """Of its first nodes, as manifests know them: a build renames those that clash."""


class Prepared(Struct):
    """The source after its repairs, on the floor and with its props, before any retiming."""

    project: Project
    """With a first state, even if the manifest lists none."""
    model: Model
    repairs: RepairReport
    removed: list[RootPath | None]
    floor: float
    """The Y at which the floor was, before the model was moved."""


def prepare(project: Project, sources: Sources) -> Prepared:
    manifest = project.manifest
    if manifest.existing:
        project = with_game_scale(project)
        manifest, model = project.manifest, load_as_played(project)
        sort_meshes(project, model)
        report = RepairReport(measure_body(model).height, "+Z", None, [], [], [])
        removed: list[RootPath | None] = [None] * len(model.clips)
    else:
        model, report, removed = _repaired(project, sources)
    if not model.clips:
        model.clips, removed = [Clip("rest", 0.0, {})], [None]
    if not manifest.states:
        idle = idle_clip(model)
        index = next((index for index, each in enumerate(model.clips) if each is idle), 0)
        clip = kept_names(model.clips)[index]
        name = "Idle" if "Idle" not in manifest.moves else "Idle state"
        first = {name: StateTable(clip=clip, loop=idle is not None or sounds_looped(clip))}
        project = Project(project.path, replace(manifest, states=first))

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


def _repaired(
    project: Project, sources: Sources
) -> tuple[Model, RepairReport, list[RootPath | None]]:
    manifest = project.manifest
    model = replace(sources, repairs=manifest).load_character(
        project.source, project.clip_files(), manifest.bone_map, manifest.bones
    )
    earlier = (
        sources.load(project.find(manifest.earlier_export)) if manifest.earlier_export else None
    )
    if not manifest.armature:
        require_one_character(model)
    left_out = sort_meshes(project, model)
    report, removed = repair(model, manifest, manifest.tick_rate, project.path, earlier)
    report.changes += left_out
    hold_unkeyed_properties(model)
    report.notes += pointer_notes(model)
    if earlier:
        model.document.side_files += earlier.document.side_files
    return model, report, removed


def floor_clip(project: Project, model: Model) -> Clip | None:
    """The idle state's clip; else the model's idle; else the first state's."""
    manifest, index_of = project.manifest, clips_by_name(model.clips)
    idles = [name for name, role in state_roles(manifest).items() if role == "idle"]
    if not idles and (idle := idle_clip(model)):
        return idle
    key = f"states.{(idles or list(manifest.states))[0]}"
    index = index_of.get(next(clip for asker, clip in manifest.clip_requests() if asker == key))
    return None if index is None else model.clips[index]


def assemble(
    project: Project, sources: Sources, begun: Prepared | Retimed | None = None
) -> Character:
    """`begun` is what `prepare` or `retime` gives for this project, if at hand. It is used up."""
    with errors_located(project.path):
        given, begun = with_game_scale(project), begun or prepare(project, sources)
        if isinstance(begun, Prepared):
            begun = retime(begun.project, begun.model, begun.repairs, begun.removed)
        return _bake(given, begun)


def _bake(given: Project, retimed: Retimed) -> Character:
    """From the very keys that get written."""
    project, model, report = retimed.project, retimed.model, retimed.repairs
    points, parts, tracks, cuts = retimed.points, retimed.parts, retimed.tracks, retimed.tracks.cuts
    manifest, rate, played = project.manifest, project.manifest.tick_rate, retimed.played
    height_m, root_bone = report.height * manifest.visual_scale, retimed.root_bone
    strikes = find_strikes(retimed)
    links = plan_links(manifest)
    states = describe_states(
        project, tracks.of_state, retimed.built_tracks, links, points, strikes, report.facing
    )

    model.skeleton.names = distinct_node_names(model.skeleton)
    names = imported_nodes(model.skeleton)
    chain = model.skeleton.with_ancestors([*points.nodes, *parts.aim_nodes])
    samples = sum(cut.frames for cut in cuts.values()) * max(len(chain), len(points.nodes))
    limits.enforce(project.path, "frames times bones", samples, limits.SAMPLES)
    positions = scene_positions(
        model.skeleton, list(played.values()), points.nodes, points.offset_array()
    )
    bake = Skel([names[node] for node in points.nodes], dict(zip(cuts, positions, strict=True)))
    joints, joint_table = tabulate_joints(model, retimed.shots, chain, names)
    if root_bone is not None:  # after baking: the tree takes this motion out again
        key_root_bone(model, root_bone, model.clips, [cut.root_path for cut in cuts.values()])
    for name, strike in strikes.items():
        by_tick = (strike.reaches * manifest.visual_scale).round(4).tolist()
        bone, tick = names[strike.node], strike.frame
        states[name].reach = sidecar.Reach(bone, tick, by_tick[tick], by_tick)

    capsule_height = manifest.capsule.height or round(height_m, 4)
    described = sidecar.Sidecar(
        name=manifest.name,
        tick_rate=rate,
        visual_scale=manifest.visual_scale,
        hurtbox_bone_scale=manifest.visual_scale,
        height=round(height_m, 4),
        facing=report.facing,
        capsule=sidecar.Capsule(
            capsule_height, manifest.capsule.radius or round(capsule_height / 5, 4)
        ),
        model_y_offset=-capsule_height / 2,
        fade=manifest.fade,
        root_bone=None if root_bone is None else ROOT_BONE,
        blend_is_root=any(state.root for state in manifest.states.values()),
        first_state=next(iter(states)),
        points=[
            sidecar.Point(names[node], chain.index(node), offset)
            for node, offset in zip(points.nodes, points.offsets, strict=True)
        ],
        hurtboxes=points.hurtboxes,
        tracks=retimed.built_tracks,
        states=states,
        transitions=links,
        joints=joints,
        layers=parts.layers(chain, names),
        aim=parts.aim(chain, AXES[report.facing]),
        props=describe_props(manifest, model, names),
    )
    described.extent = find_extent(described, joint_table)
    described.ground_extent = find_extent(described, joint_table, across_ground=True)
    source_times_s = {name: cut.source_s + cut.trimmed_s for name, cut in cuts.items()}
    return Character(
        given, model, bake, described, joint_table, report, source_times_s, retimed.source_names
    )
