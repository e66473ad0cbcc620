"""Loops that stall, and states that don't end as their manifest says."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rigtool.character.played import played_clips
from rigtool.checks.findings import BUILD, Finding, found
from rigtool.edit.cycle import pose_marks, stalled, steps_between
from rigtool.formats.sidecar import Sidecar
from rigtool.formats.skel import Skel
from rigtool.manifest.schema import Manifest, listed
from rigtool.manifest.transitions import plays_gait
from rigtool.maths.arrays import Floats
from rigtool.rig.model import Model

# Shares of a loop's median step.
_GAIT_STALL = 0.15
_SEAM_STALL = 0.02
_UNDER_WAY = 0.4
_SEAM_TICKS = 6


def loop_stalls(
    file: Path, manifest: Manifest, sidecar: Sidecar, bake: Skel, model: Model, name: str
) -> Iterator[Finding]:
    """A gait that all but stops on any tick, or another loop that freezes across its seam."""
    state = sidecar.states[name]
    for track in state.tracks if state.loop == "linear" and name in manifest.states else ():
        is_gait = plays_gait(manifest, name, sidecar.tracks[track].source_clip)
        if not _stalls(bake.tracks[track], is_gait=is_gait):
            continue
        # The points may rest while the rest of the body moves on.
        clip = played_clips(model, sidecar)[track]
        times_s = np.arange(sidecar.tracks[track].frames) / sidecar.tick_rate
        poses = pose_marks(model, clip, times_s, sidecar.height / sidecar.visual_scale)
        if ticks := _stalls(poses, is_gait=is_gait):
            message = (
                f"{track!r} stands still for {len(ticks)} of its {len(poses)} ticks,"
                f" first after tick {ticks[0]}"
            )
            fix = f"{BUILD} If it stays, cut the held frames with `start` and `end` in [clips]."
            figure = len(ticks), "ticks"
            yield found("loop-stall", file, message, fix, clip=track, tick=ticks[0], figure=figure)


def _stalls(poses: Floats, *, is_gait: bool) -> list[int]:
    steps = steps_between(np.concatenate([poses, poses[:1]]))
    if is_gait:
        return stalled(steps, _GAIT_STALL)
    # A longer hold is a pause, and one that it eases into is the animator's work.
    still = stalled(steps, _SEAM_STALL)
    at_seam = [tick for tick in still if min(tick, len(steps) - 1 - tick) < _SEAM_TICKS]
    beside = {(tick + side) % len(steps) for tick in at_seam for side in (-1, 1)} - set(at_seam)
    is_abrupt = all(steps[tick] > _UNDER_WAY * np.median(steps) for tick in beside)
    return at_seam if len(steps) - 1 in at_seam and is_abrupt else []


def wrong_ending(file: Path, manifest: Manifest, sidecar: Sidecar, name: str) -> Iterator[Finding]:
    """The JSON's `next` against the manifest's own words, read apart from how a build does."""
    table = manifest.moves.get(name) or manifest.states.get(name)
    if table is None:
        return
    built = sidecar.states[name].next
    own = [each for each in manifest.transitions if {name, "*"} & set(listed(each.sources))]
    waits = any(t.at_end is False or (t.at_end and (t.condition or t.expression)) for t in own)
    asked = listed(table.next or None) or [
        each.to for each in own if each.at_end and name in listed(each.sources) and not waits
    ]
    must_end = name in manifest.moves and manifest.default_transitions and table.next is None
    if sidecar.states[name].stops:  # its layer fades out
        return
    if asked and built not in asked:
        does = f"goes to {built!r}" if built else "holds its last pose"
        message = f"{name!r} should go to {asked[0]!r} at its end, but {does}"
    elif must_end and built is None and not waits:
        message = f"{name!r} never ends: it holds its last pose"
    else:
        return
    yield found("wrong-ending", file, message, BUILD, clip=name)
