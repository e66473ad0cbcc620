"""A .bin against the bones of its model: the scale first, then offsets, timing and poses."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from rigtool.checks.findings import Finding, found
from rigtool.maths.arrays import Floats, length, unit

SCALE_SLACK = 0.002
_LAG_TICKS = 0.1
_REBAKE = "Bake or build it again from this model."


class Comparison(Struct):
    """`baked` and `drawn` hold the same tracks, as (frames, points, 3) in game metres."""

    file: Path
    points: Sequence[str]
    baked: dict[str, Floats]
    drawn: dict[str, Floats]
    find_rest_hips: Callable[[], Floats]
    """(4, 4), into game metres. Only a fault needs them, and they are slow to find."""
    tick_rate: int
    tolerance_m: float

    def only_offset_m(self) -> float | None:
        """The Y offset, if nothing else parts the two. That is usual, and far quicker to see."""
        gaps = _joined(self.baked) - _joined(self.drawn)
        offset_m = float(gaps[..., 1].mean())
        gaps[..., 1] -= offset_m
        # Well inside the tolerance, or it could hide a scale that is slightly off.
        return offset_m if np.abs(gaps).max() < self.tolerance_m / 10 else None

    def size_ratio(self) -> float:
        """How much larger the .bin is than the model; exactly 1 unless that is beyond doubt."""
        baked, drawn = (spans(_joined(side)) for side in (self.baked, self.drawn))
        telling = drawn > 0.05 * drawn.max(initial=0)
        if not telling.any():
            return 1.0
        ratios = baked[telling] / drawn[telling]
        ratio = float(np.median(ratios))
        # A wrong pose scatters the ratios; a wrong scale moves them all together.
        scatter = float(np.median(np.abs(ratios - ratio)))
        return ratio if ratio > 0 and abs(ratio - 1) > max(SCALE_SLACK, 3 * scatter) else 1.0

    def offset_m(self) -> Floats:
        """(3,) how far most tracks lie from the bones. An odd one, however long, has one vote."""
        own = [_middle(self.baked[name] - self.drawn[name]) for name in self.baked]
        votes = np.sort(own, axis=0)
        # Of two in the middle, take the one nearer zero: their mean would be neither's.
        low, high = votes[(len(own) - 1) // 2], votes[len(own) // 2]
        nearer: Floats = np.where(np.abs(low) < np.abs(high), low, high)
        return nearer

    def drift(self, *, any_height: bool) -> Iterator[Finding]:
        """With `any_height`, a constant vertical offset is the model's Y offset, and no fault."""
        offset_m = self.offset_m()
        gaps = {name: self.baked[name] - self.drawn[name] - offset_m for name in self.baked}
        typical_m = float(np.median(length(_joined(gaps))))
        if typical_m > self.tolerance_m and (turned := self._turned_with_hips(typical_m)):
            yield turned
            return
        aside_m = offset_m * [1, not any_height, 1]
        if is_offset := bool(length(aside_m) > max(self.tolerance_m, typical_m)):
            yield self._constant(aside_m)
        elif length(aside_m) > self.tolerance_m:  # lost in larger faults, so it is part of them
            gaps = {name: gap + aside_m for name, gap in gaps.items()}

        for name, gap in gaps.items():
            shift_m = _middle(gap)
            if length(shift_m) > max(self.tolerance_m, 5 * float(np.median(length(gap - shift_m)))):
                yield self._shifted(name, shift_m, beyond=is_offset)
                gaps[name] = gap - shift_m
        wrong = {name: gap for name, gap in gaps.items() if length(gap).max() > self.tolerance_m}
        lag_ticks, mistimed = self._lag(wrong)
        if mistimed:
            yield self._mistimed(lag_ticks, {name: wrong[name] for name in mistimed})
        for name in wrong:
            if name not in mistimed:
                mm, place = self._worst(wrong[name])
                message = f"{name!r} has a wrong pose: {place} is {mm:.1f} mm off its bone"
                yield self._found(message, mm, name)

    def _found(self, message: str, mm: float, track: str | None = None) -> Finding:
        return found("pose-drift", self.file, message, _REBAKE, clip=track, figure=(mm, "mm"))

    def _worst(self, gap: Floats) -> tuple[float, str]:
        sizes_m = length(gap)
        frame, point = np.unravel_index(sizes_m.argmax(), sizes_m.shape)
        return float(sizes_m.max()) * 1000, f"{self.points[int(point)]} on tick {frame}"

    def _constant(self, offset_m: Floats) -> Finding:
        mm = float(length(offset_m)) * 1000
        message = f"every point is a constant {mm:.0f} mm off its bone ({_axes(offset_m)})"
        if length(offset_m + self.find_rest_hips()[:3, 3] * [1, 0, 1]) < 0.05 * length(offset_m):
            message += ": it was baked in rest-hips space, not in the model's"
        return self._found(message, mm)

    def _shifted(self, track: str, shift_m: Floats, *, beyond: bool) -> Finding:
        mm = float(length(shift_m)) * 1000
        message = f"all of {track!r} is a constant {mm:.0f} mm off the bones ({_axes(shift_m)})"
        return self._found(message + ", besides the whole file's offset" * beyond, mm, track)

    def _turned_with_hips(self, typical_m: float) -> Finding | None:
        """Rest-hips space on a rig whose hips are turned at rest is more than an offset."""
        baked, drawn = _joined(self.baked), _joined(self.drawn)
        gap = baked - drawn @ unit(self.find_rest_hips()[:3, :3].T).T
        if np.median(length(gap - _middle(gap))) > typical_m / 2:
            return None
        mm = float(length(baked - drawn - self.offset_m() * [0, 1, 0]).max()) * 1000
        message = f"it was baked in rest-hips space, which is turned: points are up to {mm:.0f} mm"
        return self._found(f"{message} off their bones", mm)

    def _lag(self, gaps: dict[str, Floats]) -> tuple[float, list[str]]:
        """The ticks by which the tracks lead the model, and the tracks that this explains."""
        steps = {n: np.gradient(self.drawn[n], axis=0) for n in gaps if len(gaps[n]) > 2}
        leads = {n: np.vdot(gaps[n], s) / np.vdot(s, s) for n, s in steps.items() if s.any()}
        lead = float(np.median(list(leads.values()))) if len(leads) > 1 else 0.0
        if abs(lead) < _LAG_TICKS:
            return 0.0, []
        # Such bakes come from a running engine, so they carry its optimizer's error as well.
        slack_m = 0.05 * float(spans(_joined(self.drawn)).max(initial=0))
        return lead, [
            name
            for name, step in steps.items()
            if length(gaps[name]).max() < (abs(lead) + 0.5) * length(step).max() + slack_m
            and length(gaps[name] - lead * step).mean() < slack_m / 4
        ]

    def _mistimed(self, lead_ticks: float, gaps: dict[str, Floats]) -> Finding:
        name = max(gaps, key=lambda each: float(length(gaps[each]).max()))
        mm, place = self._worst(gaps[name])
        ms = abs(lead_ticks) * 1000 / self.tick_rate
        message = (
            f"{len(gaps)} tracks were sampled about {ms:.0f} ms"
            f" too {'late' if lead_ticks > 0 else 'early'}; the worst is {name!r}, where {place}"
            f" is {mm:.0f} mm off its bone"
        )
        return self._found(message, mm)


def _joined(tracks: dict[str, Floats]) -> Floats:
    return np.concatenate(list(tracks.values()))


def _middle(gap: Floats) -> Floats:
    middle: Floats = np.median(gap.reshape(-1, 3), axis=0)
    return middle


def spans(positions: Floats) -> Floats:
    """Lengths that no offset or turn changes: between points, or along a lone point's path."""
    if positions.shape[1] == 1:
        return length(positions - positions.mean(axis=0))
    return length(
        np.concatenate([np.diff(positions, axis=1), positions - positions[:, :1]], axis=1)
    )


def _axes(offset_m: Floats) -> str:
    return ", ".join(f"{a} {round(m * 1000):+}" for a, m in zip("xyz", offset_m, strict=True))
