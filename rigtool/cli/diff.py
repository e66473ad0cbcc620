from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from rigtool.jobs.diff import DiffReport, TrackChange


@click.command("diff")
@click.argument("old", type=options.PATH, metavar="OLD.bin")
@click.argument("new", type=options.PATH, metavar="NEW.bin")
@click.option(
    "--scale", type=options.SIZE, metavar="H", help="HurtboxBoneScale. Default: the JSON's, or 1."
)
@click.option("--old-scale", type=options.SIZE, metavar="H", help="OLD's, if it is another.")
@options.tolerance(0.1)
@click.option("--exit-code", is_flag=True, help="Exit with 1 if they differ.")
@options.as_json
def command(old: Path, new: Path, exit_code: bool, as_json: bool, **settings: Any) -> None:
    """Show which tracks moved between two bakes, and how far."""
    report = rigtool.diff(old, new, **settings)
    if as_json:
        print_json(report)
    else:
        _show(report)
    if exit_code and report.differs:
        raise SystemExit(1)


def _show(report: "DiffReport") -> None:
    if report.changed:
        headings = ["track", "frames", "worst mm", "mean mm", "point", "frame"]
        print_table(headings, map(_cells, report.changed))
    lists = {
        "tracks added": report.added,
        "tracks removed": report.removed,
        "points added": report.points_added,
        "points removed": report.points_removed,
    }
    for what, names in lists.items():
        if names:
            say(f"{what}: {', '.join(names)}")
    if report.points_reordered:
        say("points changed places, and a game reads them by index")
    if report.old_scale != report.scale:
        say(f"HurtboxBoneScale changes from {report.old_scale:.4g} to {report.scale:.4g}")
    counts = f"{len(report.changed)} changed, {len(report.unchanged)} unchanged"
    say(f"tracks: {counts}, at scale {report.scale:g}" if report.differs else "no differences")


def _cells(change: "TrackChange") -> list[object]:
    old, new = change.old_frames, change.new_frames
    frames = new if old == new else f"{old} -> {new}"
    return [change.track, frames, change.worst_mm, change.mean_mm, change.point or "", change.frame]
