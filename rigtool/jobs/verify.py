"""`verify`: prove in real Godot that the baked points sit on the bones."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from rigtool.batch import SERIAL, attempt_all, settle
from rigtool.checks.importing import check_built_import
from rigtool.errors import InputError, RigtoolError, ToolError
from rigtool.files import Paths, StrPath
from rigtool.formats.sidecar import read_sidecar
from rigtool.godot.engine import ScratchProject, find_godot
from rigtool.godot.project import GodotProject, project_above
from rigtool.manifest.load import Project, find_manifests, load_project
from rigtool.maths.arrays import Floats
from rigtool.verification.built_trial import BuiltTrial
from rigtool.verification.logs import PrintedError, import_errors
from rigtool.verification.own_trial import OwnTrial
from rigtool.verification.probes import play_plans, read_results
from rigtool.verification.staging import Staging
from rigtool.verification.trial import Played, Trial, VerifyReport

TOLERANCE_MM = 1.0
_MOST_LISTED = 5
_MOVES_POINTS = ("import-settings", "import-unknown", "scale-mismatch", "pose-drift", "point-order")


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
        staged = attempt_all(partial(self._stage, staging), list(enumerate(projects)), SERIAL)
        if trials := [each for each in staged if not isinstance(each, RigtoolError)]:
            staging.finish()
            self._play(scratch, trials)
        return {
            project.path: each if isinstance(each, RigtoolError) else each.report
            for project, each in zip(projects, staged, strict=True)
        }

    def _stage(self, staging: Staging, numbered: tuple[int, Project]) -> Trial:
        index, project = numbered
        kind = OwnTrial if project.manifest.existing else BuiltTrial
        return kind(project, staging, f"_rigtool_{index}", self.version, self.tolerance_mm)

    def _play(self, scratch: ScratchProject, trials: list[Trial]) -> None:
        timeout_s = self.timeout_s or 120 + 30 * len(trials)
        with ThreadPoolExecutor(1) as beside:
            # Python works out the answers while Godot imports.
            imported = beside.submit(_import, scratch, timeout_s)
            plans = {trial: trial.plan() for trial in trials}
            importing = imported.result()
        # The longest go first, so that the Godots finish together.
        by_length = sorted(trials, key=lambda trial: -trial.report.ticks)
        playing = play_plans(scratch, [plans[each] for each in by_length], timeout_s, self.workers)
        for trial, plan in plans.items():
            own = [error.text for error in importing if error.is_about(trial.files)]
            _judge(trial, *read_results(scratch, plan.id), own, playing.get(plan.id, []))


def _import(scratch: ScratchProject, timeout_s: float) -> list[PrintedError]:
    errors = list(import_errors(scratch.import_files(timeout_s, verbose=True)))
    # Godot may parse a script before it has imported a font or an image that the script preloads.
    if any("preload" in error.text.lower() for error in errors):
        scratch.forget_imported_scenes()
        errors = list(import_errors(scratch.import_files(timeout_s, verbose=True)))
    return errors


def _judge(
    trial: Trial, played: Played, recorded: Floats, importing: list[str], playing: list[str]
) -> None:
    """`importing` and `playing` are the errors that Godot printed meanwhile."""
    report = trial.report
    report.failures += _first_few(played.faults)
    trial.judge(played, recorded)
    printed = [f"Godot printed while importing: {text}" for text in importing]
    if trial.project.manifest.existing and not played.faults:
        # The game's model may have faults of its meshes. Its bones were measured.
        report.notes += _first_few(printed)
        printed = []
    printed += [f"Godot printed while playing: {text}" for text in playing]
    report.failures += _first_few(printed)
    report.passed = not report.failures
    if not report.passed:
        report.notes += _likely_causes(trial.project)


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
