"""What goes wrong on Windows. scripts/windows.py runs these there; most hold anywhere."""

import json
import os
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.files import contents
from support.rigs import open_rig
from support.tools import FIGHTER

import rigtool
from rigtool.batch import Batch
from rigtool.blender.locate import blender_command
from rigtool.errors import InputError, ToolError
from rigtool.godot.engine import find_godot
from rigtool.writing import write_outputs

ON_WINDOWS = os.name == "nt"
windows_only = pytest.mark.skipif(not ON_WINDOWS, reason="only Windows has this rule")


def run_rigtool(*arguments, typed=b"", **options):
    command = [sys.executable, "-m", "rigtool", *arguments]
    return subprocess.run(command, input=typed, capture_output=True, **options)


def fake_program(folder, name, says):
    path = folder / (f"{name}.bat" if ON_WINDOWS else name)
    path.write_text(f"@echo {says}\n" if ON_WINDOWS else f"#!/bin/sh\necho {says}\n")
    path.chmod(0o755)
    return path


def test_programs_are_found_by_path(tmp_path):
    godot = fake_program(tmp_path, "a gódot", "4.5.1.stable.official")
    assert find_godot(godot) == (str(godot), "4.5.1.stable")
    assert blender_command(Path(sys.executable))[0] == sys.executable
    assert Path(blender_command(sys.executable.removesuffix(".exe"))[0]) == Path(sys.executable)
    with pytest.raises(ToolError, match="not a Blender that runs"):
        blender_command(tmp_path / "blender.exe")


def test_an_old_godot_is_refused(tmp_path):
    with pytest.raises(ToolError, match=r"Godot 4\.4\.1\.stable, and rigtool needs 4\.5 or later"):
        find_godot(fake_program(tmp_path, "godot", "4.4.1.stable.official"))


def test_a_failure_among_the_swaps_puts_the_old_files_back(tmp_path, monkeypatch):
    old, new, stuck = (tmp_path / name for name in ("old", "new", "stuck"))
    old.write_bytes(b"1")
    stuck.write_bytes(b"2")
    before, replace = contents(tmp_path), Path.replace

    def failing(stage, target):
        if target == stuck:
            raise OSError(5, "Input/output error")
        return replace(stage, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(InputError, match=r"stuck: can't write it \(Input/output error\)"):
        write_outputs(dict.fromkeys((old, new, stuck), b"3"), {})
    assert contents(tmp_path) == before


@windows_only
@pytest.mark.parametrize("held", ["hero_skeleton.bin", "hero.json"])
def test_an_output_that_is_held_open_leaves_the_old_set(cli, manifest, held):
    rigtool.build(path := manifest())
    manifest("visual_scale = 2\ntick_rate = 30\nconstants = 'names.gd'")
    before = contents(path.parent)
    with path.with_name(held).open("rb"):
        said = cli("build", path, code=2).output
    assert f"{held}: can't write it (another program has it open)" in said
    assert contents(path.parent) == before
    assert path.with_name(held) in rigtool.build(path)[0].written


@windows_only
def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path):
    (path := tmp_path / "scanned").write_bytes(b"old")
    threading.Timer(0.1, path.open("rb").close).start()
    write_outputs({path: b"new"}, {})
    assert path.read_bytes() == b"new"


@windows_only
def test_a_read_only_output_is_named_and_leaves_nothing_behind(tmp_path):
    (path := tmp_path / "locked").write_bytes(b"old")
    path.chmod(stat.S_IREAD)
    # Held open too, as Wine would replace a file that is only read-only.
    with path.open("rb"), pytest.raises(InputError, match="it is read-only"):
        write_outputs({path: b"new"}, {})
    assert contents(tmp_path) == {Path("locked"): b"old"}


def test_a_target_that_is_never_found_is_an_error(tmp_path, monkeypatch):
    """As on Windows, when the staged file's path is short enough and the output's isn't."""

    def too_long(stage, target):
        raise FileNotFoundError(2, "No such file", str(stage), None, str(target))

    monkeypatch.setattr(Path, "replace", too_long)
    with pytest.raises(InputError, match="too long for Windows" if ON_WINDOWS else "No such file"):
        write_outputs({tmp_path / ("n" * 240): b"new"}, {})


