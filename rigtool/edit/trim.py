"""Trimming clips."""

import numpy as np

from rigtool.edit.options import ClipEdit
from rigtool.edit.resample import SAME_TIME_S, dense_times
from rigtool.errors import InputError
from rigtool.maths.arrays import Floats
from rigtool.rig.curves import sample_curve
from rigtool.rig.model import Clip, Curve, Model


def trim_clip(model: Model, clip: Clip, edit: ClipEdit, lead_in: bool, tick_rate: int) -> bool:
    """Keep the part that `edit` asks for, starting at time 0. Returns whether that was a cut."""
    first_s = clip.lead_in_s if lead_in else 0.0
    start_s = first_s if edit.start is None else edit.start
    end_s = clip.duration_s if edit.end is None else min(edit.end, clip.duration_s)
    if start_s > end_s:
        cause = f"clip {clip.name!r} can't start at {start_s:g} s and end at {end_s:g} s"
        raise InputError(model.path, cause, f"It is {clip.duration_s:.3f} s long.")
    if start_s == 0 and end_s == clip.duration_s:
        return False

    curves, shifted = {}, dict[tuple[int, bool], tuple[Floats, Floats]]()
    for (node, path), curve in clip.curves.items():
        is_cubic = curve.tangents is not None
        timing = id(curve.times_s), is_cubic
        if timing not in shifted:  # curves that shared their times still do
            keys_s = dense_times(clip, tick_rate, [curve]) if is_cubic else curve.times_s
            inner_s = keys_s[(keys_s > start_s + SAME_TIME_S) & (keys_s < end_s - SAME_TIME_S)]
            source_s = np.unique([start_s, *inner_s, end_s])
            shifted[timing] = source_s, _rounded(source_s - start_s, tick_rate)
        source_s, times_s = shifted[timing]
        values = sample_curve(curve, path, source_s)
        interpolation = "LINEAR" if is_cubic else curve.interpolation
        curves[node, path] = Curve(times_s, values, interpolation, None, curve.origin)
    clip.curves = curves
    clip.duration_s = float(_rounded(np.array([end_s - start_s]), tick_rate)[0])
    return True


def _rounded(times_s: Floats, tick_rate: int) -> Floats:
    """As float32, with those that were on a tick before the subtraction on one again."""
    ticks_s = np.round(times_s * tick_rate) / tick_rate
    return np.where(np.abs(times_s - ticks_s) < 5e-6, ticks_s, times_s).astype(np.float32)
