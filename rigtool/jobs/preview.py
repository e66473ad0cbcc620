"""`preview`: a page to scrub a character's moves in, or a contact sheet of them."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from rigtool.errors import InputError, suggest, within_memory
from rigtool.files import StrPath, as_patterns, refuse_clashes
from rigtool.jobs.frames import frame_data_of
from rigtool.manifest.load import Project, load_project
from rigtool.rig.sampler import pose_matrices
from rigtool.seals import sealed_page, sealed_png
from rigtool.viewer import VIEWS
from rigtool.viewer.meshes import Look, load_look
from rigtool.viewer.simplify import PAGE_DETAIL, SHEET_DETAIL, Detail, simplify
from rigtool.viewer.stage import Stage, load_stage
from rigtool.writing import find_obstacles, refuse_obstacles, write_outputs


class PreviewReport(Struct):
    output: Path
    size_bytes: int
    is_built: bool
    """False if the character was assembled in memory, for want of built files."""
    ticks: dict[str, list[int]]
    """Those on the sheet, by move; a blend's later points as `STATE/TRACK`. Empty for a page."""
    notes: list[str]
    copies: list[Path] = []
    """Of the file that was replaced, unless it was sure to be an untouched preview."""


def preview(
    manifest: StrPath,
    *,
    out: StrPath | None = None,
    sheet: bool | str = False,
    cells: int | None = None,
    view: str = "side",
    exclude: str | Iterable[str] = (),
    force: bool = False,
    blender: StrPath | None = None,
) -> PreviewReport:
    """Write one offline HTML page of the built files as they are on disk.

    With `sheet`, write a PNG instead: of every move, or of the one named. It has `cells` pictures
    a move, seen from `view`. `out` is a file or a folder. `exclude` holds names or globs of
    meshes to leave out.
    """
    project = load_project(Path(manifest))
    if view not in VIEWS:
        raise InputError(project.path, f"there is no view {view!r}", suggest(view, VIEWS))
    output = _output_path(project, out, sheet)
    refuse_clashes(
        [(project.path, output)], [project.path, *project.inputs(), *project.own_outputs()]
    )
    force = force or _is_unsealed_preview(output)
    if not force:
        refuse_obstacles(find_obstacles([output]))
    patterns = as_patterns(exclude)
    with within_memory(project.source):
        stage = load_stage(project, blender)
        look = _look(stage, patterns, SHEET_DETAIL if sheet else PAGE_DETAIL)
        if sheet:
            png, ticks = _sheet(stage, look, None if sheet is True else sheet, cells, view)
            data = sealed_png(output, png)
        else:
            data, ticks = sealed_page(output, _page(stage, look, patterns)), {}
    copies = write_outputs({output: data}, force=force).copies
    return PreviewReport(output, len(data), stage.is_built, ticks, stage.notes, copies)


def _look(stage: Stage, exclude: list[str], detail: Detail) -> Look:
    look = load_look(stage.model, exclude, stage.notes)
    meshes = simplify(look.meshes, pose_matrices(stage.model.skeleton), detail)
    # A sheet's pictures are too small to tell.
    if detail is PAGE_DETAIL and meshes is not look.meshes:
        drawn, whole = (sum(len(m.triangles) for m in each) for each in (meshes, look.meshes))
        stage.notes.append(f"The body is drawn with {drawn:,} of its {whole:,} triangles.")
    return Look(meshes, look.images)


def _page(stage: Stage, look: Look, exclude: list[str]) -> bytes:
    from rigtool.fitting.coverage import measure_coverage
    from rigtool.jobs.check import check
    from rigtool.viewer.page import render_page

    character = stage.as_shown()
    findings = None
    if not stage.is_stale:  # else they would be about another version than the one shown
        found = check([stage.project.path]).findings
        findings = [replace(each, file=Path(each.file).name) for each in found]
    reports = {
        "frameData": [
            asdict(row) | {"active": row.active_text()} for row in frame_data_of(stage.sidecar)
        ],
        "coverage": measure_coverage(character, exclude) if character else None,
        "findings": findings,
    }
    return render_page(stage, look, reports)


def _sheet(
    stage: Stage, look: Look, move: str | None, cells: int | None, view: str
) -> tuple[bytes, dict[str, list[int]]]:
    from rigtool.viewer.sheet import render_sheet
    from rigtool.viewer.strips import plan_sheet

    strips = plan_sheet(stage, move, cells)
    summaries = {row.move: row.summary() for row in frame_data_of(stage.sidecar)}
    shown: dict[str, list[int]] = {}
    for entry, ticks in strips:
        is_later_point = entry.name in shown
        shown[f"{entry.name}/{entry.state.tracks[0]}" if is_later_point else entry.name] = ticks
    return render_sheet(stage, look, strips, view, summaries), shown


def _output_path(project: Project, out: StrPath | None, sheet: bool | str) -> Path:
    move = "_" + re.sub(r"[^\w-]", "_", sheet)[:40] if isinstance(sheet, str) else ""
    default = project.output(f"{move}_sheet.png" if sheet else "_preview.html")
    path = project.out if out is None else Path(out)
    if out is None or not path.suffix or path.is_dir():
        return path / default.name
    if path.suffix.lower() != default.suffix:
        cause = f"this preview is a {default.suffix} file"
        raise InputError(path, cause, f"End the name with {default.suffix}, or name a folder.")
    return path


def _is_unsealed_preview(output: Path) -> bool:
    """0.1.0 named itself near the start, which can't show an edit: so a copy is kept."""
    try:
        with output.open("rb") as file:
            start = file.read(300)
    except OSError:
        return False
    return b"rigtool 0.1.0" in start and b"rigtool seal" not in start
