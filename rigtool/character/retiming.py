"""The half of a build that cuts the clips to their states and moves, and keys them by tick."""

from msgspec import Struct

from rigtool.character.body_parts import BodyParts
from rigtool.character.cuts import Cut, Cutter
from rigtool.character.existing import WholeCutter
from rigtool.character.footwork import watch_feet
from rigtool.character.mirrors import play_mirrors
from rigtool.character.shapes import PointSet
from rigtool.character.tracks import Tracks, kept_clips, plan_tracks, scale_travels
from rigtool.edit.blend_rest import avoid_half_turns, centre_rest_rotations
from rigtool.edit.repair import RepairReport
from rigtool.edit.resample import key_times, on_tick_grid, translation_noise
from rigtool.edit.root_bone import add_root_bone
from rigtool.edit.root_motion import RootPath
from rigtool.edit.strike import Strike, Striker
from rigtool.formats import sidecar
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats
from rigtool.maths.axes import AXES
from rigtool.rig.footing import Footing
from rigtool.rig.model import Clip, Model
from rigtool.rig.properties import apply_resting_morphs
from rigtool.words import counted


class Retimed(Struct):
    """A model with its final clips, before any point is baked."""

    project: Project
    """With its mirrors written out."""
    model: Model
    repairs: RepairReport
    source_names: list[str]
    root_bone: int | None
    points: PointSet
    parts: BodyParts
    striker: Striker
    striking_points: dict[str, tuple[int, Floats]]
    """The very table that the striker reads."""
    tracks: Tracks
    built_tracks: dict[str, sidecar.Track]
    shots: list[tuple[Clip, Floats]]
    """Each clip, with the times of its keys."""
    played: dict[str, tuple[Clip, Floats]]
    """By track, the same with the times of its frames."""
    strikes: dict[str, Strike] = {}
    """Those that `find_strikes` has found so far."""


def retime(
    project: Project, model: Model, report: RepairReport, removed: list[RootPath | None]
) -> Retimed:
    """`removed` has the root motion that was taken out of each clip."""
    if not project.manifest.existing:
        report.changes += apply_resting_morphs(model)
    source_names, kept = list(model.skeleton.names), kept_clips(project, model)
    project = play_mirrors(project, model, removed, report.facing)
    manifest, rate = project.manifest, project.manifest.tick_rate
    height_m = report.height * manifest.visual_scale
    root_bone = add_root_bone(model) if manifest.root_bone else None
    points = PointSet(project, model, height_m)
    parts = BodyParts(project, model)
    striking_points = points.striking_points()
    striker = Striker(model, report.height, striking_points, report.facing)
    cutter_type = WholeCutter if manifest.existing else Cutter
    cutter = cutter_type(project, model, removed, report.height, striker)
    tracks = plan_tracks(project, model, cutter, kept)
    report.notes += cutter.notes()
    scale_travels(manifest, tracks, AXES[report.facing])

    cuts, slack = tracks.cuts, translation_noise(model, report.height)
    model.clips = [
        on_tick_grid(model, cut.clip, name, cut.source_s, rate, slack) for name, cut in cuts.items()
    ]
    if manifest.rest_pose == "keep" and (count := centre_rest_rotations(model)):
        report.changes.append(
            f"turned the rest of {counted(count, 'bone')} to their clips, for clean fades"
        )
    avoid_half_turns(model)
    shots = {c.name: (c, key_times(len(cuts[c.name].source_s), rate)) for c in model.clips}
    played = {name: (clip, times_s[: cuts[name].frames]) for name, (clip, times_s) in shots.items()}
    built_tracks = {
        name: _track(cut, shots[name], cutter.footing, manifest.visual_scale)
        for name, cut in cuts.items()
    }
    return Retimed(
        project=project,
        model=model,
        repairs=report,
        source_names=source_names,
        root_bone=root_bone,
        points=points,
        parts=parts,
        striker=striker,
        striking_points=striking_points,
        tracks=tracks,
        built_tracks=built_tracks,
        shots=list(shots.values()),
        played=played,
    )


def find_strikes(retimed: Retimed) -> dict[str, Strike]:
    """For each move, and each state that has hits."""
    manifest, found = retimed.project.manifest, retimed.strikes
    names = [n for n, each in manifest.timelines().items() if n in manifest.moves or each.hits]
    for name in names:
        if name not in found:
            clip, times_s = retimed.played[retimed.tracks.of_state[name][0]]
            found[name] = retimed.striker.find(name, clip, times_s)
    return {name: found[name] for name in names}


def _track(
    cut: Cut, shot: tuple[Clip, Floats], footing: Footing, visual_scale: float
) -> sidecar.Track:
    motion = None
    if (path := cut.root_path) is not None:
        speed = path.mean_speed() * visual_scale
        offsets = ((path.offsets * visual_scale).round(6) + 0.0).tolist()
        motion = sidecar.RootMotion(
            round(speed, 4), offsets, (path.yaws_rad.round(6) + 0.0).tolist()
        )
    events, footwork = watch_feet(footing, cut, shot, visual_scale)
    source_speed = round(cut.speed, 6)
    return sidecar.Track(
        cut.frames, cut.loop, 1.0, cut.source_clip, source_speed, motion, events, footwork
    )
