from pathlib import Path
from typing import Any

import click

import rigtool
from rigtool import limits
from rigtool.cli import options
from rigtool.cli.build import show_build
from rigtool.cli.output import print_json, say, say_each


@click.command("add")
@click.argument("source", type=options.PATH)
@click.argument("clip_files", nargs=-1, type=options.PATH, metavar="[CLIP_FILE]...")
@options.out
@click.option("--name", help="The character's name. Default: the source's.")
@click.option("--height", type=options.SIZE, help="Its height in the game, in metres.")
@options.armature
@options.forward
@options.up
@click.option(
    "--tick-rate",
    type=options.within(int, 1, limits.TICK_RATE),
    help="Ticks a second. Default: the Godot project's, or 60.",
)
@options.force
@options.blender
@options.as_json
def command(source: Path, clip_files: tuple[Path, ...], as_json: bool, **settings: Any) -> None:
    """Write a manifest for a model, and build it."""
    report = rigtool.add(source, clip_files, **settings)
    if as_json:
        print_json(report)
        return
    say(f"wrote {report.manifest}")
    say_each("guessed ", report.guesses)
    show_build(report.build)
    say(f"Next: `rigtool verify` proves it in Godot. The scene is {report.build.scene}")
