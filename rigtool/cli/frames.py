import csv
import sys
from pathlib import Path

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table, say


@click.command("frames")
@click.argument("manifest", type=options.PATH)
@click.option("--csv", "as_csv", is_flag=True, help="Report as CSV.")
@options.blender
@options.as_json
def command(manifest: Path, as_csv: bool, blender: Path | None, as_json: bool) -> None:
    """Show each move's startup, active and recovery ticks, and its reach."""
    from msgspec.structs import astuple

    from rigtool.jobs.frames import FrameData

    moves = rigtool.frame_data(manifest, blender=blender)
    if as_json:
        print_json({"moves": moves})
    elif as_csv:
        rows = [[_as_text(cell) for cell in astuple(move)] for move in moves]
        csv.writer(sys.stdout, lineterminator="\n").writerows([FrameData.__struct_fields__, *rows])
    else:
        print_table(
            [name.replace("_", " ") for name in FrameData.__struct_fields__], map(astuple, moves)
        )
        if not all(move.has_window for move in moves):
            say("A move with no hit window counts its tick of furthest reach as active.")


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
