"""Arguments and options that several commands share."""

import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from rigtool import limits
from rigtool.ticks import DEFAULT_TICK_RATE

Command = TypeVar("Command", bound=Callable[..., Any])
Number = TypeVar("Number", int, float)


def within(kind: type[Number], least: float, most: float = math.inf) -> Callable[[Any], Number]:
    """An option's type. click's own ranges put their bounds into the help, and let nan in."""

    def convert(typed: Any) -> Number:
        number = kind((click.INT if kind is int else click.FLOAT).convert(typed, None, None))
        if not least <= number <= most:
            low, high = (f"{end:f}".rstrip("0").rstrip(".") for end in (least, most))
            bounds = f"{low} or more" if most == math.inf else f"from {low} to {high}"
            raise click.BadParameter(f"it must be {bounds}, not {typed}.")
        return number

    convert.__name__ = "n" if kind is int else "number"  # what the help calls it
    return convert


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if os.name == "nt":  # where shells leave `~` to the program
            value = os.path.expanduser(value)  # noqa: PTH111 (Path's can raise)
        return super().convert(value, param, ctx)


def _expand_wildcards(_: click.Context, __: click.Parameter, paths: Iterable[Path]) -> list[Path]:
    """A callback for a list of files, since Windows shells leave wildcards to the program.

    click would expand every word, and so turn a pattern for clips into the names of files.
    """
    if os.name != "nt":
        return list(paths)
    from glob import glob

    expanded = []
    for path in paths:
        matches = [] if os.path.lexists(path) else glob(str(path), recursive=True)  # noqa: PTH207
        expanded += sorted(map(Path, matches)) or [path]
    return expanded


PATH = _Path(path_type=Path, readable=False)
PATHS: dict[str, Any] = {"nargs": -1, "type": PATH, "callback": _expand_wildcards}
SIZE = within(float, 1e-6, 1e6)
AXIS = click.Choice(["+X", "-X", "+Y", "-Y", "+Z", "-Z"], case_sensitive=False)

manifests = click.argument("manifests", **PATHS, metavar="[MANIFEST|DIR]...")
models = click.argument("models", **PATHS, required=True, metavar="MODEL...")
out = click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write to.")
as_json = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
force = click.option(
    "--force", is_flag=True, help="Replace files that are in the way, and keep a copy of each."
)
blender = click.option(
    "--blender", type=PATH, help="Blender, for FBX and .blend. Default: $BLENDER."
)
jobs = click.option("-j", "--jobs", type=within(int, 1), help="Processes. Default: one a core.")
tick_rate = click.option(
    "--tick-rate",
    type=within(int, 1, limits.TICK_RATE),
    default=DEFAULT_TICK_RATE,
    show_default=True,
    help="Ticks a second.",
)
armature = click.option("--armature", metavar="NAME", help="The one to keep, of several.")
forward = click.option("--forward", type=AXIS, help="Where the source faces, if the cues disagree.")
up = click.option("--up", type=AXIS, help="The source's up, if the cues disagree.")
if_version = click.option(
    "--if-version", metavar="TEXT", help="Refuse if `values` would now give another."
)


def tolerance(default_mm: float) -> Callable[[Command], Command]:
    return click.option(
        "--tolerance",
        "tolerance_mm",
        type=SIZE,
        default=default_mm,
        metavar="MM",
        help=f"Default: {default_mm:g}.",
    )


def bones(text: str) -> Callable[[Command], Command]:
    return click.option("--bones", default="", metavar="A,B", callback=_split_names, help=text)


def pairs(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    """A repeated NAME=VALUE option."""
    return click.option(name, multiple=True, metavar=metavar, callback=split_pairs, help=text)


def first_given(*names: str) -> str | None:
    """The first of these options that the user has typed."""
    source_of = click.get_current_context().get_parameter_source
    return next((name for name in names if source_of(name) is not ParameterSource.DEFAULT), None)


def _split_names(_: click.Context, __: click.Parameter, names: str) -> list[str]:
    return [name.strip() for name in names.split(",")] if names else []


def split_pairs(
    _: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    """A callback for NAME=VALUE words. The name may hold `=` itself."""
    parts = [value.rpartition("=") for value in values]
    if not all(name and value for name, _, value in parts):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {name: value for name, _, value in parts}
