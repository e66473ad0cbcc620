import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table

if TYPE_CHECKING:
    from rigtool.jobs.frames import FrameData


@click.command("frames")
@click.argument("manifest", type=options.PATH)
@click.option("--csv", "as_csv", is_flag=True, help="Report as CSV.")
@options.blender
@options.as_json
def command(manifest: Path, as_csv: bool, blender: Path | None, as_json: bool) -> None:
    """Show each move's startup, active and recovery ticks, and its reach."""
    from rigtool.jobs.frames import FrameData

    moves = rigtool.frame_data(manifest, blender=blender)
    if as_json:
        print_json({"moves": moves})
    elif as_csv:
        rows = [[_as_text(cell) for cell in _cells(move).values()] for move in moves]
        csv.writer(sys.stdout, lineterminator="\n").writerows([FrameData.__struct_fields__, *rows])
    else:
        fields = [name for name in FrameData.__struct_fields__ if name != "has_window"]
        rows = [[cells[name] for name in fields] for cells in map(_in_words, moves)]
        print_table([name.replace("_", " ") for name in fields], rows)


def _cells(move: "FrameData") -> dict[str, object]:
    from msgspec.structs import asdict

    spans = [f"{each.start} to {each.start + each.ticks - 1}" for each in move.windows]
    return asdict(move) | {"windows": ", ".join(spans)}


def _in_words(move: "FrameData") -> dict[str, object]:
    blanks = {} if move.windows else {"startup": "-", "recovery": "-"}
    return _cells(move) | blanks | {"active": move.active_text()}


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
