"""Exit codes, the report's formats, bad input, and the files shipped for CI."""

import json
import random
import re
from xml.etree import ElementTree

import pytest

import rigtool

ODD = "<a> & 50%\n::b, é\x01"


@pytest.fixture
def faulty(game, monkeypatch):
    """One error and one warning, in the current folder."""
    monkeypatch.chdir(game.root)
    game.manifest(f"[moves.x]\nclip = {json.dumps(ODD)}", build=False, name="a,b")


def test_exit_codes(game, cli):
    game.manifest("[moves.jab]\nticks = 5")
    assert cli("check", game.root).stdout.endswith("1 file checked: 0 errors, 1 warning\n")
    cli("check", game.root, "--strict", code=1)
    assert "1 waived" in cli("check", game.root, "--strict", "--ignore", "move-speed").stdout
    assert "'move-speed'" in cli("check", game.root, "--ignore", "speed", code=2).stderr
    assert "--model" in cli("check", game.root, "--visual-scale", 2, code=2).stderr


def test_json(faulty, cli):
    error, warning = json.loads(cli("check", "--json", code=1).stdout)["findings"]
    assert (error["rule"], error["severity"], error["clip"]) == ("missing-clip", "error", ODD)
    assert (error["file"], error["line"], warning["line"]) == ("a,b.rig.toml", 4, None)


def test_github(faulty, cli):
    error, warning, _ = cli("check", "--format", "github", code=1).stdout.splitlines()
    assert error.startswith("::error file=a%2Cb.rig.toml,line=4,title=missing-clip::there is no")
    assert "50%25" in error
    assert warning.startswith("::warning file=a%2Cb.rig.toml,title=not-built::")


@pytest.mark.parametrize(("options", "failures"), [([], 1), (["--strict"], 2)])
def test_junit(faulty, game, cli, options, failures):
    game.manifest()
    root = ElementTree.fromstring(cli("check", "--format", "junit", *options, code=1).stdout)
    assert (root.get("tests"), root.get("failures")) == ("3", str(failures))
    assert len(root.findall(".//failure")) == failures
    assert repr(ODD) in root.find(".//failure").get("message")


def test_bad_input_comes_after_the_findings(faulty, game, cli):
    game.toml.write_text("name = ")
    result = cli("check", ".", "nowhere", "--json", code=2)
    report = json.loads(result.stdout)
    assert report["findings"][0]["rule"] == "missing-clip"
    assert len(report["errors"]) == 2
    assert "nowhere" in result.stderr
    assert "hero.rig.toml" in result.stderr


def test_damage_is_bad_input_only_in_a_given_model_or_scene(game, cli, tmp_path):
    game.scene()
    game.bin.write_bytes(b"SKEL")
    assert "damaged-bin" in cli("check", "--model", game.glb, "--bin", game.bin, code=1).stdout
    cli("check", "--model", game.glb, "--bin", tmp_path / "none.bin", code=2)
    game.glb.write_bytes(b"glTF")
    assert "man.glb: error" in cli("check", game.root, code=1).stdout
    cli("check", "--model", game.glb, code=2)
    assert "Blender" in cli("check", "--model", "man.fbx", code=2).stderr
    cli("check", "--scene", game.root / "project.godot", code=2)
    (tmp_path / "empty").mkdir()
    cli("check", tmp_path / "empty", code=2)


VALUES = [
    *("null", "1e999", "nan", "-1", "0", '""', "[]", "{}", '{"a": [1]}', "[[], {}, 1]", "true"),
    *('"\\ud800"', '"\\u0000"', '".."', '"/"', 'NodePath("")', 'NodePath("..")', "NodePath()"),
    *(
        'SubResource("root")',
        "SubResource()",
        'ExtResource("1")',
        'Vector2("a")',
        "Vector2(inf, 1)",
    ),
    f'"{"x" * 5000}"',
]


def mutated(rng, data, is_text):
    if is_text and rng.random() < 0.85:
        text = data.decode()
        for _ in range(rng.randint(1, 3)):
            spot = rng.choice(list(re.finditer(r'(?<== ).*|"[^"\n]*"|\b\d+\b|.+\n', text)))
            other = rng.choice(re.findall(r'"[^"\n]*"', text) or [""])
            whole_line = rng.choice(["", spot[0] * 2, rng.choice(text.splitlines(True))])
            new = whole_line if spot[0].endswith("\n") else rng.choice([other, rng.choice(VALUES)])
            text = text[: spot.start()] + new + text[spot.end() :]
            text += "\n;\n"
        return text.encode()
    at = rng.randrange(min(len(data), rng.choice([200, len(data)])))
    return data[:at] + rng.randbytes(rng.randint(1, 4)) + data[at + rng.choice([0, 1, 4, 10**6]) :]


@pytest.mark.parametrize(
    "name",
    [
        "man.tscn",
        "models/man.glb.import",
        "man_skeleton.bin",
        "hero_tree.tres",
        "hero.tscn",
        "hero_skeleton.bin",
        "hero.json",
    ],
)
def test_mutated_files_never_give_a_traceback(game, name):
    game.scene()
    game.baked()
    game.manifest("[states.idle]\n[states.Mix]\nblend = [{clip='idle', at=0}, {clip='jab', at=1}]")
    path, rng, rules = game.root / name, random.Random(name), set()
    given = {"model": game.glb, "bin": game.bin, "scene": game.tscn}
    data = path.read_bytes()
    for _ in range(40 if name.startswith("hero") else 100):
        path.write_bytes(mutated(rng, data, not name.endswith(".bin")))
        options = given if name.endswith((".import", "man_skeleton.bin")) else {"paths": game.root}
        findings = rigtool.check(**options).findings
        "".join(map(str, findings)).encode()
        rules |= {each.rule for each in findings}
    assert rules & {"damaged-file", "damaged-bin"}
