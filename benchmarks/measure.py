"""Run jobs in turn, each in a folder of its own, and record what they cost."""

import json
import math
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import inputs
from tools import HERE, HOME, JobError, Tools, last_line

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
WORK = HOME / "work"
_TIMEOUT_S = 1800

Step = str | Callable[[Path], None]


@dataclass(frozen=True)
class Job:
    """A command, run in a folder with `models/` and a manifest for each model in `rigs/`.

    In a command, `$models` and `$manifests` list those files, `$out` is a folder to write to,
    `$corpus/GLOB` lists corpus files, and any other `$word` is a property of `Tools`.
    """

    label: str
    command: str
    inputs: str = ""  # A key of `inputs.SETS`, where it isn't the case's.
    setup: tuple[Step, ...] = ()  # Untimed, whenever the folder is laid out.
    # None lays the folder out afresh for each run; steps, even none, keep it between runs.
    between: tuple[Step, ...] | None = None
    env: Mapping[str, str] = field(default_factory=dict)  # For the timed command only.
    sharded: bool = False  # One process a core, each with its share of `$models`.
    self_timed: bool = False  # The last line that it prints is its time in seconds.
    once: bool = False  # Too slow to repeat, or run only for what it prints.

    @property
    def short_label(self) -> str:
        return self.label.removeprefix("rigtool ")


@dataclass(frozen=True)
class Run:
    seconds: float
    process_seconds: float  # The same, unless the job times itself.
    busy_cores: float  # CPU time over wall time, workers included.
    peak_mb: float  # Of the largest single process.
    stderr: str
    written: frozenset[str]  # The files in `rigs/` that it made or touched.


@dataclass
class Result:
    job: Job
    runs: list[Run] = field(default_factory=list)
    problem: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @property
    def peak_mb(self) -> float:
        return max(run.peak_mb for run in self.runs)


def measure(
    jobs: Iterable[Job], default_inputs: str, tools: Tools, runs: int, patience_s: float = math.inf
) -> list[Result]:
    """Interleave the jobs, so that a busy moment on the machine falls on all of them.

    No further round starts once the timed runs have taken `patience_s`.
    """
    results = [Result(job) for job in jobs]
    for turn in range(runs):
        if sum(run.process_seconds for result in results for run in result.runs) > patience_s:
            break
        for result in results:
            job = result.job
            if result.problem or (turn and job.once):
                continue
            its_inputs = job.inputs or default_inputs
            try:
                if job.between is None:
                    folder = _Folder(WORK / "fresh", its_inputs, tools)
                    folder.lay_out(job.setup)
                else:
                    folder = _kept_folder(its_inputs, job.setup, job.between, tools)
                    folder.prepare(job.between)
                result.runs.append(folder.run(job))
            except (JobError, OSError) as error:
                result.problem = f"failed: {error}"
    return results


@cache
def _kept_folder(
    of_inputs: str, setup: tuple[Step, ...], _between: tuple[Step, ...], tools: Tools
) -> "_Folder":
    """Jobs with the same steps share one, since a set-up can take longer than its job."""
    folder = _Folder(WORK / str(_kept_folder.cache_info().currsize), of_inputs, tools)
    folder.lay_out(setup)
    return folder


@dataclass(frozen=True)
class _Folder:
    path: Path
    inputs: str
    tools: Tools

    def lay_out(self, setup: Iterable[Step]) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        (self.path / "models").mkdir(parents=True)
        (self.path / "rigs").mkdir()
        for model in inputs.models(self.inputs):
            # Copies would still be flushing to disk while the job is timed.
            (self.path / "models" / model.name).hardlink_to(model)
            (self.path / "rigs" / f"{model.stem}.rig.toml").write_text(inputs.manifest(model))
        self.prepare(setup)

    def prepare(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, str):
                self.run(Job("", step))
            else:
                step(self.path)

    def run(self, job: Job) -> Run:
        models = sorted(self.path.glob("models/*.glb"))
        # Largest first, dealt round, so that the shares are about even.
        by_size = sorted(models, key=lambda model: -model.stat().st_size)
        shares = [by_size[core::CORES] for core in range(CORES)] if job.sharded else [models]
        commands = [self._words(job.command, share) for share in shares]
        before = self._stamps()
        cost, stdout, stderr = self._time(commands, job.env)
        return Run(
            seconds=float(last_line(stdout)) if job.self_timed else cost["seconds"],
            process_seconds=cost["seconds"],
            busy_cores=cost["cpu_seconds"] / cost["seconds"],
            peak_mb=cost["peak_mb"],
            stderr=stderr,
            written=frozenset(name for name, _ in self._stamps() - before),
        )

    def _words(self, command: str, models: list[Path]) -> list[str]:
        return [str(part) for word in shlex.split(command) for part in self._expand(word, models)]

    def _expand(self, word: str, models: list[Path]) -> Iterable[str | Path]:
        match re.findall(r"^\$(\w+)/?(.*)", word):
            case [("models", _)]:
                return models
            case [("manifests", _)]:
                return sorted(self.path.glob("rigs/*.rig.toml"))
            case [("out", _)]:
                return [self.path / "out"]
            case [("corpus", pattern)]:
                return sorted(inputs.corpus("").glob(pattern))
            case [(tool, below)]:
                return [getattr(self.tools, tool) / below]
        return [word]

    def _stamps(self) -> set[tuple[str, int]]:
        return {(path.name, path.stat().st_mtime_ns) for path in self.path.glob("rigs/[!.]*")}

    def _time(
        self, commands: list[list[str]], env: Mapping[str, str]
    ) -> tuple[dict[str, float], str, str]:
        # Keep Godot's settings and caches out of the user's home.
        private = {f"XDG_{kind}_HOME": str(HOME / "xdg") for kind in ("CONFIG", "DATA", "CACHE")}
        private["RIGTOOL_CACHE"] = str(self.path / "cache")
        (self.path / "stdout").write_text("")
        with subprocess.Popen(
            [sys.executable, "-I", "-S", HERE / "stopwatch.py"],
            cwd=self.path,
            env={**os.environ, **private, **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            process_group=0,
        ) as stopwatch:
            try:
                report, stderr = stopwatch.communicate(json.dumps(commands), _TIMEOUT_S)
            except subprocess.TimeoutExpired:
                raise JobError(f"still running after {_TIMEOUT_S} s") from None
            finally:
                if stopwatch.poll() is None:
                    os.killpg(stopwatch.pid, signal.SIGKILL)
        stdout = (self.path / "stdout").read_text(errors="replace")
        cost = json.loads(report) if report else {"exit": stopwatch.returncode}
        if cost["exit"]:
            raise JobError(f"exit {cost['exit']}: {last_line(stderr) or last_line(stdout)}")
        return cost, stdout, stderr
