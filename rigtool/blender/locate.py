"""Finding Blender, as an executable or as the bpy module."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from rigtool.errors import ToolError
from rigtool.files import StrPath
from rigtool.programs import find_programs

HOW_TO_GET = (
    "FBX and .blend files need Blender 4.2 or later. Download it from"
    " https://www.blender.org/download and pass --blender PATH or set BLENDER; or, on Python 3.11"
    " or 3.13, run `pip install bpy`. GLB files need no Blender."
)
_USUAL_PLACES = (
    ("/Applications", "Blender*.app"),
    ("~/Applications", "Blender*.app"),
    ("~/Library/Application Support/Steam/steamapps/common/Blender", "Blender.app"),
    ("~/.local/share/Steam/steamapps/common/Blender", "blender"),
    ("/snap/bin", "blender"),
    ("/opt", "blender*/blender"),
    ("C:/Program Files/Blender Foundation", "Blender*/blender.exe"),
    ("C:/Program Files (x86)/Steam/steamapps/common/Blender", "blender.exe"),
)


def blender_command(given: StrPath | None = None) -> list[str]:
    """A command that runs the Python code appended to it, inside Blender.

    `given`, then $BLENDER, then bpy, then PATH and the usual places. The first two may also name
    a Python that has bpy.
    """
    chosen = given or os.environ.get("BLENDER")
    if not chosen and find_spec("bpy"):
        return [sys.executable, "-P", "-c"]
    for found in find_programs(chosen, ["blender"], _USUAL_PLACES, "Blender"):
        if Path(found).name.lower().startswith("python"):
            return [found, "-P", "-c"]
        return [found, "--background", "--factory-startup", "--disable-autoexec", "--python-expr"]
    fault = f"{chosen}: this is not a Blender that runs." if chosen else "Blender was not found."
    raise ToolError(f"{fault} {HOW_TO_GET}")
