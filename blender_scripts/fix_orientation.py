"""Stand the character up and face it along Blender's -Y, which is +Z in Godot."""

import sys
from argparse import Namespace
from pathlib import Path

import bpy

ARGUMENTS = ""  # for the text editor: what would follow `--`

# In the text editor, __file__ names the text block and not the file.
HERE = __file__ if Path(__file__).is_file() else bpy.data.texts[Path(__file__).name].filepath
sys.path.insert(0, str(Path(bpy.path.abspath(HERE)).parent))

from rigtool_bpy import repairs, script  # type: ignore[import-not-found]  # noqa: E402

GLTF_AXES = {"X": "+X", "-X": "-X", "Y": "-Z", "-Y": "+Z", "Z": "+Y", "-Z": "-Y"}
"""By Blender's."""


def orient(options: Namespace) -> object:
    wanted = {key: GLTF_AXES.get(getattr(options, key)) for key in ("facing", "forward", "up")}
    return repairs.repair(wanted, options.rigtool, [])


parser = script.new_parser(__doc__)
parser.add_argument("--facing", choices=["-Y", "Y"], default="-Y", help="where it should face")
parser.add_argument("--forward", choices=GLTF_AXES, help="where it faces now, as --forward=-X")
parser.add_argument("--up", choices=GLTF_AXES, help="where its head points now")
script.run(parser, orient, ARGUMENTS)
