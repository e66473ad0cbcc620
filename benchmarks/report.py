"""Results as Markdown."""

import os
import platform
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from cases import Case
from measure import CORES, Result
from targets import Target

HEADER = """\
| Case | Job | Median | Range | Time / first job's | Peak MB | Busy cores | Target |
|---|---|--:|--:|--:|--:|--:|---|"""


def rows(case: Case, results: list[Result]) -> Iterator[str]:
    own = results[0]
    verdicts = "<br>".join(_verdict(target, results) for target in case.targets)
    for result in results:
        name, target = (case.name, verdicts) if result is own else ("", "")
        cells = [name, result.job.label, *_figures(result, own), target]
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def footer(runs: int, versions: list[str]) -> str:
    memory_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return f"""
Runs of each job: {runs}, interleaved; a job with no range ran once. Times are of whole \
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


def _verdict(target: Target, results: list[Result]) -> str:
    by_label = {result.job.label: result for result in results[1:]}
    needed = [results[0], *(by_label[job.label] for job in target.against)]
    if any(result.problem for result in needed):
        return f"{target.text}: not measured"
    met, figure = target.judge(*needed)
    return f"{target.text}: {'met' if met else '**not met**'} ({figure})"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()
