import subprocess
from pathlib import Path

import pytest
from support.kit import KIT
from support.tools import FIGHTER, godot_project, program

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
    return godot_project(godot, tmp_path_factory.mktemp("godot"), kit)


@pytest.fixture(scope="session")
def csharp(kit, tmp_path_factory):
    """Runs Replay.cs, compiled with the readers as users get them, and the kit's constants."""
    folder = tmp_path_factory.mktemp("csharp")
    sources = [
        *rigtool.copy_readers(folder, "csharp"),
        kit / "Names.cs",
        Path(__file__).with_name("Replay.cs"),
    ]
    libraries = ["-r:System.Numerics", "-r:System.Runtime.Serialization"]
    subprocess.run([program("mcs"), *libraries, f"-out:{folder}/replay.exe", *sources], check=True)

    def run(*arguments):
        command = [program("mono"), folder / "replay.exe", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run
