"""Change the rest pose without changing the actions, or mend actions after it was changed."""

import sys
from argparse import Namespace
from pathlib import Path

import bpy

ARGUMENTS = ""  # for the text editor: what would follow `--`

# In the text editor, __file__ names the text block and not the file.
HERE = __file__ if Path(__file__).is_file() else bpy.data.texts[Path(__file__).name].filepath
sys.path.insert(0, str(Path(bpy.path.abspath(HERE)).parent))

from rigtool_bpy import repairs, rest_pose, script  # type: ignore[import-not-found]  # noqa: E402


def mend(options: Namespace) -> object:
    if options.earlier_export:
        wanted = {"earlier_export": str(options.earlier_export.resolve())}
        return repairs.repair(wanted, options.rigtool, [])
    return rest_pose.rest_from_pose(options.action, options.frame)


parser = script.new_parser(__doc__)
how = parser.add_mutually_exclusive_group()
how.add_argument("--action", help="take the rest pose from this; default: the present pose")
how.add_argument("--earlier-export", type=Path, help='the rig before "Apply Pose as Rest Pose"')
parser.add_argument("--frame", type=float, help="of --action; default: its first")
script.run(parser, mend, ARGUMENTS)
