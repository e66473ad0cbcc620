"""Outside programs. One that is missing skips a test, except in CI, where it fails it."""

import json
import os
import shutil
from pathlib import Path

import pytest

from rigtool.godot.engine import ScratchProject

REPO = Path(__file__).resolve().parents[2]
FIGHTER = REPO / "fixtures" / "fighter.glb"


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"{what} is missing; run scripts/test.py"
    )


def program(name):
    return shutil.which(name) or missing(name)


def godot_project(godot, folder, files):
    """A scratch project with a copy of the folder `files`, imported."""
    project = ScratchProject(godot, folder)
    shutil.copytree(files, project.root, dirs_exist_ok=True)
    project.import_errors = project.import_files(300)
    return project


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
