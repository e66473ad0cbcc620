from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_error, report_batch, say, say_copies, say_each
from rigtool.errors import RigtoolError
from rigtool.words import counted, tally

if TYPE_CHECKING:
    from rigtool.jobs.build import BuildReport


@click.command("build")
@options.manifests
@click.option(
    "--force",
    is_flag=True,
    help="Build even what is up to date, and replace files in the way, keeping a copy of each.",
)
@click.option(
    "--watch", is_flag=True, help="Stay, and build again when a manifest or source is saved."
)
@options.jobs
@options.blender
@options.as_json
def command(
    manifests: tuple[Path, ...], watch: bool, jobs: int | None, as_json: bool, **settings: Any
) -> None:
    """Build the model, baked data, tree and scenes of each manifest."""

    def build_once() -> None:
        report_batch(
            lambda batch: rigtool.build(manifests, batch=batch, **settings),
            show_build,
            key="characters",
            as_json=as_json,
            workers=jobs,
        )

    if not watch:
        build_once()
        return
    from rigtool.jobs.watch import saves

    with suppress(KeyboardInterrupt):
        for _ in saves(manifests):
            try:
                build_once()
            except RigtoolError as error:
                print_error(error)
            settings["force"] = False  # it was given for the files as they were then
            say("watching; Ctrl+C stops", err=True)


def show_build(report: "BuildReport") -> None:
    counts = tally(track=report.tracks, state=report.states, hurtbox=report.hurtboxes)
    done = f"wrote {counted(len(report.written), 'file')}" if report.written else "up to date"
    say(f"{report.name}: {done}; {counts}, {report.height_m:.2f} m tall")
    say_each("", report.changes)
    say_each("note: ", report.notes)
    say_copies(report.copies)
