"""Printing: lines, tables, JSON, progress and a batch's summary."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from rigtool.errors import BatchError, OverwriteError, RigtoolError

if TYPE_CHECKING:
    from rigtool.batch import Batch

Report = TypeVar("Report")

_BAR_WIDTH = 20


def plain(text: object) -> str:
    """Names come from files, so their control characters must not reach a terminal or CI log."""
    return re.sub("[\0-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def say(line: object = "", *, err: bool = False) -> None:
    click.echo(plain(line), err=err)


def say_each(prefix: str, lines: Iterable[object]) -> None:
    for line in lines:
        say(f"  {prefix}{line}")


def say_copies(copies: Iterable[object]) -> None:
    say_each("kept the old file as ", copies)


def print_error(error: RigtoolError) -> None:
    if isinstance(error, BatchError):
        for each in error.errors:
            print_error(each)
        say(f"{len(error.results)} done, {len(error.errors)} failed", err=True)
        return
    lines = error.lines() if isinstance(error, OverwriteError) else [str(error)]
    for line in lines:
        say(f"error: {line}", err=True)


def print_json(data: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(encode_json(data), indent=2))


def encode_json(data: object) -> bytes:
    import msgspec

    return msgspec.json.encode(data, enc_hook=_for_json)


def _for_json(value: Any) -> object:
    """A path or an array."""
    if isinstance(value, os.PathLike):
        return os.fsencode(value).decode(errors="replace")
    return value.round(6).tolist()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Floats get three decimals. Cells are never cut or wrapped, so a name can be copied."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table, cells = Table(box=None, pad_edge=False), [list(row) for row in rows]
    for column, heading in enumerate(headings):
        is_number = any(type(row[column]) in (int, float) for row in cells)
        title = Text(plain(heading))
        table.add_column(title, justify="right" if is_number else "left", no_wrap=True)
    for row in cells:
        table.add_row(*(Text(_cell_text(cell)) for cell in row))
    Console(width=100_000).print(table)


def _cell_text(cell: object) -> str:
    return f"{cell:.3f}" if isinstance(cell, float) else plain(cell)


@contextmanager
def _progress(workers: int | None) -> Iterator["Batch"]:
    from rigtool.batch import Batch

    def show(done: int, total: int) -> None:
        if total > 1:
            bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, ".")
            click.echo(f"\r{bar} {done}/{total}", err=True, nl=False)

    is_terminal = sys.stderr.isatty()
    try:
        yield Batch(workers, show if is_terminal else None)
    finally:
        if is_terminal:
            click.echo("\r\033[K", err=True, nl=False)


def report_batch(
    job: Callable[["Batch"], list[Report]],
    show: Callable[[Report], None],
    *,
    key: str,
    as_json: bool,
    workers: int | None = 1,
) -> list[Report]:
    """Run a batch and print what was done, also when part of it failed."""
    failure = None
    try:
        with _progress(workers) as batch:
            reports = job(batch)
    except BatchError as error:
        failure, reports = error, cast("list[Report]", error.results)
    if as_json:
        errors = failure.errors if failure else []
        print_json({key: reports, "errors": list(map(str, errors))})
    else:
        for report in reports:
            show(report)
    if failure:
        raise failure
    if len(reports) > 2 and not as_json:
        say(f"{len(reports)} done")
    return reports
