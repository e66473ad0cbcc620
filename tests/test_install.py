"""rigtool as users install it: outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from support.tools import FIGHTER, REPO, program

HOMES = {
    "rigtool": "rigtool",
    "bake": "rigtool/runtime",
    "blender_scripts": "rigtool/blender_scripts",
}


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The sources as they are now, committed to a repository of their own."""
    folder, git = tmp_path_factory.mktemp("clone"), program("git")
    for name in HOMES:
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPO / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run(git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_and_no_other_top_level_name(clone, wheel):
    sources = {
        f"{home}/{path.relative_to(clone / name).as_posix()}"
        for name, home in HOMES.items()
        for path in (clone / name).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == sources


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_rigtool_builds_and_verifies(way, clone, wheel, godot, tmp_path):
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    requirement = wheel if way == "wheel" else f"git+{clone.as_uri()}"
    python = shutil.which("python", path=scripts)
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-compile", requirement, cwd=tmp_path)
    run(scripts / "rigtool", "add", FIGHTER, "--out", "my héro", cwd=tmp_path)
    assert "fighter: passed" in run(scripts / "rigtool", "verify", "--godot", godot, cwd=tmp_path)
    run(scripts / "rigtool", "check", cwd=tmp_path)
