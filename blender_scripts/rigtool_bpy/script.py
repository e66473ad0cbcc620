"""What all the scripts do alike: read their arguments, report, and save a copy."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

import bpy

from . import Refusal


def new_parser(description: str | None, *, repairs: bool = True) -> ArgumentParser:
    parser = ArgumentParser(prog="blender -b FILE -P SCRIPT --", description=description)
    if repairs:
        parser.add_argument("--out", type=Path, help="the .blend to save; never the open one")
        parser.add_argument("--rigtool", help="the rigtool command, if it is not on PATH")
    return parser


def run(parser: ArgumentParser, job: Callable[[Namespace], list[str]], in_editor: str) -> None:
    """`in_editor` stands for the arguments when the command line has no `--`."""
    from_shell = "--" in sys.argv
    words = sys.argv[sys.argv.index("--") + 1 :] if from_shell else shlex.split(in_editor)
    try:
        options = parser.parse_args(words)
    except SystemExit:
        if bpy.app.background:
            raise
        raise Refusal("ARGUMENTS is wrong. The system console says why.") from None
    try:
        lines = _run_and_save(job, options)
    except Refusal as refusal:
        if not bpy.app.background:
            raise
        print(f"{bpy.data.filepath}: {refusal}", file=sys.stderr)
        sys.exit(2)
    print("\n".join(lines))


def _run_and_save(job: Callable[[Namespace], list[str]], options: Namespace) -> list[str]:
    out: Path | None = getattr(options, "out", None)
    if out and out.exists() and bpy.data.filepath and out.samefile(bpy.data.filepath):
        raise Refusal("--out is the open file, which is never overwritten. Choose another.")
    lines = job(options) or ["changed nothing"]
    if out:
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            bpy.ops.wm.save_as_mainfile(filepath=str(out.resolve()), copy=True)
        except (OSError, RuntimeError) as error:
            raise Refusal(f"Can't save {out} ({error}). Check the folder.") from None
        return [*lines, f"saved {out}"]
    is_lost = bpy.app.background and "out" in options
    return [*lines, "saved nothing: pass --out FILE.blend"] if is_lost else lines
