from pathlib import Path
from typing import Any

import click

import rigtool
from rigtool.cli import options
from rigtool.cli.output import print_json, say, say_copies, say_each
from rigtool.viewer import MOST_CELLS, VIEWS


@click.command("preview")
@click.argument("manifest", type=options.PATH, required=False, metavar="MANIFEST")
@click.option("--out", type=options.PATH, help="A file or folder. Default: beside the build.")
@click.option(
    "--sheet",
    is_flag=False,
    flag_value="",
    metavar="[MOVE]",
    help="Write a PNG contact sheet instead: of one move, or of all.",
)
@click.option(
    "--cells",
    type=options.within(int, 1, MOST_CELLS),
    help="The sheet's pictures for each move. Default: 12 for one, 6 for several.",
)
@click.option(
    "--view", type=click.Choice(VIEWS), default="side", show_default=True, help="The sheet's view."
)
@click.option(
    "--exclude", multiple=True, metavar="MESH", help="A mesh to leave out, by name or glob."
)
@options.force
@options.blender
@options.as_json
def command(manifest: Path | None, sheet: str | None, as_json: bool, **settings: Any) -> None:
    """Write a page that shows the character with its hurtboxes and hitboxes."""
    if manifest is None:
        if not sheet:
            raise click.UsageError("Missing argument 'MANIFEST'.")
        manifest, sheet = Path(sheet), ""  # in `--sheet MANIFEST`, the option took it
    if sheet is None and (name := options.first_given("cells", "view")):
        raise click.UsageError(f"--{name} is for a contact sheet: add --sheet.")
    wants_sheet = sheet is not None
    report = rigtool.preview(manifest, sheet=sheet or wants_sheet, **settings)
    if as_json:
        print_json(report)
    else:
        say(f"wrote {report.output} ({report.size_bytes / 1e6:.2f} MB)")
        say_each("note: ", report.notes)
        say_copies(report.copies)
