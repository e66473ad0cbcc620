"""Rename bones, with their vertex groups and their curves in every action."""

import sys
from argparse import Namespace
from pathlib import Path

import bpy

ARGUMENTS = ""  # for the text editor: what would follow `--`

# In the text editor, __file__ names the text block and not the file.
HERE = __file__ if Path(__file__).is_file() else bpy.data.texts[Path(__file__).name].filepath
sys.path.insert(0, str(Path(bpy.path.abspath(HERE)).parent))

from rigtool_bpy import names, repairs, script  # type: ignore[import-not-found]  # noqa: E402


def rename(options: Namespace) -> object:
    renames = {old: new for old, _, new in (pair.rpartition("=") for pair in options.rename)}
    prefix = "" if options.prefix is None and not renames else options.prefix
    wanted = {"bone_prefix": prefix, "rename_bones": renames}
    return names.rename_bones(repairs.new_names(wanted, options.rigtool))


parser = script.new_parser(__doc__)
parser.add_argument("--prefix", help="replaces mixamorig: and its kin; by default they are removed")
parser.add_argument("--rename", action="append", default=[], metavar="OLD=NEW")
script.run(parser, rename, ARGUMENTS)
