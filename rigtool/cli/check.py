from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import rigtool
from rigtool import limits
from rigtool.cli import options
from rigtool.cli.output import print_error, print_json, say, say_each
from rigtool.errors import BatchError, RigtoolError

if TYPE_CHECKING:
    from rigtool.checks.findings import CheckReport

_MOST_FOLDERS = 5


@click.command("check")
@click.argument("paths", **options.PATHS, metavar="[MANIFEST|SCENE|DIR]...")
@click.option("--model", type=options.PATH, metavar="GLB", help="A model that has no manifest.")
@click.option("--bin", type=options.PATH, metavar="BIN", help="That model's bake.")
@click.option("--scene", type=options.PATH, metavar="TSCN", help="Its .tscn, or its tree's .tres.")
@click.option("--visual-scale", type=options.SIZE, metavar="V", help="Default: 1.")
@click.option("--hurtbox-scale", type=options.SIZE, metavar="H", help="Default: the visual scale.")
@click.option("--bones", default="", metavar="A,B", help="The hurtboxes' bones, in order.")
@click.option("--tick-rate", type=click.IntRange(1, limits.TICK_RATE), help="Default: 60.")
@click.option("--capsule-height", type=options.SIZE, metavar="METRES", help="Of that model.")
@click.option(
    "--reference-height",
    type=options.SIZE,
    metavar="METRES",
    help="Of the roster. Default: its median.",
)
@click.option(
    "--tolerance", "tolerance_mm", type=options.SIZE, default=1.0, metavar="MM", help="Default: 1."
)
@click.option("--ignore", multiple=True, metavar="RULE", help="Waive a rule everywhere.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out of folders.")
@click.option("--baseline", type=options.PATH, metavar="FILE", help="Waive the findings it lists.")
@click.option(
    "--write-baseline", type=options.PATH, metavar="FILE", help="List today's findings there."
)
@click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github", "junit"]),
    default="text",
    help="How to report.",
)
@options.as_json
@options.jobs
def command(
    paths: tuple[Path, ...],
    bones: str,
    strict: bool,
    form: str,
    as_json: bool,
    jobs: int | None,
    **settings: Any,
) -> None:
    """Find missing clips, wrong scales, stale files and broken trees, with no Godot."""
    from rigtool.batch import Batch
    from rigtool.checks.findings import encodable

    names = [name.strip() for name in bones.split(",")] if bones else []
    errors: list[RigtoolError] = []
    try:
        report = rigtool.check(paths, bones=names, batch=Batch(jobs), **settings)
    except BatchError as failure:
        report, errors = cast("CheckReport", failure.results[0]), failure.errors

    if as_json or form == "json":
        lists = {"findings": report.findings, "waived": report.waived, "checked": report.checked}
        print_json(
            lists
            | {
                "ignored": report.ignored,
                "mended": report.mended,
                "footwork": report.footwork,
                "errors": list(map(encodable, errors)),
            }
        )
    elif form == "junit":
        from rigtool.checks.formats import junit_xml

        click.echo(junit_xml(report, strict=strict))
    else:
        _show(report, for_github=form == "github")
    for error in errors:
        print_error(error)
    if errors or not report.passed(strict=strict):
        raise SystemExit(2 if errors else 1)


def _show(report: "CheckReport", *, for_github: bool) -> None:
    for finding in report.findings:
        if for_github:
            from rigtool.checks.formats import github_annotation

            say(github_annotation(finding))
        else:
            say(finding)
            say_each("", [finding.fix])
    if report.ignored:
        more = len(report.ignored) - _MOST_FOLDERS
        folders = ", ".join(report.ignored[:_MOST_FOLDERS]) + f" and {more} more" * (more > 0)
        say(f"note: ignored folders were not checked: {folders}")
    if report.mended:
        say(f"note: the baseline lists {report.mended} that were not found; write it again")
    errors = sum(finding.severity == "error" for finding in report.findings)
    counts = {
        "file": len(report.checked),
        "error": errors,
        "warning": len(report.findings) - errors,
    }
    files, *faults = (f"{count} {what}{'s' * (count != 1)}" for what, count in counts.items())
    waived = [f"{len(report.waived)} waived"] if report.waived else []
    say(f"{files} checked: {', '.join(faults + waived)}")
