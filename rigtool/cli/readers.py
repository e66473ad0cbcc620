from pathlib import Path
from typing import Literal

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import say


@click.command("readers")
@click.argument("language", type=click.Choice(["csharp", "gdscript"]))
@options.out
@options.force
def command(language: Literal["csharp", "gdscript"], out: Path, force: bool) -> None:
    """Copy the readers of baked data into a server or game."""
    for path in rigtool.copy_readers(out, language, force=force):
        say(path)
