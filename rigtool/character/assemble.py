"""A whole character in memory: the repaired and retimed model, and all that is baked from it."""

from msgspec import Struct

from rigtool import limits
from rigtool.character.existing import with_game_scale
from rigtool.character.extent import find_extent
from rigtool.character.joints import tabulate_joints
from rigtool.character.prepare import Prepared, prepare
from rigtool.character.props import describe_props
from rigtool.character.retiming import Retimed, find_strikes, retime
from rigtool.character.states import describe_states
from rigtool.edit.repair import RepairReport
from rigtool.edit.root_bone import ROOT_BONE, key_root_bone
from rigtool.formats import sidecar
from rigtool.formats.skel import Skel
from rigtool.godot.names import distinct_node_names, imported_nodes
from rigtool.manifest.lines import errors_located
from rigtool.manifest.load import Project
from rigtool.manifest.transitions import plan_links
from rigtool.maths.arrays import Floats
from rigtool.maths.axes import AXES
from rigtool.rig.model import Model
from rigtool.rig.sampler import scene_positions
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


def assemble(
    project: Project, sources: Sources, begun: Prepared | Retimed | None = None
) -> Character:
    """`begun` is what `prepare` or `retime` gives for this project, if at hand. It is used up."""
    with errors_located(project.path):
        project = with_game_scale(project)
        begun = begun or prepare(project, sources)
        if isinstance(begun, Prepared):
            begun = retime(begun.project, begun.model, begun.repairs, begun.removed)
        return _bake(project, begun)


def _bake(given: Project, retimed: Retimed) -> Character:
    """From the very keys that get written. `given` has no added state or mirror."""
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
