"""`verify`: prove in real Godot that the baked points sit on the bones."""

import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from msgspec import Struct

from rigtool.batch import SERIAL, attempt_all, settle
from rigtool.character.stamps import staleness
from rigtool.errors import InputError, RigtoolError, ToolError
from rigtool.files import Paths, StrPath
from rigtool.godot.engine import ScratchProject, find_godot
from rigtool.godot.import_settings import read_import_settings
from rigtool.manifest.load import Project, find_manifests, load_project
from rigtool.playback.reader import BakedCharacter
from rigtool.verification.compare import Gap, recorded_ticks, worst_gaps
from rigtool.verification.plan import Plan, plan_drives, plan_runs
from rigtool.verification.staging import stage

TOLERANCE_MM = 1.0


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
    """Between the reader's mix and Godot."""
    worst_blend: Gap | None = None
    failures: list[str] = []
    notes: list[str] = []


def verify(
    manifests: Paths = (),
    *,
    godot: StrPath | None = None,
    tolerance_mm: float = TOLERANCE_MM,
    timeout_s: float | None = None,
) -> list[VerifyReport]:
    """Test the built files as they are on disk. One that fails is a report, not an error."""
    paths = find_manifests(manifests)
    executable, version = find_godot(godot)
    with TemporaryDirectory(prefix="rigtool-", ignore_cleanup_errors=True) as folder:
        scratch = ScratchProject(executable, Path(folder))
        staged = attempt_all(
            lambda each: _stage(scratch.root, *each), list(enumerate(paths)), SERIAL
        )
        plans = [each[1] for each in staged if not isinstance(each, RigtoolError)]
        errors = _play(scratch, plans, timeout_s or 120 + 30 * len(plans)) if plans else {}
        return settle(
            [
                each
                if isinstance(each, RigtoolError)
                else _judge(*each, scratch.root, errors.get(each[1].id, []), version, tolerance_mm)
                for each in staged
            ]
        )


def _stage(root: Path, index: int, manifest: Path) -> tuple[Project, Plan]:
    project, name = load_project(manifest), f"_rigtool_{index}"
    if missing := next((path for path in project.own_outputs() if not path.exists()), None):
        raise InputError(missing, "this file has not been built", "Run `rigtool build` first.")
    sidecar, folder = (
        BakedCharacter(project.json, check_hashes=False).sidecar,
        stage(project, root, name),
    )
    scenes = folder + project.scene.name, folder + project.playable_scene.name
    return project, Plan(
        name, *scenes, sidecar.tick_rate, sidecar.points, plan_runs(sidecar), plan_drives(sidecar)
    )


def _play(scratch: ScratchProject, plans: list[Plan], timeout_s: float) -> dict[str, list[str]]:
    """One import and one script run. Returns the errors that Godot printed for each plan."""
    scratch.import_files(timeout_s)
    (scratch.root / "plan.json").write_bytes(msgspec.json.encode(plans))
    (scratch.root / "_probe.gd").write_bytes(
        (files("rigtool.verification") / "probe.gd").read_bytes()
    )
    stderr = scratch.run_script("res://_probe.gd", timeout_s)
    _, *parts = re.split(r"^@character (\w+)\r?$", stderr, flags=re.MULTILINE)
    if not parts:
        raise ToolError(
            f"{scratch.godot} did not run the test: {stderr[-500:].strip() or 'no output'}"
        )
    return {
        name: list(dict.fromkeys(re.findall(r"^(?:SCRIPT )?ERROR: (.*?)\r?$", text, re.MULTILINE)))
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    }


def _judge(
    project: Project, plan: Plan, root: Path, errors: list[str], version: str, tolerance_mm: float
) -> VerifyReport:
    character = BakedCharacter(project.json, check_hashes=False)
    sidecar = character.sidecar
    ticks = sum(run.ticks for run in plan.runs) + sum(drive.ticks for drive in plan.drives)
    counts = len(sidecar.states), len(sidecar.transitions), ticks
    report = VerifyReport(sidecar.name, project.path, version, False, *counts)

    result, shape = root / f"{plan.id}.json", (recorded_ticks(plan), len(plan.points), 3)
    recorded = np.fromfile(result.with_suffix(".f32"), "<f4") if result.exists() else np.zeros(0)
    report.failures = msgspec.json.decode(result.read_bytes()) if result.exists() else []
    if recorded.size == np.prod(shape):
        gaps = worst_gaps(character, plan, recorded.reshape(shape))
        report.worst, report.worst_fade, report.worst_blend = gaps
        report.failures += [
            f"the baked data is off by {gap}" for gap in gaps if gap and gap.mm > tolerance_mm
        ]
    elif not report.failures:
        report.failures.append("Godot stopped before it had played everything")
    report.failures += [f"Godot printed: {error}" for error in errors[:5]]
    report.passed = not report.failures
    report.notes = _likely_causes(project, character)
    return report


def _likely_causes(project: Project, character: BakedCharacter) -> list[str]:
    notes = []
    try:
        wrong = read_import_settings(project.glb).inexact(character.sidecar.tick_rate)
        notes += [
            f"{project.glb.name}.import should have {k} = {str(v).lower()}"
            for k, v in wrong.items()
        ]
    except InputError as error:
        notes.append(str(error))
    with suppress(InputError):  # verifying doesn't need the sources
        stale = staleness(project, character.sidecar)
        notes += [
            f"{path.name} has changed since the build" for path in (*stale.inputs, *stale.outputs)
        ]
    return notes
