"""Finding the one cycle that a looped clip holds, so that it plays with no stall and no skip.

Files differ at the seam. Most end on their first pose again, some stop a frame short of it, and
some hold it for a few frames at either end. Some end on a slightly different pose.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from rigtool.edit.options import ClipEdit
from rigtool.edit.root_motion import RootPath, leash_of, take_out_travel
from rigtool.edit.trim import trim_clip
from rigtool.maths import quat
from rigtool.maths.arrays import Floats, length, unit
from rigtool.rig.body import Body
from rigtool.rig.curves import sample_curve
from rigtool.rig.footing import FLAT, Footing
from rigtool.rig.model import TRS, Clip, Model
from rigtool.rig.sampler import START, scene_matrices, scene_positions

# Shares of the character's height.
_LEVER = 0.05
"""How far from a node its turning is measured."""
_STILL = 1e-6
_LOCKED = 1e-4
_TRAVEL = 0.1
_SLIGHT = 0.04
"""A gap this small is closed, however little else the clip moves."""

_MOST_GAP = 0.55
"""Of the furthest that a clip gets from its first pose. One that ends further off is no cycle."""

_FRAME_RANGE_S = (1 / 120, 1 / 12)
_SEAM_S = 0.125
"""A longer hold is the animator's pause, and a longer gap is no missing frame."""
_GAIT_SEAM_S = 1.0
"""A walk or run has no pauses."""
_STALL = 0.25
"""A gait's tick stalls if its step is under this share of the median."""


class Cycle(Struct, frozen=True):
    """`clip` from its first key, for `period_s`, after which its first pose comes again."""

    clip: Clip
    """The source clip, or a copy whose seam is mended."""
    removed: RootPath | None
    source_start_s: float
    """The moment of the source clip that the first key shows."""
    period_s: float
    pops: bool = False
    """Its ends are too far apart for a cycle. The period then includes a tick for the jump back."""


