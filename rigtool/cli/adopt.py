from pathlib import Path
from typing import Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, say, say_each


@click.command("adopt")
@click.argument("project", type=options.PATH, default=".", metavar="[DIR]")
@click.option("--out", type=options.PATH, metavar="DIR", help="Default: the game's folder `rigs`.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Files or folders to leave out.")
@options.as_json
def command(project: Path, as_json: bool, **settings: Any) -> None:
    """Draft a manifest for each character of a game that keeps its own models, scenes and code."""
    report = rigtool.adopt(project, **settings)
    if as_json:
        print_json(report)
        return
    for each in report.characters:
        say(f"{each.name}: wrote {each.manifest}")
        parts = {"model": each.model, "scene": each.scene, "bake": each.bin}
        say_each("", (f"{what}: {path}" for what, path in parts.items() if path))
        say_each("code: ", map(str, each.code))
        say_each("note: ", each.notes)
    for note in report.notes:
        say(f"note: {note}")
    if report.characters:
        say("Read their [[uses]] patterns, then run `rigtool check`.")
