"""Real Blender, always in a subprocess: this Python's bpy, and those in RIGTOOL_OTHER_BPY."""

import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from functools import cache
from pathlib import Path

import pytest
from support.tools import REPO, require_bpy

OTHERS = list(filter(None, os.environ.get("RIGTOOL_OTHER_BPY", "").split(os.pathsep)))

PRELUDE = '''
import os, pickle, runpy, sys
from pathlib import Path
import bpy
import numpy as np
from make_sources import *

def rig():
    return next(each for each in bpy.data.objects if each.type == "ARMATURE")

def open_blend(path):
    bpy.ops.wm.open_mainfile(filepath=str(Path(path).resolve()))

def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(path).resolve()))

def script(name, *arguments):
    """As `blender -b FILE -P SCRIPT -- ...` runs it. Returns the exit code."""
    sys.argv = ["blender", "-b", "-P", name, "--", *map(str, arguments)]
    try:
        runpy.run_path(os.path.join(SCRIPTS, name + ".py"), run_name="__main__")
    except SystemExit as stop:
        return stop.code
    return 0

def go_to(frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)

def heads(frames, action=None):
    """(F, 3) by bone, in Blender's world."""
    armature, rows = rig(), []
    if action:
        for bone in armature.pose.bones:
            bone.matrix_basis.identity()
        play(armature, action)
    for frame in frames:
        go_to(frame)
        rows.append([armature.matrix_world @ bone.head for bone in armature.pose.bones])
    return dict(zip(armature.pose.bones.keys(), np.array(rows).swapaxes(0, 1)))

def vertices():
    mesh = rig().children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([mesh.matrix_world @ vertex.co for vertex in mesh.data.vertices])

def curves(name):
    action = bpy.data.actions[name]
    if bpy.app.version < (4, 4):
        return action.fcurves
    return action.layers[0].strips[0].channelbags[0].fcurves
'''


class Blender:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder
        self.run(f"write_sources(Path({str(folder)!r}))", folder)
        self.downloads, self.blend = folder / "downloads", folder / "fighter.blend"

    def run(self, code, cwd, scripts=REPO / "blender_scripts"):
        """Run `code` in `cwd`, and return what it puts in `result`."""
        head = f"SCRIPTS, SOURCES = {str(scripts)!r}, {str(self.folder)!r}\nresult = None\n"
        tail = "\nPath('result.pickle').write_bytes(pickle.dumps(result))\n"
        tail += "sys.stdout.flush()\nos._exit(0)"
        rigtool = shutil.which("rigtool", path=sysconfig.get_path("scripts"))
        done = subprocess.run(
            [self.python, "-c", head + PRELUDE + textwrap.dedent(code) + tail],
            cwd=cwd,
            env={"RIGTOOL": rigtool} | os.environ | {"PYTHONPATH": str(REPO / "fixtures")},
            capture_output=True,
        )
        self.output = (done.stdout + done.stderr).decode(errors="replace")
        assert done.returncode == 0, self.output[-3000:]
        return pickle.loads(Path(cwd, "result.pickle").read_bytes())


@pytest.fixture(scope="session")
def blender_in(tmp_path_factory):
    """One for each Python. pytest would make it again whenever the parameter changes."""
    return cache(lambda python: Blender(python, tmp_path_factory.mktemp("sóurce files")))


@pytest.fixture(
    scope="module", params=[None, *OTHERS], ids=lambda other: "other" if other else "own"
)
def any_blender(request, blender_in):
    if request.param is None:
        require_bpy()
    return blender_in(request.param or sys.executable)


@pytest.fixture
def blender(any_blender, monkeypatch):
    """rigtool converts with this one too, into a cache of its own."""
    monkeypatch.setenv("BLENDER", any_blender.python)
    monkeypatch.setenv("RIGTOOL_CACHE", str(any_blender.folder / "cache"))
    return any_blender
