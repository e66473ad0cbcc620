"""One character on its way through Godot, and the report on it."""

from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from rigtool.checks.tick_rate import check_tick_rate
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats
from rigtool.verification.compare import Gap
from rigtool.verification.plan import OwnPlan, Plan

STOPPED = "Godot stopped before it had played everything"


class VerifyReport(Struct):
    name: str
    manifest: Path
    godot: str
    """Its version."""
    passed: bool
    states: int
    transitions: int
    ticks: int
    worst: Gap | None = None
    """Between the .bin and Godot, outside fades and blends."""
    worst_fade: Gap | None = None
    """Between Python's mix, and Godot's bones or the GDScript reader's points."""
    worst_blend: Gap | None = None
    worst_fight: Gap | None = None
    """The same in a random fight, with layers, aim, speeds, freezes and restores."""
    failures: list[str] = []
    notes: list[str] = []


class Played(Struct):
    """What the probe says of one character, beside the positions."""

    faults: list[str] = []
    has_whole_tree: bool = False
    """Whether the bare tree played all that was planned."""
    fight: list[Any] = []
    """The result of each step."""


class Trial(Protocol):
    """Making one puts the character's files into the scratch project."""

    project: Project
    report: VerifyReport
    files: set[str]
    """The `res://` path of each."""

    def plan(self) -> Plan | OwnPlan:
        """Also works out the answers, which Godot is never given."""

    def judge(self, played: Played, recorded: Floats) -> None:
        """Put the gaps and failures into the report."""


def tick_rate_faults(project: Project) -> list[str]:
    if any(waiver.rule == "tick-rate" for waiver in project.manifest.waive):
        return []
    return [f"{each.message}. {each.fix}" for each in check_tick_rate(project)]


def gap_faults(report: VerifyReport, tolerance_mm: float) -> list[str]:
    gaps = report.worst, report.worst_fade, report.worst_blend, report.worst_fight
    return [f"the baked data is off by {gap}" for gap in gaps if gap and gap.mm > tolerance_mm]
