from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import rigtool
from rigtool import limits
from rigtool.cli import options
from rigtool.cli.output import print_error, print_json, say, say_each
from rigtool.errors import BatchError, RigtoolError
from rigtool.words import counted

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
@options.bones("The hurtboxes' bones, in order.")
@click.option("--tick-rate", type=options.within(int, 1, limits.TICK_RATE), help="Default: 60.")
@click.option("--capsule-height", type=options.SIZE, metavar="METRES", help="Of that model.")
@click.option(
    "--reference-height",
    type=options.SIZE,
    metavar="METRES",
    help="Of the roster. Default: its median.",
)
@options.tolerance(1.0)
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
    strict: bool,
    form: str,
    as_json: bool,
    jobs: int | None,
    **settings: Any,
) -> None:
    """Find missing clips, wrong scales, stale files and broken trees, with no Godot."""
    from rigtool.batch import Batch
    from rigtool.checks.findings import encodable

    errors: list[RigtoolError] = []
    try:
        report = rigtool.check(paths, batch=Batch(jobs), **settings)
    except BatchError as failure:
        report, errors = cast("CheckReport", failure.results[0]), failure.errors

    if as_json or form == "json":
        parts = ("findings", "waived", "checked", "ignored", "mended", "footwork")
        shown = {part: getattr(report, part) for part in parts}
        print_json(shown | {"errors": list(map(encodable, errors))})
    elif form == "junit":
        from rigtool.checks.formats import junit_xml

        click.echo(junit_xml(report, strict=strict))
    else:
        _show(report, for_github=form == "github")
    for error in errors:
        print_error(error)
    if errors:
        raise SystemExit(2)
    if not report.passed(strict=strict):
        raise SystemExit(1)


def _show(report: "CheckReport", *, for_github: bool) -> None:
    for finding in report.findings:
        if for_github:
            from rigtool.checks.formats import github_annotation

            say(github_annotation(finding))
        else:
            say(finding)
            say_each("", [finding.fix])
    if report.ignored:
        folders = ", ".join(report.ignored[:_MOST_FOLDERS])
        if (more := len(report.ignored) - _MOST_FOLDERS) > 0:
            folders += f" and {more} more"
        say(f"note: ignored folders were not checked: {folders}")
    if report.mended:
        say(f"note: the baseline lists {report.mended} that were not found; write it again")
    errors = sum(finding.severity == "error" for finding in report.findings)
    counts = [counted(errors, "error"), counted(len(report.findings) - errors, "warning")]
    if report.waived:
        counts.append(f"{len(report.waived)} waived")
    say(f"{counted(len(report.checked), 'file')} checked: {', '.join(counts)}")
