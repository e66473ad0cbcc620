"""What `check` reports, and the name and severity of every rule."""

import os
from typing import Literal

from msgspec import Struct

from rigtool.errors import InputError, format_key
from rigtool.files import StrPath

Severity = Literal["error", "warning"]

BUILD = "Run `rigtool build`."

RULES: dict[str, Severity] = {
    "missing-clip": "error",
    "missing-bone": "error",
    "clip-renamed": "warning",
    "clip-loops": "warning",
    "clip-collision": "warning",
    "scale-mismatch": "error",
    "pose-drift": "error",
    "point-order": "error",
    "missing-track": "error",
    "extra-track": "warning",
    "damaged-bin": "error",
    "import-settings": "warning",
    "import-unknown": "warning",
    "not-importable": "error",
    "unmoved-mesh": "error",
    "tick-rate": "error",
    "old-godot": "error",
    "not-built": "warning",
    "build-fails": "error",
    "stale-output": "error",
    "edited-output": "error",
    "damaged-file": "error",
    "unknown-waiver": "error",
    "dead-pattern": "error",
    "not-checked": "warning",
    "missing-state": "error",
    "duplicate-transition": "error",
    "unreachable-state": "warning",
    "unknown-parameter": "error",
    "second-tree": "error",
    "bad-node-path": "error",
    "missing-resource": "error",
    "degenerate-blend": "error",
    "broken-connection": "error",
    "broken-loop": "error",
    "roster-height": "warning",
    "capsule-height": "warning",
    "wrong-height": "warning",
    "off-origin": "warning",
    "shapes-misfit": "warning",
    "feet-off-ground": "warning",
    "wrong-facing": "warning",
    "root-travel": "warning",
    "loop-pop": "warning",
    "foot-slide": "warning",
    "floor-penetration": "warning",
    "loop-stall": "warning",
    "wrong-ending": "error",
    "move-speed": "warning",
    "window-outside-move": "error",
    "window-misses-reach": "warning",
    "hitbox-tunnels": "warning",
}


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    file: str
    line: int | None
    message: str
    fix: str
    clip: str | None = None
    """The clip, track or move that it is about."""
    measured: float | None = None
    unit: str | None = None
    """Of `measured`: mm, m, x (a ratio), ticks or degrees."""
    tick: int | None = None
    """Where in `clip` to look."""

    def fails(self, *, strict: bool) -> bool:
        """No file shows whether a game uses an Arena, so `hitbox-tunnels` only ever advises."""
        return self.severity == "error" or (strict and self.rule != "hitbox-tunnels")

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.severity}: {self.message} [{self.rule}]"


class TrackFootwork(Struct, frozen=True):
    file: str
    """The manifest."""
    track: str
    slide_mm: float
    sunk_mm: float


class CheckReport(Struct):
    findings: list[Finding]
    waived: list[Finding] = []
    checked: list[str] = []
    """The manifests, scenes, models and bakes that were looked at."""
    ignored: list[str] = []
    """The folders that were left out for a .gdignore or a .gitignore."""
    mended: int = 0
    """How many entries of the baseline no finding matched."""
    footwork: list[TrackFootwork] = []
    """How far the feet of each track slide and sink, whether or not that is a finding."""

    def passed(self, *, strict: bool = False) -> bool:
        """With `strict`, warnings fail too."""
        return not any(each.fails(strict=strict) for each in self.findings)


def found(
    rule: str,
    file: StrPath,
    message: str,
    fix: str,
    *,
    line: int | None = None,
    clip: str | None = None,
    tick: int | None = None,
    figure: tuple[float, str] | None = None,
) -> Finding:
    """A finding with its rule's severity. `figure` is the measured value and its unit."""
    measured, unit = (float(f"{figure[0]:.5g}"), figure[1]) if figure else (None, None)
    texts = encodable(message), encodable(fix), clip and encodable(clip)
    return Finding(rule, RULES[rule], encodable(_direct(file)), line, *texts, measured, unit, tick)


def _direct(file: StrPath) -> StrPath:
    """Without the detour of `rigs/../data`, which keeps an annotation off its line."""
    if os.pardir not in os.fspath(file):
        return file
    short = os.path.normpath(file)
    return short if os.path.realpath(short) == os.path.realpath(file) else file


def from_error(rule: str, error: InputError) -> Finding:
    message = f"{format_key(error.key)}: {error.cause}" if error.key else error.cause
    return found(rule, error.file, message, error.fix, line=error.line)


def encodable(text: object) -> str:
    """File names and Godot's escapes can hold lone surrogates, which JSON and XML can't."""
    return str(text).encode(errors="backslashreplace").decode()