def test_inputs_in_the_wrong_case_build_the_same_and_stay_current(cli, tmp_path):
    def built(name, spell):
        (art := tmp_path / name / "Art").mkdir(parents=True)
        for file in ("Hero.glb", "More.glb"):
            shutil.copy(FIGHTER, art / file)
        (art / "Moves.toml").write_text("[moves.jab]\nticks = 20")
        (path := art.with_name("hero.rig.toml")).write_text(
            f"name = 'hero'\nsource = '{spell('Art/Hero.glb')}'\n"
            f"clip_files = ['{spell('Art/')}M*.glb']\ninclude = ['{spell('Art/Moves.toml')}']"
        )
        rigtool.build(path)
        assert "up to date" in cli("build", path).output
        assert "stale-output" not in cli("check", path).output
        inputs = rigtool.BakedCharacter(path.with_name("hero.json")).sidecar.inputs
        return path.with_name("hero.glb").read_bytes(), inputs.keys()

    assert built("right", str) == built("wrong", str.lower)


def test_add_writes_names_as_the_disk_has_them(tmp_path):
    (tmp_path / "Art").mkdir()
    shutil.copy(FIGHTER, tmp_path / "Art/Hero.glb")
    manifest = rigtool.add(tmp_path / "art/hero.GLB", out=tmp_path / "out").manifest
    assert manifest.name == "Hero.rig.toml"
    assert 'source = "../Art/Hero.glb"' in manifest.read_text(encoding="utf-8")


def test_piped_output_is_utf8(manifest):
    path = manifest(name="勇者é")
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = run_rigtool("build", path, path.with_name("無.rig.toml"), env=legacy)
    assert "勇者é: wrote" in done.stdout.decode()
    assert "無.rig.toml" in done.stderr.decode()


@pytest.mark.skipif("RIGTOOL_LINUX_DEMO" not in os.environ, reason="scripts/windows.py builds it")
def test_the_demo_that_linux_built_is_current_and_right(cli):
    demo = os.environ["RIGTOOL_LINUX_DEMO"]
    assert "up to date" in cli("build", demo).output
    assert "0 errors" in cli("check", demo).output


def test_the_editors_line_carries_bytes_unchanged(manifest):
    request = {"type": "Run", "arguments": ["values", str(manifest(name="é")), "--json"]}
    said = run_rigtool("serve", typed=json.dumps(request).encode() + b"\n").stdout
    greeting, size, answer = said.split(b"\n", 2)
    assert (greeting, size) == (b"rigtool", b"%d" % len(answer))
    assert '"é"' in answer.decode()


@windows_only
def test_wildcards_stand_for_files_only_where_files_are_asked_for(manifest):
    path = manifest("[moves.jab]")
    shutil.copy(path, path.with_name("other.rig.toml"))
    done = run_rigtool("check", "*.rig.toml", "--exclude", "*", "--json", cwd=path.parent)
    assert b"other.rig.toml" in done.stdout
    assert b"hero.rig.toml" in done.stdout
    edit = ("add", "transitions", "{to='jab'}", "set", "transitions.0.from", "*")
    done = run_rigtool("edit", path.name, *edit, cwd=path.parent)
    assert 'from = "*"' in path.read_text(encoding="utf-8"), done.stderr


def test_workers_that_start_afresh_give_results_and_errors(manifest, monkeypatch):
    monkeypatch.setattr("rigtool.batch._FORKS", False)
    monkeypatch.setattr("rigtool.batch._ITEMS_PER_WORKER", 1)
    paths = [manifest(), manifest("[moves.nothing]", name="bad")]
    with pytest.raises(rigtool.BatchError, match="nothing") as failure:
        rigtool.build(paths, batch=Batch(2))
    assert [report.name for report in failure.value.results] == ["hero"]


@pytest.mark.parametrize(
    ("package", "extension"),
    [("meshopt", "EXT_meshopt_compression"), ("DracoPy", "KHR_draco_mesh_compression")],
)
def test_a_missing_decoder_is_named(tmp_path, monkeypatch, package, extension):
    rig = open_rig(FIGHTER)
    rig.json["extensionsUsed"] = [extension]
    rig.json["meshes"][0]["primitives"][0]["extensions"] = {extension: {}}
    rig.save(path := tmp_path / "packed.glb")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=f"packed.glb: .* without compression.* install {package}"):
        rigtool.fix(path, out=tmp_path / "out")
