"""Outside programs. One that is missing skips a test, except in CI, where it fails it."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from rigtool.godot.engine import ScratchProject

REPO = Path(__file__).resolve().parents[2]
FIGHTER = REPO / "fixtures" / "fighter.glb"
SWORD = REPO / "fixtures" / "sword.glb"
EXACT_IMPORT = """[params]
animation/fps=60
_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}
"""


def missing(what):
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    stop(f"{what} is missing; run scripts/test.py")


def require_bpy():
    if not find_spec("bpy"):
        if sys.version_info[:2] not in ((3, 11), (3, 13)):
            pytest.skip("bpy has no wheel for this Python")
        missing("bpy")


def program(name):
    return shutil.which(name) or missing(name)


def godot_project(godot, folder, files):
    """A scratch project with a copy of the folder `files`, imported."""
    project = ScratchProject(godot, folder)
    shutil.copytree(files, project.root, dirs_exist_ok=True)
    project.import_errors = project.import_files(300)
    return project


def run_godot(godot, home, *arguments):
    """Headless, with its settings in the folder `home`. Returns the finished process."""
    homes = ("HOME", "APPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    home.mkdir(exist_ok=True)
    return subprocess.run(
        [godot, "--headless", "--no-header", *arguments],
        env=os.environ | dict.fromkeys(homes, str(home)),
        cwd=home,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def add_editor_plugin(project, name, script):
    """Returns the lines that enable it in project.godot."""
    folder = project / "addons" / name
    folder.mkdir(parents=True)
    (folder / f"{name}.gd").write_text(script, encoding="utf-8")
    about = "".join(f'{key}="{name}"\n' for key in ("name", "description", "author", "version"))
    (folder / "plugin.cfg").write_text(f'[plugin]\n{about}script="{name}.gd"\n')
    return f'[editor_plugins]\nenabled=PackedStringArray("res://addons/{name}/plugin.cfg")\n'


def run_gdscript(project, body, *, options=()):
    """Run `body`, which defines `func run()`, and return what that returns and Godot's stderr."""
    (project.root / "_test.gd").write_text(
        "extends SceneTree\n"
        "func _initialize():\n"
        "\tawait process_frame\n"
        '\t@warning_ignore("redundant_await")\n'
        "\tvar result = await run()\n"
        '\tFileAccess.open("res://_result.json", FileAccess.WRITE)'
        '.store_string(JSON.stringify(result, "", false, true))\n'
        "\tquit()\n" + body.replace("    ", "\t"),
        encoding="utf-8",
    )
    result = project.root / "_result.json"
    result.unlink(missing_ok=True)
    stderr = project.run_script(
        "res://_test.gd", 120, "--fixed-fps", "60", "--quit-after", "5000", *options
    )
    assert result.exists(), stderr
    return json.loads(result.read_text(encoding="utf-8")), stderr
