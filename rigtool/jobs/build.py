"""`build`: from manifests to the files of a game."""

import os
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from rigtool.batch import SERIAL, Batch, attempt_all, settle
from rigtool.character.leftovers import remove_leftovers
from rigtool.character.new_clips import unplayed_new_clips
from rigtool.character.ownership import EarlierBuild, journal_path, refuse_overlaps
from rigtool.character.runtime import character_scripts
from rigtool.character.stamps import OutputKeys, current_sidecar, says_the_same
from rigtool.errors import RigtoolError, within_memory
from rigtool.files import Paths, StrPath, refuse_clashes, sweep
from rigtool.formats.sidecar import Sidecar
from rigtool.godot.import_settings import exact_import_file
from rigtool.manifest.load import Project, find_manifests, load_project
from rigtool.writing import Obstacles, merged_obstacles, refuse_obstacles

if TYPE_CHECKING:
    from rigtool.character.assemble import Character
    from rigtool.character.prepare import Prepared
    from rigtool.sources import Sources


class BuildReport(Struct):
    name: str
    manifest: Path
    scene: Path
    tracks: int
    states: int
    hurtboxes: int
    height_m: float
    written: list[Path]
    """Only the files that changed."""
    changes: list[str] = []
    """The repairs made; empty too when the character was up to date."""
    notes: list[str] = []
    copies: list[Path] = []
    """Of the files that `force` replaced."""


def build(
    manifests: Paths = (),
    *,
    force: bool = False,
    blender: StrPath | None = None,
    batch: Batch = SERIAL,
) -> list[BuildReport]:
    """Build the manifests, or those in folders. Up-to-date ones are skipped.

    `force` builds those too, and replaces files that are in the way, keeping a copy of each.
    """
    loaded = attempt_all(load_project, find_manifests(manifests), SERIAL)
    projects = [project for project in loaded if isinstance(project, Project)]
    refuse_overlaps(projects)
    # The characters of a folder share their scripts.
    one_per_folder = {project.out: project for project in projects}
    scripts = {out: character_scripts(project) for out, project in one_per_folder.items()}
    up_to_date = {out for out, own in scripts.items() if all(map(says_the_same, own, own.values()))}
    built_before = [p for p in projects if not force and p.out in up_to_date and p.json.exists()]
    current = attempt_all(_report_if_current, built_before, Batch(batch.workers))
    outcomes: dict[Path, BuildReport | RigtoolError] = {
        each.manifest: each for each in current if isinstance(each, BuildReport)
    }
    if stale := [project for project in projects if project.path not in outcomes]:
        # Imported late: a run with nothing to do needs no numpy.
        import rigtool.character.outputs  # noqa: F401 (so that workers inherit it)
        from rigtool.sources import Sources

        sources = Sources(blender)
        inputs = attempt_all(Project.inputs, stale, SERIAL)
        sources.fetch(path for paths in inputs if isinstance(paths, list) for path in paths)
        # The whole batch stops before any of it is written.
        if not force and len(stale) > 1:
            found = attempt_all(partial(_obstacles, sources), stale, Batch(batch.workers))
            refuse_obstacles(merged_obstacles(found))
        built = attempt_all(partial(build_project, sources, force=force), stale, batch)
        outcomes |= {project.path: each for project, each in zip(stale, built, strict=True)}
        tidy_up(stale, [each for each in built if isinstance(each, BuildReport)])
    outputs = chain(*map(Project.own_outputs, projects), *scripts.values())
    sweep(path.parent for path in outputs)
    return settle([outcomes[each.path] if isinstance(each, Project) else each for each in loaded])


def build_project(
    sources: "Sources",
    project: Project,
    also: dict[Path, bytes] | None = None,
    prepared: "Prepared | None" = None,
    *,
    force: bool,
) -> BuildReport:
    """Build one character. `also` is written with its files, or not at all."""
    if project.manifest.existing:
        from rigtool.jobs.build_existing import build_existing

        return build_existing(project, force=force)
    character, files = _render(sources, project, prepared)
    unplayed = unplayed_new_clips(project, character.sidecar)
    written = EarlierBuild(project).replace((also or {}) | files, force=force)
    report = _report(project, character.sidecar, written.files)
    report.changes, report.notes = character.repairs.changes, character.repairs.notes
    report.notes += unplayed
    report.copies = written.copies
    return report


def tidy_up(projects: list[Project], reports: list[BuildReport]) -> None:
    """Remove the leftovers of the projects that have a report, and say so in it."""
    report_of = {report.manifest: report for report in reports}
    built = [project for project in projects if project.path in report_of]
    for manifest, notes in remove_leftovers(built).items():
        report_of[manifest].notes += notes


def _render(
    sources: "Sources", project: Project, prepared: "Prepared | None" = None
) -> tuple["Character", dict[Path, bytes]]:
    from rigtool.character.assemble import assemble
    from rigtool.character.outputs import render_outputs
    from rigtool.jobs import head_start

    refuse_clashes([(project.path, path) for path in project.own_outputs()], project.inputs())
    with within_memory(project.source):
        character = assemble(project, sources, prepared or head_start.take(project))
        files = render_outputs(character) | exact_import_file(project.glb, character.sidecar)
    side_files = filter(os.path.exists, character.model.document.side_files)
    refuse_clashes(((project.path, path) for path in files), side_files)
    return character, files


def _obstacles(sources: "Sources", project: Project) -> Obstacles:
    """A doubtful file may be just what a build writes. Only then is one made, to find out."""
    if project.manifest.existing:
        from rigtool.jobs.build_existing import existing_obstacles

        return existing_obstacles(project)
    earlier = EarlierBuild(project)
    return earlier.obstacles(_render(sources, project)[1]) if earlier.obstacles() else {}


def _report_if_current(project: Project) -> BuildReport | None:
    sidecar = current_sidecar(project)
    if sidecar is None or exact_import_file(project.glb, sidecar) or journal_path(project).exists():
        return None
    # Another character's build may have given the addon other scripts than this one's scenes name.
    outputs = [*project.own_outputs(), *character_scripts(project)]
    if sidecar.outputs.keys() != set(map(OutputKeys(project).of, outputs)):
        return None
    return _report(project, sidecar, [])


def _report(project: Project, sidecar: Sidecar, written: list[Path]) -> BuildReport:
    counts = len(sidecar.tracks), len(sidecar.states), len(sidecar.hurtboxes)
    return BuildReport(
        sidecar.name, project.path, project.playable_scene, *counts, sidecar.height, written
    )
