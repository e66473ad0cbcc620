"""The group of commands. Each lives in the module of its name, imported when it is asked for."""

from importlib import import_module
from typing import Any

import click

from rigtool import __version__
from rigtool.errors import RigtoolError, suggest

COMMANDS = (
    "add",
    "adopt",
    "build",
    "verify",
    "check",
    "inspect",
    "fix",
    "bake",
    "fit",
    "edit",
    "values",
    "preview",
    "frames",
    "timescales",
    "diff",
    "plugin",
    "readers",
    "blender-scripts",
)
_HIDDEN = ("serve",)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS + _HIDDEN:
            ctx.fail(f"No such command {cmd_name!r}. {suggest(cmd_name, COMMANDS)}")
        command: click.Command = import_module(f"rigtool.cli.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """As click does, but with each summary whole."""
        rows = [(name, self.get_command(ctx, name).get_short_help_str(200)) for name in COMMANDS]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RigtoolError as error:
            from rigtool.cli.output import print_error

            print_error(error)
            ctx.exit(2)
        except MemoryError:
            click.echo("error: there isn't enough memory. Free some, or use -j 1.", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rigtool")
def main() -> None:
    """Characters for Godot action games, with server hurtboxes that sit on the visible bones.

    Start with `rigtool add MODEL --out DIR`. Exit codes: 0 fine, 1 a check or verification
    failed, 2 bad usage or input.
    """
