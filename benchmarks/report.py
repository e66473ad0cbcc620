"""Results as Markdown."""

import os
import platform
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from goals import GOALS
from measure import CORES, Result
from targets import Case

_MOST_FIGURES = 12
HEADER = """\
| Case | Job | Median | Range | Time / first job's | Peak MB | Busy cores | Target |
|---|---|--:|--:|--:|--:|--:|---|"""


@dataclass(frozen=True)
class Verdict:
    case: str
    target: str
    is_met: bool
    figure: str

    def __str__(self) -> str:
        return f"{self.target}: {'met' if self.is_met else '**not met**'} ({self.figure})"


def judge(case: Case, results: list[Result]) -> list[Verdict]:
    by_label = {result.job.label: result for result in results[1:]}
    verdicts = []
    for target in case.targets:
        needed = [results[0], *(by_label[job.label] for job in target.against)]
        has_failed = any(result.problem for result in needed)
        outcome = (False, "a job failed") if has_failed else target.judge(*needed)
        verdicts.append(Verdict(case.name, target.text, *outcome))
    return verdicts


def rows(case: Case, results: list[Result], verdicts: list[Verdict]) -> Iterator[str]:
    own = results[0]
    for result in results:
        name, target = (case.name, "<br>".join(map(str, verdicts))) if result is own else ("", "")
        cells = [name, result.job.label, *_figures(result, own), target]
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def headlines(verdicts: list[Verdict]) -> Iterator[str]:
    """A row for each goal that any of these bear on. Of many figures, only the misses show."""
    if any(goal.rests_on(each.case) for goal in GOALS for each in verdicts):
        yield "\n| Job | Target | Met | Figures |\n|---|---|---|---|"
    for goal in GOALS:
        if own := [each for each in verdicts if goal.rests_on(each.case)]:
            missed = [each for each in own if not each.is_met]
            met = f"**{len(own) - len(missed)} of {len(own)}**" if missed else f"all {len(own)}"
            shown = own if len(own) <= _MOST_FIGURES else missed
            figures = "<br>".join(f"{each.case}: {each}" for each in shown)
            yield f"| {goal.job} | {goal.target} | {met} | {figures} |"


def footer(runs: int, versions: list[str]) -> str:
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return f"""
Runs of each job: up to {runs}, interleaved; a job with no range ran once. Times are of whole \
processes, except for calls of the API. Peak MB is that of the largest single process: each \
worker may use as much again. Busy cores is CPU time over wall time, workers included.

Hardware: {_processor()}, {CORES} cores, {memory_gb:.0f} GB, {platform.system()}.
Versions: {", ".join(versions)}."""


def _figures(result: Result, own: Result) -> list[str]:
    if result.problem:
        return [result.problem, "", "", "", ""]
    unit, per_second = ("ms", 1e3) if result.seconds >= 1e-3 else ("µs", 1e6)
    times = [run.seconds * per_second for run in result.runs]
    digits = 1 if min(times) < 100 else 0
    return [
        f"{result.seconds * per_second:.{digits}f} {unit}",
        f"{min(times):.{digits}f} to {max(times):.{digits}f}" if len(times) > 1 else "",
        "" if result is own or own.problem else f"{result.seconds / own.seconds:.2f}x",
        f"{result.peak_mb:.0f}",
        f"{statistics.median(run.busy_cores for run in result.runs):.1f}",
    ]


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()
