from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table, say, say_copies
from rigtool.fitting import DEFAULT_COUNT, DEFAULT_COVER, LEAST_COVER, MOST_HURTBOXES

if TYPE_CHECKING:
    from rigtool.fitting.coverage import Coverage
    from rigtool.jobs.fit import FitReport


@click.command("fit")
@click.argument("manifest", type=options.PATH)
@click.option(
    "--count",
    type=options.within(int, 1, MOST_HURTBOXES),
    default=DEFAULT_COUNT,
    show_default=True,
    help="The most hurtboxes to fit.",
)
@click.option("--spheres", is_flag=True, help="Fit spheres, not capsules.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="MESH",
    help="A mesh's name or a glob, to add to the manifest's not_body. May be repeated.",
)
@click.option(
    "--cover",
    type=options.within(float, LEAST_COVER, 1),
    default=DEFAULT_COVER,
    show_default=True,
    help="The share of the surface to hold.",
)
@click.option("--dry-run", is_flag=True, help="Show the fit, and write nothing.")
@click.option(
    "--measure", "measure_only", is_flag=True, help="Only measure the hurtboxes as they are."
)
@options.if_version
@options.blender
@options.as_json
def command(manifest: Path, as_json: bool, **settings: Any) -> None:
    """Fit hurtboxes to the mesh, and write them into the manifest."""
    if settings["measure_only"] and (name := options.first_given("count", "spheres", "cover")):
        raise click.UsageError(f"--measure fits nothing. To try --{name}, use --dry-run.")
    report = rigtool.fit(manifest, **settings)
    if as_json:
        print_json(report)
        return
    _show(report)
    if report.written:
        say(f"wrote {len(report.hurtboxes)} hurtboxes to {report.manifest}")
        say_copies(report.copies)
        say("Next: `rigtool build`, and `rigtool preview` to see them.")
    elif report.after:
        why = "this is a dry run" if settings["dry_run"] else "it has these hurtboxes already"
        say(f"{report.manifest} is unchanged: {why}")


def _show(report: "FitReport") -> None:
    if report.after:
        print_table(
            ["hurtbox", "bone", "to", "radius m"],
            [
                (box.name or "", box.bone or box.prop, box.to or "", box.radius or "")
                for box in report.hurtboxes
            ],
        )
        say()
    stages = {"before" if report.after else "now": report.before, "after": report.after}
    print_table(
        ["", "hurtboxes", "surface held", "volume m3", "most uncovered"],
        [(stage, *_cells(coverage)) for stage, coverage in stages.items() if coverage],
    )
    for note in report.notes:
        say(f"note: {note}")
    if report.excluded:
        say(f"left out: {', '.join(report.excluded)}")
    if report.props:
        say(f"note: these meshes count as body, but look like props: {', '.join(report.props)}")
        say("      List them under `not_body` in the manifest, or pass --exclude.")


def _cells(coverage: "Coverage") -> tuple[object, ...]:
    worst = f"{coverage.worst_part} ({coverage.worst_share:.1%} of the surface)"
    held = f"{coverage.surface_share:.1%}"
    return coverage.hurtboxes, held, coverage.volume_m3, worst if coverage.worst_part else "nothing"
