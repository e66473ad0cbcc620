from pathlib import Path

import click

from rigtool.cli import options
from rigtool.cli.output import say


@click.command("blender-scripts")
@click.option("--out", type=options.PATH, metavar="DIR", help="The folder to write to.")
@click.option("--solve", "snapshot", type=options.PATH, hidden=True)  # what the scripts call
@options.force
def command(out: Path | None, snapshot: Path | None, force: bool) -> None:
    """Copy the scripts that make the repairs inside Blender."""
    if snapshot:
        from rigtool.jobs.blender_solve import solve

        solve(snapshot)
    elif out:
        from rigtool.jobs.blender_scripts import copy_blender_scripts

        for path in copy_blender_scripts(out, force=force):
            say(path)
    else:
        raise click.UsageError("Missing option '--out'.")
