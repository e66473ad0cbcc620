"""Export a GLB with every action as a clip that starts at time 0, and the skeleton at rest."""

import sys
from argparse import Namespace
from pathlib import Path

import bpy

ARGUMENTS = ""  # for the text editor: what would follow `--`

# In the text editor, __file__ names the text block and not the file.
HERE = __file__ if Path(__file__).is_file() else bpy.data.texts[Path(__file__).name].filepath
sys.path.insert(0, str(Path(bpy.path.abspath(HERE)).parent))

from rigtool_bpy import export, script  # type: ignore[import-not-found]  # noqa: E402


def write(options: Namespace) -> object:
    return export.export_glb(options.glb)


parser = script.new_parser(__doc__, repairs=False)
parser.add_argument("--out", dest="glb", type=Path, help="default: beside the .blend")
script.run(parser, write, ARGUMENTS)
