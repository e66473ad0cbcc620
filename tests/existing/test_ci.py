"""Folders that are left out, the baseline, and the shipped workflow and hook."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.files import replace_once
from support.tools import REPO, program

import rigtool

BIN = Path(sys.executable).parent
ENV = os.environ | {"PATH": os.pathsep.join([str(BIN), os.environ["PATH"]])}


def mend_clips(game):
    replace_once(game.code("ape"), '"spell_q", "spell_r"', '"jab"')
    replace_once(game.code("hare"), '"hop"', '"jab"')


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"old/stuff/.gdignore": ""}, {}),
        ({".gitignore": "\ufeff!\r\nstuff/\r\n"}, {}),
        ({".gitignore": "!stuff", "old/.gitignore": "/stuff"}, {}),
        ({}, {"exclude": "old"}),
        ({}, {"exclude": [".\\old\\stuff"]}),
        ({}, {"exclude": ["**/bad_*.bin"]}),
    ],
)
def test_what_is_left_out(game, errors, files, options):
    game.write("old/stuff/bad_skeleton.bin", "SKEL")
    assert errors() == [("damaged-bin", "bad_skeleton.bin", None)]
    for file, text in files.items():
        game.write(file, text)
    assert errors(**options) == []
    assert len(rigtool.check(**options).ignored) == bool(files)
    if files:  # asked for by name
        assert errors("old/stuff") != []


def test_a_baseline_lets_only_new_findings_fail(game, cli, monkeypatch):
    cli("check", code=1)
    cli("check", "--strict", "--write-baseline", "known.json")
    replace_once(game.code("ape"), "static partial", "\n\nstatic partial")
    monkeypatch.chdir("rigs")
    cli("check", "--strict", "--baseline", "../known.json")
    replace_once(game.code("ape"), '"kick"', '"spell_q"')
    replace_once(game.code("hare"), '"hop"', '"jab"')
    said = json.loads(cli("check", "--baseline", "../known.json", "--json", code=1).output)
    assert ([each["clip"] for each in said["findings"]], said["mended"]) == (["spell_q"], 1)
    assert "not a baseline" in cli("check", "--baseline", "ape.rig.toml", code=2).output
    assert "was kept" in cli("check", "--write-baseline", "ape.rig.toml", code=2).output


def test_a_known_fault_that_grows_is_new(game):
    game.write(game.scene("ape"), game.scene("ape").read_text() + "position = Vector3(0.1, 0, 0)")
    rigtool.check(write_baseline="known.json")
    replace_once(game.scene("ape"), "0.1, 0", "0.102, 0")
    assert rigtool.check(baseline="known.json").passed()
    replace_once(game.scene("ape"), "0.102", "0.2")
    assert not rigtool.check(baseline="known.json").passed()


def test_the_workflows_steps_run(game):
    """Its `pip install` is only tried: this Python has rigtool already."""
    copy = game.root / "tools/rigtool"
    copy.mkdir(parents=True)
    shutil.copy(REPO / "pyproject.toml", copy)
    shutil.copytree(REPO / "tests/released", copy / "tests/released")
    (copy / "tests/bad_skeleton.bin").write_text("SKEL")
    workflow = yaml.safe_load((REPO / "examples/github-workflow.yml").read_text())
    install, step = [each["run"] for each in workflow["jobs"]["check"]["steps"] if "run" in each]
    assert (game.root / install.removeprefix("pip install ")).samefile(copy)

    def run():
        return subprocess.run(step, shell=True, env=ENV, capture_output=True, text=True)

    failed = run()
    assert failed.returncode == 1
    assert "::error file=shared/HareData.cs,line=15," in failed.stdout
    mend_clips(game)
    assert run().returncode == 0


def test_pre_commit_runs_the_hook_when_only_code_changes(game, tmp_path):
    """The hook as shipped, but on this Python's rigtool, which spares installing another."""
    [hook] = yaml.safe_load((REPO / ".pre-commit-hooks.yaml").read_text())
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    game.write(".pre-commit-config.yaml", yaml.safe_dump(config))
    subprocess.run([program("git"), "init", "-q"], check=True)

    def run(*arguments):
        env = ENV | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
        command = [sys.executable, "-m", "pre_commit", *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert run("validate-manifest", REPO / ".pre-commit-hooks.yaml").returncode == 0
    failed = run("run", "--files", game.code("hare"))
    assert (failed.returncode, "no clip 'hop'" in failed.stdout) == (1, True)
    mend_clips(game)
    assert "Passed" in run("run", "--files", game.code("hare")).stdout
