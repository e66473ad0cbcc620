"""`build`: from manifests to the files of a game."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from rigtool.batch import SERIAL, Batch, attempt_all, settle
from rigtool.character.ownership import refuse_foreign_files, refuse_overlaps
from rigtool.character.stamps import current_sidecar
from rigtool.errors import RigtoolError
from rigtool.files import Paths, StrPath, refuse_clashes, sweep, write_files
from rigtool.formats.sidecar import Sidecar
from rigtool.godot.import_settings import exact_import_file
from rigtool.manifest.load import Project, find_manifests, load_project

if TYPE_CHECKING:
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


def build(
    manifests: Paths = (),
    *,
    force: bool = False,
    blender: StrPath | None = None,
    batch: Batch = SERIAL,
) -> list[BuildReport]:
    """Build the manifests, or those in folders. Up-to-date ones are skipped unless `force`."""
    loaded = attempt_all(load_project, find_manifests(manifests), SERIAL)
    projects = [project for project in loaded if isinstance(project, Project)]
    refuse_overlaps(projects)
    built_before = [] if force else [project for project in projects if project.json.exists()]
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
        built = attempt_all(partial(build_project, sources), stale, batch)
        outcomes |= {project.path: each for project, each in zip(stale, built, strict=True)}
    sweep(project.out for project in projects)
    return settle([outcomes[each.path] if isinstance(each, Project) else each for each in loaded])


def build_project(
    sources: "Sources", project: Project, also: dict[Path, bytes] | None = None
) -> BuildReport:
    """Build one character. `also` is written with its files, or not at all."""
    from rigtool.character.assemble import assemble
    from rigtool.character.outputs import render_outputs

    refuse_foreign_files(project)
    character = assemble(project, sources)
    files = render_outputs(character) | exact_import_file(project.glb, character.sidecar)
    refuse_clashes(((project.path, path) for path in files), character.model.document.side_files)
    report = _report(project, character.sidecar, write_files((also or {}) | files))
    report.changes, report.notes = character.repairs.changes, character.repairs.notes
    return report


def _report_if_current(project: Project) -> BuildReport | None:
    sidecar = current_sidecar(project)
    if sidecar is None or exact_import_file(project.glb, sidecar):
        return None
    return _report(project, sidecar, [])


def _report(project: Project, sidecar: Sidecar, written: list[Path]) -> BuildReport:
    counts = len(sidecar.tracks), len(sidecar.states), len(sidecar.hurtboxes)
    return BuildReport(
        sidecar.name, project.path, project.playable_scene, *counts, sidecar.height, written
    )
