import shutil

import pytest
from support.kit import KIT
from support.tools import FIGHTER, REPO, godot_project

import rigtool


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    (folder / "hero.rig.toml").write_text(
        f"name = 'hero'\nsource = '{FIGHTER}'\n{KIT}", encoding="utf-8"
    )
    rigtool.build(folder)
    return folder


@pytest.fixture(scope="session")
def kit_project(godot, kit, tmp_path_factory):
    """A Godot project into which three folders were put, each with its own copy of the scripts.

    The kit, built elsewhere, lies at its root. `duel` was built in it, and so uses the addon.
    `traced` is the conformance character.
    """
    game = tmp_path_factory.mktemp("game")
    shutil.copytree(kit, game, dirs_exist_ok=True)
    sources = tmp_path_factory.mktemp("traced")
    shutil.copy(FIGHTER, sources)
    [built] = rigtool.build(shutil.copy(REPO / "bake/conformance/kit.toml", sources))
    shutil.copytree(
        built.manifest.parent, game / "traced", ignore=shutil.ignore_patterns(FIGHTER.name)
    )
    shutil.copytree(REPO / "bake/conformance", game / "traced", dirs_exist_ok=True)

    (game / "project.godot").write_text("config_version=5\n")
    duel = (REPO / "tests/readers/duel.toml").read_text(encoding="utf-8")
    (game / "duel.rig.toml").write_text(f"source = '{FIGHTER}'\n{duel}", encoding="utf-8")
    rigtool.build(game / "duel.rig.toml")
    for script in (REPO / "rigtool/verification").glob("*replay.gd"):
        shutil.copy(script, game)
    return godot_project(godot, tmp_path_factory.mktemp("godot"), game)
