"""Running `probe.gd` on an imported scratch project, in several Godots at once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import msgspec

from rigtool.errors import ToolError
from rigtool.godot.engine import ScratchProject
from rigtool.verification.logs import probe_errors
from rigtool.verification.own_scene import OwnPlan
from rigtool.verification.plan import Plan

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
            raise ToolError(
                f"{scratch.godot} did not run the test: {stderr[-500:].strip() or 'no output'}"
            )
        errors |= printed
    return errors
