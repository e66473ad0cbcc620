"""The docs' commands and examples run, their links lead somewhere, and no key is left out."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support.tools import FIGHTER, REPO, godot_project, program, run_gdscript

import rigtool
from rigtool.cli.main import COMMANDS
from rigtool.edit.options import Table
from rigtool.manifest.load import keys_of

PAGES = sorted([*REPO.glob("*.md"), *REPO.glob("docs/*.md"), *REPO.glob("bake/*.md")])


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, text) for language, text in found if language in languages]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rigtool.add(shutil.copy(FIGHTER, tmp_path), out="hero", name="hero")
    return tmp_path


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh", "python")], ids=lambda p: p.name
)
def test_commands_and_python_examples_run(page, scratch, godot):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    for _, text in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)\n", text):  # a block that starts with its file's name
            (scratch / named[1]).write_text(text, encoding="utf-8")
    for language, text in blocks(page, "sh", "python"):
        lines = [
            shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines()
        ]
        for command in filter(None, lines if language == "sh" else [[sys.executable, "-c", text]]):
            env = os.environ | {"PATH": path, "GODOT": godot}
            result = subprocess.run(command, env=env, capture_output=True, text=True)
            assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"


def test_the_example_manifest_builds(scratch):
    (scratch / "boxer.rig.toml").write_text(blocks(REPO / "docs/manifest.md", "toml")[0][1])
    assert rigtool.build("boxer.rig.toml")[0].states == 4


def test_the_csharp_example_compiles_and_runs(scratch):
    [(_, body)] = blocks(REPO / "docs/trees-and-readers.md", "csharp")
    (scratch / "Main.cs").write_text(f"static class Program {{ static void Main() {{\n{body}}} }}")
    libraries = ["-r:System.Numerics", "-r:System.Runtime.Serialization"]
    subprocess.run(
        [program("mcs"), *libraries, "-out:a.exe", "Main.cs", *rigtool.copy_readers("cs")],
        check=True,
    )
    assert subprocess.run([program("mono"), "a.exe"]).returncode == 0


def test_the_gdscript_examples_compile(scratch, godot, tmp_path_factory):
    rigtool.copy_readers("rigtool", "gdscript")
    for index, (_, text) in enumerate(blocks(REPO / "docs/trees-and-readers.md", "gdscript")):
        (scratch / f"example{index}.gd").write_text(f"extends Node\n{text}")
    body = """
func run():
    var reader = load("res://example1.gd").new()
    var found = [load("res://example0.gd").can_instantiate(), reader.tick(Vector3.ZERO, 0).size()]
    reader.free()
    return found
"""
    project = godot_project(godot, tmp_path_factory.mktemp("godot"), scratch)
    assert run_gdscript(project, body) == ([True, 11], "")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_key_and_command_is_in_the_reference():
    words = set(re.findall(r"\w+", (REPO / "docs/manifest.md").read_text(encoding="utf-8")))
    assert keys_of(Table) - words == set()
    commands = (REPO / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"| `{name} " not in commands] == []
