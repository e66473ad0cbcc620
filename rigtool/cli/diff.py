from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from rigtool.jobs.diff import DiffReport


@click.command("diff")
@click.argument("old", type=options.PATH, metavar="OLD.bin")
@click.argument("new", type=options.PATH, metavar="NEW.bin")
@click.option(
    "--scale", type=options.SIZE, metavar="H", help="HurtboxBoneScale. Default: the JSON's, or 1."
)
@click.option("--old-scale", type=options.SIZE, metavar="H", help="OLD's, if it is another.")
@click.option(
    "--tolerance",
    "tolerance_mm",
    type=options.SIZE,
    default=0.1,
    metavar="MM",
    help="Default: 0.1.",
)
@click.option("--exit-code", is_flag=True, help="Exit with 1 if they differ.")
@options.as_json
def command(old: Path, new: Path, exit_code: bool, as_json: bool, **settings: Any) -> None:
    """Show which tracks moved between two bakes, and how far."""
    report = rigtool.diff(old, new, **settings)
    (print_json if as_json else _show)(report)
    if exit_code and report.differs:
        raise SystemExit(1)


def _show(report: "DiffReport") -> None:
    if report.changed:
        print_table(
            ["track", "frames", "worst mm", "mean mm", "point", "frame"],
            (
                [
                    c.track,
                    c.new_frames
                    if c.old_frames == c.new_frames
                    else f"{c.old_frames} -> {c.new_frames}",
                    *(c.worst_mm, c.mean_mm, c.point or "", c.frame),
                ]
                for c in report.changed
            ),
        )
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
