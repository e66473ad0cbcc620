"""Arguments and options that several commands share."""

import math
from pathlib import Path
from typing import Any

import click

from rigtool import limits
from rigtool.ticks import DEFAULT_TICK_RATE


class _Size(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        size = super().convert(value, param, ctx)
        return self.fail("nan is not a size.", param, ctx) if math.isnan(size) else size


PATH = click.Path(path_type=Path, readable=False)
SIZE = _Size(1e-6, 1e6)
AXIS = click.Choice(["+X", "-X", "+Y", "-Y", "+Z", "-Z"], case_sensitive=False)

manifests = click.argument("manifests", nargs=-1, type=PATH, metavar="[MANIFEST|DIR]...")
models = click.argument("models", nargs=-1, required=True, type=PATH, metavar="MODEL...")
out = click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write to.")
as_json = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
force = click.option(
    "--force", is_flag=True, help="Replace files that are in the way, and keep a copy of each."
)
blender = click.option(
    "--blender", type=PATH, help="Blender, for FBX and .blend. Default: $BLENDER."
)
jobs = click.option("-j", "--jobs", type=click.IntRange(1), help="Processes. Default: one a core.")
tick_rate = click.option(
    "--tick-rate",
    type=click.IntRange(1, limits.TICK_RATE),
    default=DEFAULT_TICK_RATE,
    show_default=True,
    help="Ticks a second.",
)
armature = click.option("--armature", metavar="NAME", help="The one to keep, of several.")
forward = click.option("--forward", type=AXIS, help="Where the source faces, if the cues disagree.")
up = click.option("--up", type=AXIS, help="The source's up, if the cues disagree.")


def split_pairs(
    _: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    """A callback for a repeated NAME=VALUE option. The name may hold `=` itself."""
    pairs = [value.rpartition("=") for value in values]
    if not all(name and value for name, _, value in pairs):
        raise click.BadParameter(f"write it as {option.metavar}.")
    return {name: value for name, _, value in pairs}
