"""`check`: the faults that Godot keeps quiet about. It needs no outside tool and writes nothing."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from rigtool.batch import SERIAL, Batch, attempt_all
from rigtool.checks.character import Checked, check_character
from rigtool.checks.findings import RULES, CheckReport, Finding, encodable, from_error
from rigtool.checks.models import Game, check_lone_bin, check_model
from rigtool.checks.pairing import Namesakes
from rigtool.checks.skips import Skips
from rigtool.checks.stance import reference_height, roster_height
from rigtool.checks.targets import Targets, binary_scene
from rigtool.errors import BatchError, InputError, RigtoolError, suggest
from rigtool.files import Paths, StrPath, as_paths
from rigtool.manifest.load import Project, load_project
from rigtool.manifest.uses import CodeReader

Result = TypeVar("Result")

_BY_LINE = ("missing-clip", "missing-bone", "missing-state", "scale-mismatch", "pose-drift")
"""Code may make one of these mistakes on many lines, and each needs mending."""


def check(
    paths: Paths = (),
    *,
    model: StrPath | None = None,
    bin: StrPath | None = None,
    visual_scale: float | None = None,
    hurtbox_scale: float | None = None,
    scene: StrPath | None = None,
    bones: Sequence[str] = (),
    tick_rate: int | None = None,
    capsule_height: float | None = None,
    reference_height: float | None = None,
    tolerance_mm: float = 1.0,
    ignore: Collection[str] = (),
    exclude: str | Iterable[str] = (),
    baseline: StrPath | None = None,
    write_baseline: StrPath | None = None,
    batch: Batch = SERIAL,
) -> CheckReport:
    """Check manifests, scenes and folders, and a `model` with its `bin` and `scene`.

    With nothing given, the current folder. If a given file can't be used, the rest are still
    checked, and BatchError is raised with the report as its one result.

    `exclude` holds paths, or patterns as in a .gitignore, to leave out of folders. Findings that
    the file `baseline` lists are waived; `write_baseline` first lists all of today's in a file.
    """
    for rule in ignore:
        if rule not in RULES:
            raise RigtoolError(f"There is no rule {rule!r} to ignore. {suggest(rule, RULES)}")
    if model is None and (visual_scale or hurtbox_scale or capsule_height):
        raise RigtoolError("The scales and the capsule's height describe a model. Pass --model.")
    run = _CheckRun(batch, Skips(exclude))
    for path in as_paths(paths) or ([] if model or bin or scene else [Path()]):
        run.targets.add(path)
    game = Game(visual_scale, hurtbox_scale, capsule_height, tick_rate, bones, tolerance_mm)
    run.check_manifests(tolerance_mm)
    model, bin, scene = (None if path is None else Path(path) for path in (model, bin, scene))
    run.check_given(model, bin, scene, game)
    run.check_the_rest(Game(tick_rate=tick_rate, bones=bones, tolerance_mm=tolerance_mm))

    report, errors = _report(run.checked, reference_height, ignore), run.targets.errors
    report.ignored = list(map(encodable, run.targets.skips.ignored))
    is_too_partial_to_write = write_baseline and errors
    if (known := write_baseline or baseline) and not is_too_partial_to_write:
        from rigtool.checks import baseline as baselines

        if write_baseline:
            baselines.write_baseline(Path(known), report)
        baselines.apply_baseline(Path(known), report)
    if errors:
        raise BatchError(errors, [report]) if run.checked or errors[1:] else errors[0]
    return report


class _CheckRun:
    def __init__(self, batch: Batch, skips: Skips) -> None:
        self.batch, self.targets = batch, Targets(skips)
        self.checked: list[Checked] = []
        self._covered: set[Path] = set()
        self._scenes_of: dict[Path, list[Path]] = {}
        """For each model, the scenes whose trees play it."""

    def check_manifests(self, tolerance_mm: float) -> None:
        loaded = self._each(load_project, self._new(self.targets.manifests), SERIAL)
        projects: list[Project] = list(loaded.values())
        reader = CodeReader()
        subjects = [(project, reader.read(project)) for project in projects]
        if any(project.manifest.existing for project in projects):
            import rigtool.checks.existing  # noqa: F401 (so that workers inherit it)
        outcomes = attempt_all(partial(check_character, tolerance_mm), subjects, self.batch)
        for project, outcome in zip(projects, outcomes, strict=True):
            if isinstance(outcome, RigtoolError):
                self.targets.errors.append(outcome)
                continue
            self.checked.append(outcome)
            if project.manifest.existing:
                self._new([project.source, project.bin, *filter(None, [project.existing_scene])])
                continue
            # Its manifest speaks for these. A scene edited by hand is checked like any other.
            self._new(
                [project.glb, project.bin, project.scene, project.playable_scene, project.tree]
            )
            edited = {Path(each.file) for each in outcome.findings if each.rule == "edited-output"}
            if edited & {project.scene, project.tree} and project.scene.exists():
                self._covered.discard(project.scene.resolve())
                self.targets.scenes.append(project.scene)
                self.targets.met.add(project.scene)

    def check_given(
        self, model: Path | None, bin: Path | None, scene: Path | None, game: Game
    ) -> None:
        if bin and not (model and bin.is_file()):
            self.targets.add(bin)
            bin = None
        if model:
            bins = [bin] if bin else []
            self._new([model, *bins])
            job = partial(check_model, bin, replace(game, scene=scene))
            if result := self._each(job, [model], SERIAL).get(model):
                self.checked += [Checked(model, *result), *(Checked(path, []) for path in bins)]
        if scene:
            self._new([scene])
            self._check_scenes([scene], model)

    def check_the_rest(self, game: Game) -> None:
        self._check_scenes(self._new(self.targets.scenes), None)
        lone_bins = self._check_pairs(self._new(self.targets.bins), game)
        # A game may scale these as it runs, so their heights say nothing about the roster.
        models = self._each(
            partial(check_model, None, game), self._new(self.targets.models), self.batch
        )
        self.checked += [Checked(path, findings) for path, (findings, _) in models.items()]
        bins = self._each(partial(check_lone_bin, game), lone_bins, SERIAL)
        self.checked += [Checked(path, findings) for path, findings in bins.items()]
        self.checked += [Checked(path, [binary_scene(path)]) for path in self.targets.binary_scenes]

    def _check_pairs(self, bins: list[Path], game: Game) -> list[Path]:
        """Compare each .bin with the model of its name. Returns those that have none."""
        targets, pairs = self.targets, dict[Path, tuple[Path, Path | None]]()
        candidates = [*targets.candidates, *targets.models]
        if given := next((each for each in bins if each not in targets.met), None):
            candidates += targets.around(given)
        files = {os.path.abspath(each): each for each in candidates}.values()  # noqa: PTH100
        scenes = Namesakes(each for each in files if each.suffix.lower() == ".tscn")
        models = Namesakes(each for each in files if each.suffix.lower() != ".tscn")
        for bin in bins:
            if model := models.nearest(bin):
                players = self._scenes_of.get(model.resolve(), [])
                pairs[bin] = model, players[0] if len(players) == 1 else scenes.nearest(model)
        compared = self._each(partial(_check_pair, game, pairs), list(pairs), self.batch)
        for bin, findings in compared.items():
            self.checked += [Checked(bin, findings)]
            self.checked += [Checked(model, []) for model in self._new([pairs[bin][0]])]
        return [bin for bin in bins if bin not in pairs]

    def _check_scenes(self, scenes: list[Path], model: Path | None) -> None:
        if scenes:
            from rigtool.checks.scenes import check_scene

            for path, report in self._each(partial(check_scene, model), scenes, self.batch).items():
                self.checked.append(Checked(path, report.findings))
                self.targets.models += report.models
                self.targets.met.update(report.models)
                for each in report.models:
                    self._scenes_of.setdefault(each.resolve(), []).append(path)

    def _new(self, paths: Iterable[Path]) -> list[Path]:
        """Those that nothing has covered yet, however they are spelt. Now they are covered."""
        new = {real: path for path in paths if (real := path.resolve()) not in self._covered}
        self._covered.update(new)
        return list(new.values())

    def _each(
        self, job: Callable[[Path], Result], paths: list[Path], batch: Batch
    ) -> dict[Path, Result]:
        results = {}
        for path, outcome in zip(paths, attempt_all(job, paths, batch), strict=True):
            if not isinstance(outcome, RigtoolError):
                results[path] = outcome
            elif isinstance(outcome, InputError) and path in self.targets.met:
                self.checked.append(Checked(path, [from_error("damaged-file", outcome)]))
            else:
                self.targets.errors.append(outcome)
        return results


def _check_pair(
    game: Game, pairs: dict[Path, tuple[Path, Path | None]], bin: Path
) -> list[Finding]:
    model, scene = pairs[bin]
    return check_model(bin, replace(game, scene=scene, guesses_scales=True), model)[0]


def _report(
    checked: list[Checked], reference_m: float | None, ignore: Collection[str]
) -> CheckReport:
    heights_m = [each.height_m for each in checked if each.height_m]
    reference_m = reference_m or (reference_height(heights_m) if heights_m else None)
    report, seen = CheckReport([]), set()
    for each in checked:
        report.checked.append(encodable(each.path))
        report.footwork += each.footwork
        if each.height_m and reference_m:
            each.findings += roster_height(each.path, each.height_m, reference_m)
        for finding in sorted(each.findings, key=lambda f: (f.severity, f.file, f.line or 0)):
            waivers = {(finding.rule, finding.clip), (finding.rule, None)}
            is_waived = finding.rule in ignore or not waivers.isdisjoint(each.waivers)
            # States can share a track, and scenes a tree.
            line = finding.line if finding.rule in _BY_LINE else None
            if (key := (finding.file, finding.message, line)) not in seen:
                seen.add(key)
                (report.waived if is_waived else report.findings).append(finding)
    return report
