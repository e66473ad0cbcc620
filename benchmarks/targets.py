"""A case, and what its first job must achieve."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from measure import Job, Result


@dataclass(frozen=True)
class Target:
    text: str
    # Takes the first job's result, then those of `against`; gives (met, the figure).
    judge: Callable[..., tuple[bool, str]]
    against: tuple[Job, ...] = ()


@dataclass(frozen=True)
class Case:
    name: str
    inputs: str  # A key of `inputs.SETS`.
    job: Job
    targets: tuple[Target, ...] = ()
    beside: tuple[Job, ...] = ()  # Timed too, though no target needs them.

    def without_slow_peers(self) -> "Case":
        kept = (each for each in self.targets if not any(job.once for job in each.against))
        return replace(self, targets=tuple(kept))

    @property
    def jobs(self) -> list[Job]:
        """Its own job first, then each other one once."""
        others = [*(job for target in self.targets for job in target.against), *self.beside]
        return [self.job, *{job.label: job for job in others}.values()]


def times_faster(factor: float, what: str, *peers: Job) -> Target:
    def judge(own: Result, *others: Result) -> tuple[bool, str]:
        ratio = min(other.seconds for other in others) / own.seconds
        return ratio >= factor, f"{ratio:.2f}x"

    return Target(f"{factor}x as fast as {what}", judge, peers)


def under_times(factor: float, what: str, *parts: Job) -> Target:
    def judge(own: Result, *others: Result) -> tuple[bool, str]:
        ratio = own.seconds / sum(other.seconds for other in others)
        return ratio < factor, f"{ratio:.2f}x"

    return Target(f"under {factor}x the time of {what}", judge, parts)


def under_seconds(limit: float) -> Target:
    return Target(f"under {limit} s", lambda own: (own.seconds < limit, f"{own.seconds:.2f} s"))


def under_mb(limit: float) -> Target:
    return Target(f"under {limit} MB", lambda own: (own.peak_mb < limit, f"{own.peak_mb:.0f} MB"))


def memory_under_times(factor: float, base: Job) -> Target:
    def judge(own: Result, other: Result) -> tuple[bool, str]:
        ratio = own.peak_mb / other.peak_mb
        return ratio < factor, f"{ratio:.2f}x"

    return Target(f"under {factor}x the memory of {base.label}", judge, (base,))


def writes_only(prefix: str) -> Target:
    def judge(own: Result) -> tuple[bool, str]:
        written = {name for run in own.runs for name in run.written}
        others = sum(not name.startswith(prefix) for name in written)
        return bool(written) and not others, f"{len(written) - others} own files, {others} others"

    return Target("rebuilds only the changed character", judge)


def never_imports(module: str, traced: Job) -> Target:
    def judge(_: Result, trace: Result) -> tuple[bool, str]:
        imported = re.findall(r"\| +([\w.]+)$", trace.runs[0].stderr, re.MULTILINE)
        return bool(imported) and module not in imported, f"{len(imported)} modules"

    return Target(f"imports no {module}", judge, (traced,))
