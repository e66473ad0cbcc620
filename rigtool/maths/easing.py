"""Weights and corrections that come and go smoothly."""

import numpy as np

from rigtool.maths.arrays import Floats


def ramp(values: Floats | float, none_at: float, full_at: float) -> Floats:
    """From 0 to 1, with no corner at either end."""
    t = np.clip((np.asarray(values) - none_at) / (full_at - none_at), 0, 1)
    eased: Floats = t * t * (3 - 2 * t)
    return eased


def widen(values: Floats, radius: int, *, is_cycle: bool = False) -> Floats:
    """The largest of (F, ...) values within `radius` frames of each."""
    largest: Floats = _windows(values, radius, is_cycle).max(axis=1)
    return largest


def cover(needed: Floats, radius: int, *, is_cycle: bool) -> Floats:
    """A smooth (F,) curve that is never below `needed` or zero."""
    widened = widen(np.maximum(needed, 0), radius, is_cycle=is_cycle)
    kernel = np.hanning(2 * radius + 3)[1:-1] / (radius + 1)
    curve: Floats = _windows(widened, radius, is_cycle) @ kernel
    return curve


def _windows(values: Floats, radius: int, is_cycle: bool) -> Floats:
    """(F, 2 radius + 1, ...) each frame's neighbours. A cycle's last frame is its first again."""
    rows = np.add.outer(np.arange(len(values)), np.arange(-radius, radius + 1))
    last = len(values) - 1
    windows: Floats = values[rows % last if is_cycle else rows.clip(0, last)]
    return windows
