"""Running `probe.gd` on an imported scratch project, in several Godots at once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import msgspec
import numpy as np

from rigtool.errors import ToolError
from rigtool.godot.engine import ScratchProject
from rigtool.maths.arrays import Floats
from rigtool.verification.logs import probe_errors
from rigtool.verification.plan import OwnPlan, Plan
from rigtool.verification.trial import Played

_FOLDER = "_rigtool_probe"


def play_plans(
    scratch: ScratchProject, plans: Sequence[Plan | OwnPlan], timeout_s: float, workers: int | None
) -> dict[str, list[str]]:
    """Each Godot takes the next plan when it is free. Returns the errors printed, by plan id."""
    (scratch.root / "plans.json").write_bytes(msgspec.json.encode([plan.id for plan in plans]))
    for plan in plans:
        (scratch.root / f"{plan.id}.plan").write_bytes(msgspec.json.encode(plan))
    (scratch.root / _FOLDER).mkdir()
    for script in files("rigtool.verification").iterdir():
        if script.name.endswith(".gd"):
            (scratch.root / _FOLDER / script.name).write_bytes(script.read_bytes())

    count = min(workers or os.cpu_count() or 1, len(plans))
    with ThreadPoolExecutor(count) as pool:
        probe = f"res://{_FOLDER}/probe.gd"
        runs = [pool.submit(scratch.run_script, probe, timeout_s) for _ in range(count)]
    errors: dict[str, list[str]] = {}
    for stderr in (run.result() for run in runs):
        if not (printed := probe_errors(stderr)):
            last_words = stderr[-500:].strip() or "no output"
            raise ToolError(f"{scratch.godot} did not run the test: {last_words}")
        errors |= printed
    return errors


def read_results(scratch: ScratchProject, plan_id: str) -> tuple[Played, Floats]:
    """What the probe says, and the numbers it recorded. Both are empty if it never finished."""
    result = scratch.root / f"{plan_id}.json"
    if not result.exists():
        return Played(), np.zeros(0)
    played = msgspec.json.decode(result.read_bytes(), type=Played)
    return played, np.fromfile(result.with_suffix(".f32"), "<f4")
