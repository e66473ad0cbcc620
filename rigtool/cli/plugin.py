from pathlib import Path

import click

from rigtool.cli import options
from rigtool.cli.output import print_json, say, say_copies


@click.command("plugin")
@click.argument("folder", type=options.PATH, default=".", metavar="[DIR]")
@options.force
@options.as_json
def command(folder: Path, force: bool, as_json: bool) -> None:
    """Put the editor plugin into a Godot project, and enable it."""
    from rigtool.jobs.plugin import install_plugin

    report = install_plugin(folder, force=force)
    if as_json:
        print_json(report)
        return
    say(f"{report.project}: the plugin is {'now' if report.written else 'already'} enabled")
    say_copies(report.copies)
    say("Next: open or reload the project, right-click a model, and choose Add as Character.")
