from pathlib import Path

import click

from rigtool.cli import options
from rigtool.cli.output import print_json, say
from rigtool.errors import format_key


@click.command("values")
@click.argument("manifest", type=options.PATH)
@options.as_json
def command(manifest: Path, as_json: bool) -> None:
    """Show a manifest's values, included ones too, and the file and line of each."""
    import msgspec

    from rigtool.jobs.edit import read_manifest

    report = read_manifest(manifest)
    if as_json:
        print_json(report)
        return
    for place in report.places:
        value = msgspec.json.encode(place.value).decode()
        say(f"{place.file}:{place.line}: {format_key(place.key)} = {value}")
