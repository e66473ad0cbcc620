"""Renaming bones, and renaming, dropping and trimming clips."""

from collections import Counter

import numpy as np

from rigtool.errors import InputError
from rigtool.maths.arrays import Floats
from rigtool.ops.options import ClipEdit
from rigtool.ops.resample import dense_times
from rigtool.rig.anatomy import find_bone, strip_prefix
from rigtool.rig.curves import sample_curve
from rigtool.rig.model import Clip, Curve, Model


def rename_bones(
    model: Model, prefix: str | None, renames: dict[str, str], asked_in: object
) -> int:
    """Swap rig prefixes for `prefix`, then apply `renames`. Returns how many names changed."""
    skeleton = model.skeleton
    names = {}
    if prefix is not None:
        for node in skeleton.subtree(*model.bones()):
            if (bare := strip_prefix(skeleton.names[node])) != skeleton.names[node]:
                names[node] = prefix + bare
        if not names:  # a rig with no prefix at all gains one
            names = {bone: prefix + skeleton.names[bone] for bone in model.bones()}
    names |= {find_bone(model, old, asked_in): new for old, new in renames.items()}
    changed = {node: name for node, name in names.items() if name != skeleton.names[node]}

    counts = Counter(changed.get(node, skeleton.names[node]) for node in skeleton.order)
    if clash := next((name for name in changed.values() if counts[name] > 1), None):
        cause = f"two nodes would both be named {clash!r}"
        raise InputError(model.path, cause, "Rename one of them to something else.")
    for node, name in changed.items():
        skeleton.names[node] = name
    return len(changed)


def trim_clip(model: Model, clip: Clip, edit: ClipEdit, lead_in: bool, tick_rate: int) -> bool:
    """Keep the part that `edit` asks for, starting at time 0. Returns whether that was a cut."""
    start_s = edit.start if edit.start is not None else clip.lead_in_s if lead_in else 0.0
    end_s = clip.duration_s if edit.end is None else min(edit.end, clip.duration_s)
    if start_s > end_s:
        cause = f"clip {clip.name!r} can't start at {start_s:g} s and end at {end_s:g} s"
        raise InputError(model.path, cause, f"It is {clip.duration_s:.3f} s long.")
    if start_s == 0 and end_s == clip.duration_s:
        return False

    shifted: dict[int, tuple[Curve, Floats, Floats]] = {}
    for (node, path), curve in clip.curves.items():
        is_cubic = curve.tangents is not None
        key = -id(curve.times_s) if is_cubic else id(curve.times_s)
        if key not in shifted:  # curves that shared their times still do
            keys_s = dense_times(clip, tick_rate, [curve]) if is_cubic else curve.times_s
            inner_s = keys_s[(keys_s > start_s + 2e-5) & (keys_s < end_s - 2e-5)]
            source_s = np.unique([start_s, *inner_s, end_s])
            shifted[key] = curve, source_s, _rounded(source_s - start_s, tick_rate)
        _, source_s, times_s = shifted[key]
        values = sample_curve(curve, path, source_s)
        clip.curves[node, path] = Curve(
            times_s, values, "LINEAR" if is_cubic else curve.interpolation, None, curve.origin
        )
    clip.duration_s = float(_rounded(np.array([end_s - start_s]), tick_rate)[0])
    return True


def _rounded(times_s: Floats, tick_rate: int) -> Floats:
    """As float32, with those that were on a tick before the subtraction on one again."""
    ticks_s = np.round(times_s * tick_rate) / tick_rate
    return np.where(np.abs(times_s - ticks_s) < 5e-6, ticks_s, times_s).astype(np.float32)
