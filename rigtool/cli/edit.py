import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from rigtool.cli import options
from rigtool.cli.output import print_json, say, say_each
from rigtool.errors import ChangedError, IncludedError, InputError

if TYPE_CHECKING:
    from rigtool.manifest.edits import Included


@click.command("edit", context_settings={"ignore_unknown_options": True})  # as in `set ... -0.5`
@click.argument("manifest", type=options.PATH)
@click.argument("words", nargs=-1, metavar="[set KEY VALUE | add KEY VALUE | remove KEY]...")
@click.option(
    "--edits", "edits_file", type=click.File("rb"), help="A JSON list of edits; - is stdin."
)
@options.if_version
@click.option(
    "--included",
    type=click.Choice(["refuse", "override", "edit"]),
    default="refuse",
    show_default=True,
    help="For a value from an included file: override it here, or edit it there.",
)
@click.option("--build", is_flag=True, help="Build it too, and refuse edits that don't build.")
@click.option("--dry-run", is_flag=True, help="Only check the edits.")
@options.blender
@options.as_json
def command(
    manifest: Path,
    words: tuple[str, ...],
    edits_file: BinaryIO | None,
    included: "Included",
    as_json: bool,
    **settings: Any,
) -> None:
    """Set, add and remove a manifest's values, and keep its comments and layout."""
    from rigtool.jobs.edit import edit_manifest

    if not words and not edits_file:
        raise click.UsageError("Give an edit, such as: set moves.jab.ticks 20")
    try:
        edits = [*(_from_json(edits_file) if edits_file else ()), *_from_words(words)]
        report = edit_manifest(manifest, edits, included=included, **settings)
    except InputError as error:
        if as_json:
            print_json({"error": _error_fields(error)})
        raise
    if as_json:
        print_json(report)
    elif report.written:
        say(f"changed {', '.join(map(str, report.written))}")
        say_each("note: ", report.build.notes if report.build else ())
    else:
        say(f"{manifest}: {'the edits are valid' if report.undo else 'nothing to change'}")


def _error_fields(error: InputError) -> dict[str, object]:
    return {
        "file": Path(error.file),
        "line": error.line,
        "key": error.key,
        "cause": error.cause,
        "fix": error.fix,
        "is_stale": isinstance(error, ChangedError),
        "is_included": isinstance(error, IncludedError),
    }


def _from_json(edits_file: BinaryIO) -> list[Any]:
    import json

    try:
        edits = json.loads(edits_file.read())
    except (ValueError, RecursionError) as error:
        name, line = getattr(edits_file, "name", "-"), getattr(error, "lineno", None)
        fix = "Give a JSON list of edits."
        raise InputError(name, f"this is not valid JSON: {error}", fix, line=line) from None
    return edits if isinstance(edits, list) else [edits]


def _from_words(words: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    rest = list(words)
    while rest:
        count = {"set": 3, "add": 3, "remove": 2}.get(rest[0], 0)
        if not 0 < count <= len(rest):
            said = " ".join(rest)
            raise click.UsageError(f"Expected set KEY VALUE, add KEY VALUE or remove KEY: {said}")
        (op, key, *value), rest = rest[:count], rest[count:]
        yield {"op": op, "key": key, "value": _value(value[0]) if value else None}


def _value(written: str) -> Any:
    """As in TOML, but plain text needs no quotes."""
    import tomllib

    is_plain = not re.match(r"""\s*[\[{"']""", written)
    try:
        [value] = tomllib.loads(f"value = {written}").values()
    except (ValueError, RecursionError):
        if is_plain:
            return written
        example = '{ start = 5, bone = "Head" }'
        raise click.UsageError(f"{written} is not a TOML value, such as {example}") from None
    return written if is_plain and "#" in written else value  # TOML would see a comment
