"""`verify`: prove in real Godot that the baked points sit on the bones."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec import Struct

from rigtool.batch import SERIAL, attempt_all, settle
from rigtool.character.stamps import staleness
from rigtool.checks.drawn import check_drawn
from rigtool.checks.findings import BUILD
from rigtool.checks.importing import check_built_import
from rigtool.checks.tick_rate import check_tick_rate
from rigtool.errors import InputError, RigtoolError, ToolError
from rigtool.files import Paths, StrPath
from rigtool.formats.sidecar import Sidecar, read_sidecar
from rigtool.godot.engine import ScratchProject, find_godot
from rigtool.godot.project import GodotProject, project_above
from rigtool.manifest.load import Project, find_manifests, load_project
from rigtool.maths.arrays import Floats
from rigtool.playback.reader import BakedCharacter
from rigtool.rig.load import load_gltf
from rigtool.verification.bare_tree import plan_bare_tree, played_links
from rigtool.verification.compare import Gap, Kind, Stretch, first_difference, worst_gaps
from rigtool.verification.expected import expected_stretches
from rigtool.verification.fight import Step
from rigtool.verification.logs import import_errors
from rigtool.verification.own_scene import OwnPlan, OwnScene
from rigtool.verification.plan import FIGHT_TICKS, Plan, plan_drives, plan_fight
from rigtool.verification.probes import play_plans
from rigtool.verification.skins import Skins, plan_skins
from rigtool.verification.staging import Staged, Staging

TOLERANCE_MM = 1.0
_MOST_LISTED = 5
_MOVES_POINTS = ("import-settings", "import-unknown", "scale-mismatch", "pose-drift", "point-order")
_IMPORTING = "while importing"
_STOPPED = "Godot stopped before it had played everything"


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


class _Played(Struct):
    """What the probe says of one character, beside the positions."""

    faults: list[str] = []
    has_whole_tree: bool = False
    """Whether the bare tree played all that was planned."""
    fight: list[Any] = []
    """The result of each step."""


class _Copied(Struct):
    """A built character whose files are in the scratch project."""

    id: str
    project: Project
    hero: BakedCharacter
    staged: Staged


class _Trial(Struct):
    """One character on its way through Godot."""

    project: Project
    plan: Plan
    fight: list[Step]
    expected: list[Stretch]
    bones: list[str]
    """As the .bin names its points."""
    files: set[str]
    report: VerifyReport


class _OwnTrial(Struct):
    """The same for a character with `[existing]`."""

    project: Project
    scene: OwnScene
    plan: OwnPlan
    files: set[str]
    report: VerifyReport


def verify(
    manifests: Paths = (),
    *,
    godot: StrPath | None = None,
    tolerance_mm: float = TOLERANCE_MM,
    timeout_s: float | None = None,
    workers: int | None = None,
) -> list[VerifyReport]:
    """Test the built files as they are on disk. One that fails is a report, not an error.

    `workers` is how many Godots may play at once: by default, one a core.
    """
    loaded = attempt_all(_load_built, find_manifests(manifests), SERIAL)
    run = _VerifyRun(*find_godot(godot), tolerance_mm, timeout_s, workers)
    by_home: dict[Path | None, list[Project]] = {}
    for project in loaded:
        if isinstance(project, Project):
            home = project_above(project.source if project.manifest.existing else project.out)
            by_home.setdefault(home.folder if home else None, []).append(project)
    outcomes: dict[Path, VerifyReport | RigtoolError] = {}
    for folder, projects in by_home.items():
        home = GodotProject(folder) if folder else None
        try:
            with TemporaryDirectory(prefix="rigtool-", ignore_cleanup_errors=True) as scratch:
                outcomes |= run.test(projects, home, Path(scratch))
        except OSError as error:
            raise ToolError(
                f"The scratch project for Godot can't be written ({error.strerror})."
                " Check the free space and file size limit of the temporary folder, or set TMPDIR."
            ) from None
        except InputError as error:  # of the project itself, which they all share
            outcomes |= {project.path: error for project in projects}
    return settle([outcomes[each.path] if isinstance(each, Project) else each for each in loaded])


def _load_built(manifest: Path) -> Project:
    project = load_project(manifest)
    needed = [p for p in project.own_outputs() if p != project.export_data]  # 0.1.0 has none
    if missing := next((path for path in needed if not path.exists()), None):
        raise InputError(missing, "this file has not been built", "Run `rigtool build` first.")
    return project


class _VerifyRun(Struct):
    godot: str
    version: str
    tolerance_mm: float
    timeout_s: float | None
    workers: int | None

    def test(
        self, projects: list[Project], home: GodotProject | None, folder: Path
    ) -> dict[Path, VerifyReport | RigtoolError]:
        """The characters of one Godot project: one import, then a script run on each core."""
        scratch = ScratchProject(self.godot, folder)
        staging = Staging(scratch, home)
        outcomes: dict[Path, VerifyReport | RigtoolError] = {}
        copied: list[_Copied | _OwnTrial] = []
        staged = attempt_all(partial(self._stage, staging), list(enumerate(projects)), SERIAL)
        for project, each in zip(projects, staged, strict=True):
            if isinstance(each, RigtoolError):
                outcomes[project.path] = each
            else:
                copied.append(each)
        if not copied:
            return outcomes
        staging.finish()

        timeout_s = self.timeout_s or 120 + 30 * len(copied)
        with ThreadPoolExecutor(1) as beside:
            # Python works out the answers while Godot imports.
            import_log = beside.submit(scratch.import_files, timeout_s, verbose=True)
            trials = [self._plan(each) if isinstance(each, _Copied) else each for each in copied]
            importing = list(import_errors(import_log.result()))
        # The longest go first, so that the Godots finish together.
        plans = [trial.plan for trial in sorted(trials, key=lambda trial: -trial.report.ticks)]
        playing = play_plans(scratch, plans, timeout_s, self.workers)
        for trial in trials:
            printed = [f"{_IMPORTING}: {e.text}" for e in importing if e.is_about(trial.files)]
            printed += [f"while playing: {text}" for text in playing.get(trial.plan.id, [])]
            self._judge(trial, scratch.root, printed)
        return outcomes | {trial.project.path: trial.report for trial in trials}

    def _stage(self, staging: Staging, numbered: tuple[int, Project]) -> _Copied | _OwnTrial:
        index, project = numbered
        name = f"_rigtool_{index}"
        if project.manifest.existing:
            return self._stage_own(OwnScene(project, staging, name))
        hero = BakedCharacter(project.json, check_hashes=False)
        return _Copied(name, project, hero, staging.add(project, name))

    def _plan(self, copied: _Copied) -> _Trial:
        project, hero, staged = copied.project, copied.hero, copied.staged
        sidecar, fight = hero.sidecar, plan_fight(hero)
        tree, drives = plan_bare_tree(sidecar), plan_drives(sidecar)
        ticks = tree.ticks + sum(drive.ticks for drive in drives) + FIGHT_TICKS * bool(fight)
        counts = len(sidecar.states), len(played_links(sidecar)), ticks
        report = VerifyReport(sidecar.name, project.path, self.version, False, *counts)
        _judge_set_up(project, sidecar, report)
        try:
            model = load_gltf(project.glb)
            report.failures += [each.message for each in check_drawn(model, BUILD)]
            skins = plan_skins(model, sidecar, self.tolerance_mm)
        except InputError as error:
            skins = Skins(self.tolerance_mm / 1000)
            report.failures.append(str(error))
        scenes = staged.folder + project.scene.name, staged.folder + project.playable_scene.name
        calls = [Step(step.call, step.fighter, step.arguments) for step in fight]
        plan = Plan(
            copied.id, *scenes, sidecar.tick_rate, sidecar.points, tree, skins, drives, calls
        )
        expected = expected_stretches(hero, plan, fight)
        return _Trial(project, plan, fight, expected, hero.bake.points, staged.files, report)

    def _stage_own(self, scene: OwnScene) -> _OwnTrial:
        project, frames = scene.project, scene.plan.frames
        counts = len(frames), 0, sum(frames.values())
        report = VerifyReport(project.manifest.name, project.path, self.version, False, *counts)
        report.failures += [*_tick_rate_faults(project), *scene.failures]
        return _OwnTrial(project, scene, scene.plan, scene.files, report)

    def _judge(self, trial: _Trial | _OwnTrial, root: Path, printed: list[str]) -> None:
        plan, report = trial.plan, trial.report
        result, played, recorded = root / f"{plan.id}.json", _Played(), np.zeros(0)
        if result.exists():
            played = msgspec.json.decode(result.read_bytes(), type=_Played)
            recorded = np.fromfile(result.with_suffix(".f32"), "<f4")
        report.failures += _first_few(played.faults)
        if isinstance(trial, _Trial):
            self._judge_built(trial, played, recorded)
        elif not played.faults:
            self._judge_own(trial, recorded)
            # The game's model may have faults of its meshes. Its bones were measured.
            importing = [error for error in printed if error.startswith(_IMPORTING)]
            report.notes += _first_few([f"Godot printed {error}" for error in importing])
            printed = [error for error in printed if error not in importing]
        report.failures += _first_few([f"Godot printed {error}" for error in printed])
        report.passed = not report.failures
        if not report.passed:
            report.notes += _likely_causes(trial.project)

    def _judge_own(self, trial: _OwnTrial, recorded: Floats) -> None:
        report = trial.report
        report.worst = gap = trial.scene.worst_gap(recorded)
        if gap is None and not report.failures:
            report.failures.append(_STOPPED)
        elif gap and gap.mm > self.tolerance_mm:
            report.failures.append(f"the baked data is off by {gap}")

    def _judge_built(self, trial: _Trial, played: _Played, recorded: Floats) -> None:
        report, gaps = trial.report, worst_gaps(trial.expected, recorded, trial.bones)
        if played.has_whole_tree:
            worst = [gaps.worst.get(kind) for kind in get_args(Kind)]
            report.worst, report.worst_fade, report.worst_blend, report.worst_fight = worst
            wrong = (gap for gap in worst if gap and gap.mm > self.tolerance_mm)
            report.failures += [f"the baked data is off by {gap}" for gap in wrong]
        if not gaps.is_whole:
            report.failures += [] if played.faults else [_STOPPED]
        elif fault := first_difference(trial.fight, played.fight, self.tolerance_mm / 1000):
            report.failures.append(
                f"the driver leaves the server's rules in a random fight: {fault}"
            )


def _judge_set_up(project: Project, sidecar: Sidecar, report: VerifyReport) -> None:
    """What playing can't show: that these are the manifest's files, and the project's rate."""
    report.failures += _tick_rate_faults(project)
    try:
        stale = staleness(project, sidecar)
    except InputError as error:
        report.failures.append(f"the build can't be compared with its sources: {error}")
        return
    changed = stale.inputs
    if not project.source.exists():  # a game may be tested without its sources
        changed = [path for path in changed if path.exists()]
        report.notes.append(f"{project.source.name} is missing, so it was not compared")
    if changed:
        names = ", ".join(path.name for path in changed)
        report.failures.append(
            f"the build is stale: it wasn't made from {names} as it is now. {BUILD}"
        )
    for path in stale.outputs:
        # The JSON is what the rest is compared with. Playing judges any other edit.
        listed = report.failures if path == project.json else report.notes
        listed.append(f"{path.name} has changed since the build")


def _tick_rate_faults(project: Project) -> list[str]:
    if any(waiver.rule == "tick-rate" for waiver in project.manifest.waive):
        return []
    return [f"{each.message}. {each.fix}" for each in check_tick_rate(project)]


def _likely_causes(project: Project) -> list[str]:
    if project.manifest.existing:
        from rigtool.jobs.check import check

        findings = [each for each in check(project.path).findings if each.rule in _MOVES_POINTS]
    else:
        findings = check_built_import(project.glb, read_sidecar(project.json))
    return [f"{Path(each.file).name}: {each.message}" for each in findings]


def _first_few(faults: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(faults))
    more = len(distinct) - _MOST_LISTED
    return distinct if more < 2 else [*distinct[:_MOST_LISTED], f"and {more} more faults"]
