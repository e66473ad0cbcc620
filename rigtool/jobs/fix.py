"""`fix`: repaired copies of models, with no manifest."""

import os
from functools import partial
from pathlib import Path

from msgspec import Struct

from rigtool.batch import SERIAL, Batch, run_batch
from rigtool.edit.options import Repairs
from rigtool.edit.repair import RepairReport, repair
from rigtool.edit.root_bone import ROOT_BONE, add_root_bone, key_root_bone
from rigtool.errors import RigtoolError
from rigtool.files import Paths, StrPath, as_paths, refuse_clashes, sweep
from rigtool.rig.save import encode_glb
from rigtool.seals import filled, with_blank_seal
from rigtool.sources import Sources
from rigtool.ticks import DEFAULT_TICK_RATE
from rigtool.writing import find_obstacles, refuse_obstacles, write_outputs


class FixReport(Struct):
    model: Path
    output: Path | None
    """None in a dry run."""
    repairs: RepairReport
    copies: list[Path] = []
    """Of the file that `force` replaced."""


def fix(
    models: Paths,
    out: StrPath | None = None,
    repairs: Repairs | None = None,
    *,
    dry_run: bool = False,
    force: bool = False,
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
        obstacles = find_obstacles(_output(path, folder) for path in paths)
        if not force:
            refuse_obstacles(obstacles)
    sources.fetch(inputs)
    job = partial(_fix_one, sources, folder, repairs, tick_rate, force=force)
    reports = run_batch(job, paths, batch)
    sweep([folder] if folder else [])
    return reports


def _output(model: Path, folder: Path) -> Path:
    return folder / f"{model.stem}.glb"


def _fix_one(
    sources: Sources,
    folder: Path | None,
    repairs: Repairs,
    tick_rate: int,
    path: Path,
    *,
    force: bool,
) -> FixReport:
    model = sources.load(path)
    earlier = sources.load(Path(repairs.earlier_export)) if repairs.earlier_export else None
    report, removed = repair(model, repairs, tick_rate, path, earlier)
    if repairs.root_bone:
        key_root_bone(model, add_root_bone(model), model.clips, removed)
        report.changes.append(f"put the root motion on the bone {ROOT_BONE}")
    if folder is None:
        return FixReport(path, None, report)
    output, asset = _output(path, folder), model.document.json.setdefault("asset", {})
    asset["generator"] = with_blank_seal(asset.get("generator"))
    glb = filled(output, encode_glb(model))
    refuse_clashes([(path, output)], filter(os.path.exists, model.document.side_files))
    return FixReport(path, output, report, write_outputs({output: glb}, force=force).copies)
