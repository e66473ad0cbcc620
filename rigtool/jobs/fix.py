"""`fix`: repaired copies of models, with no manifest."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from rigtool.batch import SERIAL, Batch, run_batch
from rigtool.edit.options import Repairs
from rigtool.edit.repair import RepairReport, repair
from rigtool.edit.root_bone import ROOT_BONE, add_root_bone, key_root_bone
from rigtool.errors import RigtoolError
from rigtool.files import Paths, StrPath, as_paths, refuse_clashes, sweep, write_files
from rigtool.rig.save import encode_glb
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE


class FixReport(Struct):
    model: Path
    output: Path | None
    """None in a dry run."""
    repairs: RepairReport


def fix(
    models: Paths,
    out: StrPath | None = None,
    repairs: Repairs | None = None,
    *,
    dry_run: bool = False,
    tick_rate: int = DEFAULT_TICK_RATE,
    blender: StrPath | None = None,
    batch: Batch = SERIAL,
) -> list[FixReport]:
    """Write `out/<stem>.glb` for each model. With no `repairs`, the safe ones."""
    if out is None and not dry_run:
        raise RigtoolError("fix needs a folder to write to. Pass --out DIR, or --dry-run.")
    folder = None if dry_run or out is None else Path(out)
    paths, sources, repairs = as_paths(models), Sources(blender), repairs or Repairs()
    inputs = paths + as_paths(repairs.earlier_export or ())
    if folder is not None:
        refuse_clashes(((path, _output(path, folder)) for path in paths), inputs)
    sources.fetch(inputs)
    reports = run_batch(partial(_fix_one, sources, folder, repairs, tick_rate), paths, batch)
    sweep([folder] if folder else [])
    return reports


def _output(model: Path, folder: Path) -> Path:
    return folder / f"{model.stem}.glb"


def _fix_one(
    sources: Sources, folder: Path | None, repairs: Repairs, tick_rate: int, path: Path
) -> FixReport:
    model = sources.load(path)
    earlier = sources.load(Path(repairs.earlier_export)) if repairs.earlier_export else None
    report, removed = repair(model, repairs, tick_rate, path, earlier)
    if repairs.root_bone:
        key_root_bone(model, add_root_bone(model), model.clips, removed)
        report.changes.append(f"put the root motion on the bone {ROOT_BONE}")
    if folder is None:
        return FixReport(path, None, report)
    write_files({_output(path, folder): encode_glb(model)})
    return FixReport(path, _output(path, folder), report)
