"""Corrections that come and go smoothly over a clip's evenly spaced frames."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view

from rigtool.maths.arrays import Floats, length

_BLOCK = 40
"""Frames solved at once, which keeps the time linear in a clip's length."""
_MOST_SOFTENINGS = 20
_WRAPPED_S = 0.6
"""How much of a cycle's next and last laps a fit looks at."""


def ramp(values: Floats | float, none_at: float, full_at: float) -> Floats:
    """From 0 to 1, with no corner at either end."""
    t = np.clip((np.asarray(values) - none_at) / (full_at - none_at), 0, 1)
    eased: Floats = t * t * (3 - 2 * t)
    return eased


def jolts(paths: Floats) -> Floats:
    """(J, F - 2) how much the velocity along each of (J, F, 3) paths changes on each frame."""
    return length(paths[:, 2:] - 2 * paths[:, 1:-1] + paths[:, :-2])


class Easer(Struct, frozen=True):
    """Values are (F,) or (F, W). In a cycle, the last frame is the first again, and stays so."""

    rate: float
    """Frames a second."""
    is_cycle: bool

    def blur(self, values: Floats, reach_s: float) -> Floats:
        radius = self._frames(reach_s)
        blurred: Floats = self._windows(values, radius) @ _kernel(radius)
        return blurred

    def cover(self, needed: Floats, reach_s: float) -> Floats:
        """A smooth (F,) curve that is never below `needed` or zero, and lies close above them."""
        needed = np.maximum(needed, 0)
        if not needed.any():
            return needed
        curve = needed
        for _ in range(3):
            curve = self.blur(np.maximum(curve, needed), reach_s)
        lacking = self._windows(np.maximum(needed - curve, 0), self._frames(reach_s)).max(axis=-1)
        return curve + self.blur(lacking, reach_s)

    def hold(self, values: Floats, weights: Floats, ease_s: float) -> Floats:
        """`values` where their weight is far above 1, dying away to zero elsewhere."""
        return self.fit(values * _columns(weights / (1 + weights), values), 1 + weights, ease_s)

    def fit(
        self,
        values: Floats,
        weights: Floats,
        ease_s: float,
        steps: tuple[Floats, Floats] | None = None,
    ) -> Floats:
        """The least-squares curve through weighted values. At weight 1, it bends in `ease_s`.

        `steps` are the (F - 1, ...) changes that it should make from frame to frame, with weights.
        """
        count = len(values)
        if count < 3:
            return values
        margin = self._frames(_WRAPPED_S) if self.is_cycle else 0
        rows = np.arange(-margin, count + margin) % (count - self.is_cycle)
        ease = ease_s * self.rate
        pulls = (values * _columns(weights, values))[rows]
        links = np.full(len(rows) - 1, ease**2)
        if steps is not None:
            changes, change_weights = steps
            tugs = (changes * _columns(change_weights, changes))[rows[:-1]]
            pulls[1:] += tugs
            pulls[:-1] -= tugs
            links += change_weights[rows[:-1]]
        curve = _solve(weights[rows], links, ease**4, pulls)[margin : margin + count]
        if self.is_cycle:
            curve = curve - np.multiply.outer(np.linspace(-0.5, 0.5, count), curve[-1] - curve[0])
        return curve

    def soften(
        self, values: Floats, paths_of: Callable[[Floats], Floats], limits: Floats
    ) -> Floats:
        """Blur (F, W) `values` just where a path that they give jolts past its limit.

        The paths are (J, F, 3), and the (J,) limits are changes of velocity in a frame.
        """
        for tries in range(_MOST_SOFTENINGS if len(values) > 2 else 0):
            excess = (jolts(paths_of(values)) / limits[:, None]).max(axis=0)
            if excess.max() <= 1:
                break
            needs = np.pad(ramp(excess, 0.8, 1.1), 1)
            radius = 2 + tries // 4
            shares = self.blur(self._windows(needs, radius + 1).max(axis=-1), radius / self.rate)
            # What no blur mends is a correction too large for that moment.
            softer = _blur_within(values, radius) * (1 if tries < _MOST_SOFTENINGS / 2 else 0.8)
            values = values + (softer - values) * shares[:, None]
        return values

    def _frames(self, seconds: float) -> int:
        return max(1, round(seconds * self.rate))

    def _windows(self, values: Floats, radius: int) -> Floats:
        """(F, ..., 2 radius + 1) each frame's neighbours."""
        rows = np.add.outer(np.arange(len(values)), np.arange(-radius, radius + 1))
        last = len(values) - 1
        windows: Floats = values[rows % last if self.is_cycle else rows.clip(0, last)]
        return windows.swapaxes(1, -1)


def _kernel(radius: int) -> Floats:
    kernel: Floats = np.hanning(2 * radius + 3)[1:-1] / (radius + 1)
    return kernel


def _blur_within(rows: Floats, radius: int) -> Floats:
    """Both ends stay, so a clip that starts abruptly is not smeared into its own end."""
    padded = np.pad(rows, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    blurred: Floats = sliding_window_view(padded, 2 * radius + 1, axis=0) @ _kernel(radius)
    return blurred


def _columns(weights: Floats, like: Floats) -> Floats:
    return weights[:, None] if like.ndim > 1 else weights


def _solve(weights: Floats, links: Floats, stiffness: float, pulls: Floats) -> Floats:
    """Minimise weighted squares of a curve, its steps and its bends, less twice its pulls.

    The normal equations have five diagonals, so each block touches two rows of the next.
    """
    count = len(weights)
    bends = np.full(count - 2, stiffness)
    diagonal = weights + np.convolve(links, [1, 1]) + np.convolve(bends, [1, 4, 1])
    first = -links - np.convolve(bends, [2, 2])
    sides, blocks = pulls.reshape(count, -1).astype(float), []
    starts = list(range(0, max(count - _BLOCK // 2, 1), _BLOCK))
    carried = np.zeros((2, 2))
    for start, end in zip(starts, [*starts[1:], count], strict=True):
        upper = np.diag(first[start : end - 1], 1) + np.diag(bends[start : end - 2], 2)
        matrix = np.diag(diagonal[start:end]) + upper + upper.T
        matrix[:2, :2] -= carried
        onward = np.zeros((end - start, 2))
        if end < count:
            onward[-2:] = [[stiffness, 0], [first[end - 1], stiffness]]
        solved = np.linalg.solve(matrix, np.hstack([onward, sides[start:end]]))
        sides[start:end], carried = solved[:, 2:], onward.T @ solved[:, :2]
        if end < count:
            sides[end : end + 2] -= onward.T @ solved[:, 2:]
            blocks.append((start, end, solved[:, :2]))
    for start, end, from_next in reversed(blocks):
        sides[start:end] -= from_next @ sides[end : end + 2]
    return sides.reshape(pulls.shape)
