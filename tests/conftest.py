import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.dotnet import csharp_program  # noqa: F401 (a fixture)
from support.tools import FIGHTER, missing

import rigtool
from rigtool.cli.main import main
from rigtool.errors import ToolError
from rigtool.godot.engine import find_godot

# They run first, so that no worker is left with a long file while the others stand idle.
SLOWEST = ("blender/", "corpus/", "editor/", "readers/", "verification/", "viewer/", "test_")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.removeprefix("tests/").startswith(SLOWEST))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["RIGTOOL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def godot():
    try:
        return find_godot()[0]
    except ToolError:
        return missing("Godot")


@pytest.fixture(scope="session")
def corpus():
    """Real characters, which are other people's work and so not in the repository."""
    if not os.environ.get("RIGTOOL_CORPUS"):
        pytest.skip("RIGTOOL_CORPUS is not set")
    return Path(os.environ["RIGTOOL_CORPUS"])


@pytest.fixture
def cli():
    """Run a command in this process; any exception but an exit is a failure."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def manifest(tmp_path):
    """Write `hero.rig.toml` with the given keys and tables, by default for the demo fighter."""

    def write(body="", source=FIGHTER, name="hero"):
        path = tmp_path / "a fólder" / f"{name}.rig.toml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"name = '{name}'\nsource = '{source}'\n{body}", encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def copy_added(tmp_path_factory):
    """Fills a folder with the demo's model at `source`, and what `add` makes of it in `out`."""

    @cache
    def add_once(source, out):
        folder = tmp_path_factory.mktemp("added")
        (folder / source).parent.mkdir(exist_ok=True)
        rigtool.add(shutil.copyfile(FIGHTER, folder / source), out=folder / out, name="hero")
        return folder

    def copy(folder, *, source, out):
        return shutil.copytree(add_once(source, out), folder, dirs_exist_ok=True)

    return copy
