import ast
import subprocess
import sys
from collections import Counter

import pytest
from support.tools import FIGHTER, REPO

import rigtool

# A package may import only from those before it. The loose modules at the top come first.
PACKAGES = """
    maths gltf rig formats playback edit retarget blender sources manifest godot character
    fitting checks verification viewer jobs cli
"""
RANKS = {name: rank for rank, name in enumerate(PACKAGES.split())}


def imported_by(*arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rigtool", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_help_imports_no_numpy():
    modules = imported_by("--help")
    assert "click" in modules
    assert not modules & {"numpy", "rich", "msgspec"}


def test_an_up_to_date_build_imports_no_numpy(manifest):
    rigtool.build(path := manifest())
    assert "numpy" not in imported_by("build", path)


@pytest.mark.parametrize("command", ["bake", "fix"])
def test_the_quick_commands_import_nothing_heavy(command, tmp_path):
    heavy = {
        "rich",
        "trimesh",
        "PIL",
        "tomlkit",
        "DracoPy",
        "meshopt",
        "multiprocessing",
        "subprocess",
    }
    assert not imported_by(command, FIGHTER, "--out", tmp_path) & heavy


def modules_named_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way_and_only_the_cli_uses_click():
    wrong = []
    for path in (REPO / "rigtool").glob("*/*.py"):
        own = path.parent.name
        for name in modules_named_in(path):
            top, package, *_ = f"{name}.".split(".")
            is_upwards = top == "rigtool" and RANKS.get(package, -1) > RANKS[own]
            if is_upwards or (top == "click" and own != "cli"):
                wrong.append(f"{own}/{path.name} imports {name}")
    assert wrong == []


def test_every_public_name_loads():
    assert all(callable(getattr(rigtool, name)) for name in rigtool.__all__)
    assert not hasattr(rigtool, "nothing")


def test_no_two_public_classes_share_a_name():
    sources = (path.read_text(encoding="utf-8") for path in (REPO / "rigtool").rglob("*.py"))
    classes = (n for text in sources for n in ast.parse(text).body if isinstance(n, ast.ClassDef))
    counts = Counter(each.name for each in classes if not each.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []
