"""`[[uses]]`: what it reads in users' files, and what it says when it can't."""

import pytest
from support.files import replace_once
from support.tools import FIGHTER

import rigtool
from rigtool.manifest.load import load_project
from rigtool.manifest.uses import CodeReader


@pytest.fixture
def read(manifest):
    def run(file, text, **patterns):
        keys = "".join(f"{key} = '''{value}'''\n" for key, value in patterns.items())
        path = manifest(f"[[uses]]\nfiles = ['src/**/*']\n{keys}")
        (path.parent / "src/a").mkdir(parents=True, exist_ok=True)
        (path.parent / "src/a" / file).write_bytes(
            text if isinstance(text, bytes) else text.encode()
        )
        return CodeReader().read(load_project(path))

    return run


@pytest.mark.parametrize(
    ("file", "text", "pattern", "expected"),
    [
        ("a.cs", '\ufeffA = "x";\r\n\r\nA = "y";', "^A = .*;$", [("x", 1), ("y", 3)]),
        ("a.cs", 'p = "res://a"; A = "x"; // A = "y"', "A = .*", [("x", 1)]),
        ("a.cs", '/* A = "y"\n A = "z" */ A = "x"', "A = .*", [("x", 2)]),
        ("a.cs", 'c = \'"\'; d = @"a\\"; A = "x" // "y"', "A = .*", [("x", 1)]),
        ("a.gd", "A = [&'x', \"a#b\"] # it's 'y'", "A = .*", [("x", 1), ("a#b", 1)]),
        ("a.gd", 'A = [\n"x",\n"y"]', r"A = \[[^\]]*", [("x", 2), ("y", 3)]),
        ("a.cs", r'A = "Zo\u00eb \"b\"", ""', "A = .*", [('Zoë "b"', 1)]),
        ("a.json", '{"clip": "x", "n": "y"}', r'"clip": "\w+"', [("x", 1)]),
        ("a.yaml", "clip: x\n# clip: y", r"clip: (\w+)", [("x", 1)]),
        ("a.cs", 'M("Jab", "x")', r'M\(".*", (?P<names>".*")', [("x", 1)]),
        ("a.cs", 'RunAnim = "x"\nIdleAnim = other', "(Run|Idle)Anim = .*", [("x", 1)]),
        ("a.cs", 'ANIM = "x"', "(?i)anim = .*", [("x", 1)]),
        ("a.cs", 'ANIM = "x"', "(?i:anim)(foo)? = .*|bar", [("x", 1)]),
        ("a.lua", 'A = "x" -- "y"', "A = .*", [("x", 1)]),
    ],
)
def test_names(read, file, text, pattern, expected):
    code = read(file, text, clips=pattern)
    assert [(each.text, each.line) for each in code.mentions] == expected
    assert code.faults == []


@pytest.mark.parametrize(
    ("text", "pattern", "expected"),
    [
        ("S = 0.022f,", r"S = ([\d.]+)", 0.022),
        ("S = 1e-2;", r"S = ([\d.]+)", 0.01),
        ("S = .5f;", r"S = (.*);", 0.5),
        ("T = 2", r"(S|T) = (\d)", 2),
        ("T = 2", r"S = (\d)|T = (\d)", 2),
    ],
)
def test_numbers(read, text, pattern, expected):
    assert read("a.cs", text, visual_scale=pattern).number("visual_scale") == expected


def test_a_file_about_several_characters_is_read_in_parts(read):
    text = 'ape\nA = "x"\nhare\nA = "y"\nape\nA = "z"'
    code = read("a.gd", text, clips="A = .*", start="^ape", end="^hare")
    assert [each.text for each in code.mentions] == ["x", "z"]


def test_binary_files_are_passed_over_and_other_encodings_are_named(read):
    read("a.png", b'\x89PNG\0\xff A = "y"', clips="A = .*")
    assert read("a.cs", 'A = "x"', clips="A = .*").faults == []
    [fault] = read("b.cs", 'A = "y"'.encode("utf-16"), clips="A = .*").faults
    assert "not UTF-8" in str(fault)
    assert fault.file.endswith("b.cs")


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("clips = 'A = ('", "not a regular expression"),
        ("clips = 'A|'", "no text at all"),
        ('clips = "\\bA"', "single quotes"),
        ("visual_scale = 'S = .*'", "no group"),
        ("clip = 'A'", "Did you mean 'clips'"),
    ],
)
def test_a_bad_pattern_is_refused_at_its_line(manifest, keys, says):
    with pytest.raises(rigtool.InputError, match=says) as raised:
        rigtool.check(manifest(f"[[uses]]\nfiles = 'a.cs'\n{keys}"))
    assert raised.value.line == 5


def test_nothing_dies_in_silence(game, errors):
    assert errors() == []
    replace_once(game.code("ape"), "VisualScale = 1.0f", "DrawnScale = 1.0f")
    replace_once(game.code("ape"), "CapsuleHeight = 1.8f", "CapsuleHeight = 1.8.1f")
    game.code("hare").unlink()
    assert sorted((rule, file) for rule, file, _ in errors()) == [
        ("dead-pattern", "ApeData.cs"),
        ("dead-pattern", "ape.rig.toml"),
        ("dead-pattern", "ape.rig.toml"),
        ("dead-pattern", "hare.rig.toml"),
    ]


def test_a_built_character_is_held_to_its_json(manifest):
    path = manifest(
        "visual_scale = 2.0\ncapsule = { height = 3.6 }\n[states.Idle]\nclip = 'idle'\n"
        "[[uses]]\nfiles = 'a.gd'\nclips = 'play.*'\nstates = 'travel.*'\nbones = 'bone.*'\n"
        "visual_scale = 'v = (.*)'\nhurtbox_bone_scale = 'h = (.*)'\nmodel_y_offset = 'y = (.*)'\n",
        FIGHTER,
    )
    rigtool.build(path)
    right = (
        'play("Idle", "jab")\ntravel("Idle")\nbone("mixamorig_Head")\nv = 2\nh = 2.0\ny = -1.8\n'
    )
    wrong = 'play("jib")\ntravel("jab")\nbone("mixamorig:Head")\nv = 1\nh = 0.02\ny = -1.79\n'
    (path.parent / "a.gd").write_text(right + wrong + 'play("jib")')
    findings = rigtool.check(path).findings
    assert [(each.line, each.rule) for each in findings] == [
        (7, "missing-clip"),
        (8, "missing-state"),
        (9, "missing-bone"),
        (10, "scale-mismatch"),
        (11, "scale-mismatch"),
        (12, "pose-drift"),
        (13, "missing-clip"),
    ]
    assert findings[2].fix == "Godot spells it 'mixamorig_Head'."
    path.write_text(path.read_text().replace("play.*", "play.+"))
    assert rigtool.build(path)[0].written == []


@pytest.mark.parametrize("key", ["clips", "start"])
def test_a_pattern_that_would_take_years_is_given_up(read, monkeypatch, key):
    monkeypatch.setattr("rigtool.manifest.uses._PATIENCE_S", 0.05)
    patterns = {"clips": "A = .*", key: "A = (a|aa|a?a)+;"}
    [fault] = read("a.cs", f"A = {'a' * 100}!;", **patterns).faults
    assert fault.key == ("uses", 0, key)
    assert "takes too long" in fault.cause
    assert "a.cs" in fault.cause
