"""A list of the findings that a project has already, so that only new ones fail."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from rigtool.checks.findings import CheckReport, Finding
from rigtool.errors import InputError
from rigtool.files import read_text, relative_path
from rigtool.writing import find_obstacles, write_outputs

_FIGURE = re.compile(r"('[^']*')|(?<![\w.])[-+]?\d[\d.e+-]*")
_GROWTH = 0.1
"""A figure may grow by this share before its finding counts as new."""


class Known(Struct, frozen=True, omit_defaults=True):
    """It has no line, so that it outlasts edits above it."""

    file: str
    """From the baseline's folder."""
    rule: str
    message: str
    measured: float | None = None
    unit: str | None = None

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.file, self.rule, _FIGURE.sub(lambda match: match[1] or "", self.message)

    def covers(self, other: "Known") -> bool:
        if self.measured is None or other.measured is None:
            return True
        if self.unit == "x":  # a ratio can be wrong either way
            return abs(other.measured - self.measured) <= _GROWTH * abs(self.measured)
        return abs(other.measured) <= (1 + _GROWTH) * abs(self.measured)


class Baseline(Struct):
    rigtool_baseline: int
    findings: list[Known]


def write_baseline(path: Path, report: CheckReport) -> None:
    entries = sorted((_known(path, each) for each in report.findings), key=lambda k: k.identity)
    data = msgspec.json.format(msgspec.json.encode(Baseline(1, entries))) + b"\n"
    obstacles = find_obstacles([path], lambda _, old: b'"rigtool_baseline"' in old)
    if obstacles:
        raise InputError(path, "this file is not a baseline, so it was kept", "Name another.")
    write_outputs({path: data}, obstacles)


def apply_baseline(path: Path, report: CheckReport) -> None:
    """Each entry waives one finding."""
    try:
        entries = msgspec.json.decode(read_text(path), type=Baseline).findings
    except (msgspec.DecodeError, RecursionError) as error:
        fix = "Write it again with --write-baseline."
        raise InputError(path, f"this is not a baseline: {error}", fix) from None
    unused: dict[object, list[Known]] = {}
    for entry in entries:
        unused.setdefault(entry.identity, []).append(entry)
    findings, report.findings = report.findings, []
    for finding in findings:
        known = _known(path, finding)
        alike = unused.get(known.identity, [])
        if match := next((each for each in alike if each.covers(known)), None):
            alike.remove(match)
        (report.waived if match else report.findings).append(finding)
    report.mended = sum(map(len, unused.values()))


def _known(baseline: Path, finding: Finding) -> Known:
    file = relative_path(Path(finding.file), baseline.parent)
    return Known(file, finding.rule, finding.message, finding.measured, finding.unit)
