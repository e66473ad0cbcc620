from pathlib import Path
from typing import Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, print_table, say


@click.command("timescales")
@click.argument("file", type=options.PATH, metavar="MANIFEST|MODEL")
@click.argument("more_ticks", nargs=-1, metavar="[CLIP=N]...", callback=options.split_pairs)
@options.pairs("--ticks", "CLIP=N", "For a model.")
@click.option("--table", is_flag=True, help="Also show the source frame of each tick.")
@options.tick_rate
@options.blender
@options.as_json
def command(
    file: Path,
    ticks: dict[str, str],
    more_ticks: dict[str, str],
    table: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show how fast each move plays its clip."""
    counts = {clip: options.within(int, 1)(count) for clip, count in (ticks | more_ticks).items()}
    rows = rigtool.timescales(file, counts, **settings)
    if as_json:
        print_json({"moves": rows})
        return
    print_table(
        ["move", "clip", "source frames", "ticks", "game's ratio", "exact speed"],
        ([r.move, r.clip, r.source_frames, r.ticks, r.game_ratio, r.exact_speed] for r in rows),
    )
    for row in rows if table else ():
        say()
        frames = zip(range(row.ticks), row.game_frames, row.exact_frames, strict=True)
        print_table([f"{row.move} tick", "game's frame", "exact frame"], frames)
