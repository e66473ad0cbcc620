"""Putting keys where Godot plays them exactly, and retiming clips."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from rigtool import limits
from rigtool.maths.arrays import Floats
from rigtool.rig.curves import sample_curve, sample_curves
from rigtool.rig.model import TRS, Clip, Curve, Model, keep_length
from rigtool.rig.sampler import parent_scales, tick_times

SAME_TIME_S = 2e-5
_SAME_VALUE = 2e-6
"""Exporters' rounding noise, relative to the value."""


def dense_times(clip: Clip, tick_rate: int, curves: Iterable[Curve] = ()) -> Floats:
    """Every tick from a clip's first key to its last, and those curves' own key times."""
    start_s, end_s = clip.lead_in_s, clip.duration_s
    ticks_s = tick_times(end_s, tick_rate)
    times_s = np.concatenate([ticks_s, *(curve.times_s for curve in curves)]).astype(np.float32)
    times_s = np.sort(times_s[(times_s > start_s + SAME_TIME_S) & (times_s < end_s - SAME_TIME_S)])
    inner_s = times_s[np.diff(times_s, prepend=-1) > SAME_TIME_S]
    return np.array([start_s, *inner_s, end_s] if end_s > start_s else [end_s], np.float32)


def mend_keys(clip: Clip, tick_rate: int) -> list[str]:
    """Rewrite the curves that Godot misplays, without changing any tick. Returns the reasons."""
    reasons = set()
    for (node, path), curve in list(clip.curves.items()):
        if path == "rotation" and curve.tangents is not None:
            times_s = dense_times(clip, tick_rate, [curve])
            curve = Curve(times_s, sample_curve(curve, path, times_s), origin=curve.origin)
            reasons.add("cubic rotations, whose tangents Godot ignores")
        if float(curve.times_s[-1]) < clip.duration_s:
            curve = _held_until(curve, clip.duration_s)
            reasons.add("tracks that end early, which drift in a loop")
        clip.curves[node, path] = curve
    return sorted(reasons)


def _held_until(curve: Curve, end_s: float) -> Curve:
    tangents = curve.tangents
    if tangents is not None:
        tangents = np.concatenate([tangents, np.zeros_like(tangents[:1])])
        tangents[-2, 1] = 0
    times_s = np.append(curve.times_s, np.float32(end_s))
    values = np.concatenate([curve.values, curve.values[-1:]])
    return replace(curve, times_s=times_s, values=values, tangents=tangents)


def key_times(keys: int, tick_rate: int) -> Floats:
    """The float32 times of one key a tick."""
    times_s = (np.arange(keys) / tick_rate).astype(np.float32)
    if keys > 1:  # a clip that ends a hair before its last tick would wrap on it
        times_s[-1] = np.nextafter(times_s[-1], np.float32(np.inf))
    return times_s


def translation_noise(model: Model, height: float) -> Floats:
    """(N,) for each node, a translation too small to matter, in its parent's units."""
    parents = parent_scales(model.skeleton)
    return np.divide(
        _SAME_VALUE * height, parents, out=np.zeros_like(parents), where=parents > 1e-9
    )


def on_tick_grid(
    model: Model, clip: Clip, name: str, source_s: Floats, tick_rate: int, slack: Floats
) -> Clip:
    """A clip of linear keys, one a tick, whose key k is `clip` at `source_s[k]`.

    A curve that holds still gets two keys, and one that only repeats the rest pose gets none,
    which spares Godot's importer a key a tick for it. `slack` is from `translation_noise`.
    """
    limits.enforce(model.path, "keys in one clip", len(source_s) * len(clip.curves), limits.SAMPLES)
    times_s = key_times(len(source_s), tick_rate)
    ends_s = times_s[[0, -1]] if len(times_s) > 1 else times_s
    rest = model.skeleton.rest
    curves: dict[tuple[int, str], Curve] = {}
    for path, nodes, sampled in sample_curves(clip.curves.items(), source_s):
        values = sampled.transpose(1, 2, 0).astype(np.float32, order="C")
        noise = _SAME_VALUE * np.abs(sampled).max(axis=(0, 2))
        if path == "translation" and min(nodes) >= 0:
            noise = np.maximum(noise, slack[nodes])
        still = np.ptp(sampled, axis=2).max(axis=0) <= noise
        needless = np.zeros(len(nodes), bool)
        if path in TRS and min(nodes) >= 0:
            needless = still & (np.abs(values[:, 0] - rest[path][nodes]).max(axis=1) <= noise)
        held = values[:, :1].repeat(len(ends_s), axis=1)
        for row in np.flatnonzero(~needless).tolist():
            keys = (ends_s, held[row]) if still[row] else (times_s, values[row])
            curves[nodes[row], path] = Curve(*keys, origin=clip.curves[nodes[row], path].origin)

    result = replace(clip, name=name, duration_s=float(times_s[-1]), curves=curves)
    keep_length(model, result)
    return result


def warp_times(start_s: float, end_s: float, ticks: int, pin: tuple[int, float] | None) -> Floats:
    """The source time of each of `ticks + 1` keys.

    With a pin (tick, source time), the two halves take their own speeds. They meet at the harmonic
    mean of those speeds, which keeps each half's cubic from ever running backwards.
    """
    if pin is None:
        return np.linspace(start_s, end_s, ticks + 1)
    pin_tick, pin_s = pin
    before, after = (pin_s - start_s) / max(pin_tick, 1), (end_s - pin_s) / max(ticks - pin_tick, 1)
    meeting = 2 * before * after / (before + after) if before * after > 0 else 0.0
    if pin_tick == 0:
        meeting = after

    def half(first_s: float, count: int, speed: float, entry: float, leaving: float) -> Floats:
        t = np.arange(count) / max(count, 1)
        bend = t * (1 - t) * ((entry - speed) * (1 - t) - (leaving - speed) * t)
        times_s: Floats = first_s + count * (speed * t + bend)
        return times_s

    wind_up = half(start_s, pin_tick, before, before, meeting)
    return np.concatenate([wind_up, half(pin_s, ticks - pin_tick, after, meeting, after), [end_s]])