def find_cycle(
    model: Model,
    clip: Clip,
    removed: RootPath | None,
    *,
    footing: Footing,
    tick_rate: int,
    is_gait: bool,
) -> Cycle:
    """`clip` has lost its root motion, `removed`, already. Neither is changed."""
    span_s, height = clip.duration_s - clip.lead_in_s, footing.body.height
    whole = Cycle(clip, removed, clip.lead_in_s, span_s)
    if span_s <= 0:
        return whole
    frames = max(1, round(span_s / _frame_length_s(clip)))
    frame_s = span_s / frames
    times_s = clip.lead_in_s + np.arange(frames + 1) * frame_s
    poses = pose_marks(model, clip, times_s + 1e-6, height)  # just after a STEP key, not before

    # Compare poses, not places: where a travelling clip holds still, it slides back once in place.
    shifts = np.median(poses - poses[0], axis=1, keepdims=True) * FLAT
    if removed is not None or length(shifts[-1, 0]) > _TRAVEL * height:
        poses -= shifts

    steps = steps_between(poses)
    most = min(round((_GAIT_SEAM_S if is_gait else _SEAM_S) / frame_s), (frames - 1) // 2)
    first, dead_at_end = dead_ends(steps, most, height)
    last = frames - dead_at_end
    last -= _overlap(poses[first : last + 1], min(most, round(_SEAM_S / frame_s)))

    gap = max(float(length(poses[last] - poses[first]).mean()) - _STILL * height, 0.0)
    gap_s = frame_s * gap / max(float(steps[first] + steps[last - 1]) / 2, _STILL * height)
    is_far = gap_s > max(_SEAM_S, 1.6 * frame_s)
    bridge_s = 0.0 if is_far else _bridge_s(gap_s, frame_s, tick_rate)
    is_open = is_far or (bridge_s > 0 and not _is_on_the_way(poses[first : last + 1]))
    strays = length(poses[first : last + 1] - poses[first]).max(axis=1)
    closes = is_open and bool(strays[-1] < max(_MOST_GAP * strays.max(), _SLIGHT * height))
    pops, bridge_s = is_far and not closes, 0.0 if closes else bridge_s

    cycle = whole
    if last - first < frames or bridge_s:
        cycle = _cut(model, whole, float(times_s[first]), float(times_s[last]), tick_rate)
    if last - first < frames:
        cycle = _with_even_travel(model, footing.body, whole, cycle, tick_rate)
    if closes:
        from rigtool.edit.closing import close_loop

        return replace(cycle, clip=close_loop(footing, cycle.clip, cycle.removed, tick_rate))
    if pops:
        removed = _carried_on(cycle.removed, 1 / tick_rate)
        return replace(cycle, removed=removed, period_s=cycle.period_s + 1 / tick_rate, pops=True)
    return _bridged(cycle, bridge_s) if bridge_s else cycle


def pose_marks(model: Model, clip: Clip, times_s: Floats, height: float) -> Floats:
    """(F, marks, 3) scene positions that between them show all that the clip moves."""
    animated = {node for node, path in clip.curves if node >= 0 and path in TRS}
    nodes = model.skeleton.subtree(*animated) or model.bones()
    axes = scene_matrices(model.skeleton, clip, times_s, nodes)[..., :3, :].transpose(3, 1, 0, 2)
    marks = [axes[3] + _LEVER * height * unit(axis) for axis in axes[:2]]
    for (_, path), curve in clip.curves.items():
        if path not in TRS:  # morph weights and the like
            marks.append(sample_curve(curve, path, times_s)[..., None] * [0, _LEVER * height, 0])
    return np.concatenate(marks, axis=1)


def steps_between(poses: Floats) -> Floats:
    """(F - 1,) how far the marks go from each of (F, marks, 3) poses to the next, on average."""
    steps: Floats = length(np.diff(poses, axis=0)).mean(axis=1)
    return steps


def dead_ends(steps: Floats, most: int, height: float) -> tuple[int, int]:
    """How many of the first steps, and of the last, are a hold. Neither is more than `most`.

    A hold starts and stops abruptly. Easing into the seam and out of it is the animator's work.
    """
    head, tail = steps[: most + 1], steps[::-1][: most + 1]
    held = np.maximum.outer(*(np.maximum.accumulate([0, *end[:-1]]) for end in (head, tail)))
    around = np.minimum.outer(head, tail)
    share = np.where(around > 0.4 * np.median(steps), 0.3, 0.03)
    holds = np.argwhere((held < share * around) & (around > _STILL * height)).tolist()
    at_start, at_end = max(holds, key=sum, default=(0, 0))
    return at_start, at_end


def stalled(steps: Floats, share: float = _STALL) -> list[int]:
    """The ticks on which a gait all but stops. One that often does is in stop-motion style."""
    ticks = np.flatnonzero(steps < share * np.median(steps)).tolist()
    return ticks if len(ticks) <= len(steps) / 4 else []


def skip_stalls(times_s: Floats, stalls: list[int]) -> Floats:
    """As many times again, which pass each stall within one tick and share out the time saved.

    A tick lands on each stall: one on either side of a turning point would show the same pose.
    """
    ticks = np.arange(len(times_s))
    moving = np.concatenate([[0], np.cumsum(~np.isin(ticks[:-1], stalls))])
    stops = np.unique([0, *moving[stalls], moving[-1]])
    stop_ticks = np.round(stops * ticks[-1] / moving[-1])
    evened_s: Floats = np.interp(np.interp(ticks, stop_ticks, stops), moving, times_s)
    return evened_s


def _frame_length_s(clip: Clip) -> float:
    """The usual time between keys. Repairs add keys to only a few curves."""
    times = {id(curve.times_s): curve.times_s for curve in clip.curves.values()}
    usual_s = {key: np.median(np.diff(each)) for key, each in times.items() if len(each) > 2}
    lengths_s = [usual_s[key] for c in clip.curves.values() if (key := id(c.times_s)) in usual_s]
    shortest_s, longest_s = _FRAME_RANGE_S
    dense_s = sorted(each for each in lengths_s if each < longest_s)
    return max(float(dense_s[len(dense_s) // 2]), shortest_s) if dense_s else longest_s


def _overlap(poses: Floats, most: int) -> int:
    """By how many frames a cycle runs on into its next lap."""
    for frames in range(min(most, len(poses) // 4), 0, -1):
        opening, closing = poses[: frames + 1], poses[-frames - 1 :]
        if length(closing - opening).mean() < 0.1 * steps_between(opening).min():
            return frames
    return 0


def _is_on_the_way(poses: Floats) -> bool:
    """Whether the first pose lies where the last ones were heading, as when frames are missing."""
    gap, heading = poses[0] - poses[-1], poses[-1] - poses[-2] + poses[1] - poses[0]
    return bool(unit(gap.ravel()) @ unit(heading.ravel()) > 0.4)


def _bridge_s(gap_s: float, frame_s: float, tick_rate: int) -> float:
    """The time from the last pose back to the first: whole frames, if any seem to be missing."""
    missing_frames = int(gap_s / frame_s + 0.45)
    if missing_frames:
        return missing_frames * frame_s
    return gap_s if gap_s * tick_rate > 0.25 else 0.0


def _cut(model: Model, whole: Cycle, start_s: float, end_s: float, tick_rate: int) -> Cycle:
    clip = replace(whole.clip, curves=dict(whole.clip.curves))
    trim_clip(model, clip, ClipEdit(start=start_s, end=end_s), False, tick_rate)
    removed = whole.removed
    if removed is not None:
        inner_s = removed.times_s[(removed.times_s > start_s) & (removed.times_s < end_s)]
        times_s = np.array([start_s, *inner_s, end_s])
        removed = replace(removed.at(times_s), times_s=times_s - start_s)
    return Cycle(clip, removed, start_s, end_s - start_s)


def _with_even_travel(
    model: Model, body: Body, whole: Cycle, cycle: Cycle, tick_rate: int
) -> Cycle:
    """Measure a straight path again. It was spread over the frames that are now cut as well."""
    path, cut_path = whole.removed, cycle.removed
    if path is None or cut_path is None or path.yaws_rad.any():
        return cycle
    if not length(path.offsets[-1] * FLAT):  # it goes nowhere, or keeps its travel
        return cycle

    def hips(clip: Clip, times_s: Floats) -> Floats:
        [positions] = scene_positions(model.skeleton, [(clip, times_s)], [body.centre])
        on_ground: Floats = positions[:, 0] * FLAT
        return on_ground

    def advance(start_s: float) -> Floats:
        times_s = start_s + cut_path.times_s
        in_source = hips(whole.clip, times_s) + path.at(times_s).offsets * FLAT
        moved: Floats = in_source - in_source[0]
        return moved

    # Tools that move travel onto a root bone may leave it a frame ahead of the pose, or behind.
    moved = advance(cycle.source_start_s)
    for start_s in (whole.source_start_s, whole.clip.duration_s - cycle.period_s):
        if length((other := advance(start_s))[-1]) > 1.01 * length(moved[-1]):
            moved = other
    from_home = hips(cycle.clip, cut_path.times_s) - hips(whole.clip, START)
    is_locked = length(from_home).max() < _LOCKED * body.height
    travel = moved if is_locked else np.outer(cut_path.times_s / cycle.period_s, moved[-1])
    sway = moved - travel
    if length(sway).max() > leash_of(model, body):
        return cycle
    creep = replace(cut_path, offsets=from_home - sway)
    take_out_travel(model, body, cycle.clip, creep, tick_rate)
    offsets = cut_path.offsets * (1 - FLAT) + path.offsets[0] * FLAT + travel
    return replace(cycle, removed=replace(cut_path, offsets=offsets))


def _bridged(cycle: Cycle, bridge_s: float) -> Cycle:
    """With the first pose added as a last key."""
    period_s = cycle.period_s + bridge_s
    # Curves that shared their times still do.
    shared = {id(curve.times_s): curve.times_s for curve in cycle.clip.curves.values()}
    longer = {key: np.append(times_s, np.float32(period_s)) for key, times_s in shared.items()}
    curves = {
        key: replace(
            curve,
            times_s=longer[id(curve.times_s)],
            values=_closed(curve.values),
            tangents=None if curve.tangents is None else _closed(curve.tangents),
        )
        for key, curve in cycle.clip.curves.items()
    }
    clip = replace(cycle.clip, curves=curves, duration_s=period_s)
    return Cycle(clip, _carried_on(cycle.removed, bridge_s), cycle.source_start_s, period_s)


def _closed(rows: Floats) -> Floats:
    return np.concatenate([rows, rows[:1]])


def _carried_on(path: RootPath | None, more_s: float) -> RootPath | None:
    """The path, going and turning for a little longer at its mean rates."""
    if path is None:
        return None
    share = more_s / (path.times_s[-1] - path.times_s[0])
    to_last_heading = quat.about_y(path.yaws_rad[-1] - path.yaws_rad[:-1])
    stride = quat.rotate(to_last_heading, np.diff(path.offsets, axis=0)).sum(axis=0)
    turn_rad = path.yaws_rad[-1] - path.yaws_rad[0]
    return RootPath(
        np.append(path.times_s, path.times_s[-1] + more_s),
        np.vstack([path.offsets, path.offsets[-1] + share * stride]),
        np.append(path.yaws_rad, path.yaws_rad[-1] + share * turn_rad),
    )
