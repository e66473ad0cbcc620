"""Take travel out of actions, and keep their sway."""

import sys
from argparse import Namespace
from pathlib import Path

import bpy

ARGUMENTS = ""  # for the text editor: what would follow `--`

# In the text editor, __file__ names the text block and not the file.
HERE = __file__ if Path(__file__).is_file() else bpy.data.texts[Path(__file__).name].filepath
sys.path.insert(0, str(Path(bpy.path.abspath(HERE)).parent))

from rigtool_bpy import repairs, script  # type: ignore[import-not-found]  # noqa: E402


def strip(options: Namespace) -> object:
    wanted = {"root_motion": options.motion.split(",")}
    return repairs.repair(wanted, options.rigtool, options.action)


parser = script.new_parser(__doc__)
parser.add_argument("--motion", default="horizontal", help="any of horizontal,vertical,yaw,lock")
parser.add_argument("--action", action="append", default=[], help="only this one; may be repeated")
script.run(parser, strip, ARGUMENTS)
