import random

import pytest
from support.kit import KIT

import rigtool
from rigtool.manifest.load import load_project, parse_manifest

CLEAN = 'name = "héro"\nsource = "a/b é.glb"\n[moves.jab]\nticks = 50\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace('"a/b é.glb"', r"'a\b é.glb'"),
        CLEAN.replace("a/b", r"a\\b"),
        CLEAN.replace("50", "50.0"),
        CLEAN.replace("50", '"50"'),
    ],
)
def test_a_manifest_as_people_save_it(text, tmp_path):
    path = tmp_path / "a.rig.toml"
    path.write_bytes(text.encode())
    assert load_project(path).manifest == parse_manifest(CLEAN, path)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        (CLEAN.encode("cp1252"), "Save it as UTF-8"),
        (CLEAN.replace("a/b", r"a\b").encode(), "source: .*forward slashes"),
        (CLEAN.replace("a/b", r"C:\Users").encode(), "line 2.*forward slashes"),
        (CLEAN.replace("50", "50.5").encode(), "moves.jab.ticks: Expected `int"),
        (b"", "needs the key `name`"),
    ],
)
def test_an_ambiguous_manifest_names_the_cause(data, words, tmp_path):
    (tmp_path / "a.rig.toml").write_bytes(data)
    with pytest.raises(rigtool.InputError, match=words):
        load_project(tmp_path / "a.rig.toml")


def blend(*places):
    return (
        "[states.M]\nblend = ["
        + ", ".join(f"{{ clip = 'run', at = {at} }}" for at in places)
        + "]\n"
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("visual_scal = 2", "unknown key 'visual_scal'. Did you mean 'visual_scale'"),
        ("[moves.a]\n[moves.b]\ntick = 2", "moves.b: unknown key 'tick'. Did you mean 'ticks'"),
        ("[moves.jab]\nvisual_scale = 2", "belongs at the top"),
        ("visual_scale = nan", "visual_scale"),
        ("[moves.jab]\nticks = 0", "moves.jab.ticks"),
        (
            "[moves.a]\nclip = 'loop_charge'",
            "moves.a: there is no clip 'loop_charge'.*'charge_loop'",
        ),
        ("[[hurtboxes]]\nbone = 'LeftHnd'", "no bone 'LeftHnd'.*Did you mean 'LeftHand'"),
        ("[states.End]", "doesn't allow"),
        ("[states.jab]\n[moves.jab]", "both a state and a move"),
        ("[moves.jab]\ncombo = 'kick'", "no state or move 'kick'"),
        ("[moves.jab]\nticks = 5\npin = { tick = 5 }", "outside the move"),
        ("[states.jab]\nstart_offset = 9", "past the end"),
        ("[moves.jab]\nticks = 2000000", "the limit is"),
        (blend(1, 1), "both lie at"),
        (blend(1, [0, 1]), "mixes 1D and 2D"),
        (blend("nan"), "not a number"),
        (blend([0, 0], [1, 1], [2, 2]), "on one line"),
        (blend(0, 3) + "bounds = [0, 2]", "don't hold all"),
        (blend(0, 3) + "root = true\n[moves.jab]", "no room"),
    ],
)
def test_a_mistake_stops_the_build_and_writes_nothing(manifest, body, words):
    path = manifest(body)
    with pytest.raises(rigtool.InputError, match=f"hero.rig.toml.*{words}"):
        rigtool.build(path)
    assert list(path.parent.iterdir()) == [path]


def test_mutated_manifests_never_crash(manifest):
    chance, lines, built = random.Random(0), KIT.splitlines(), 0
    values = ["0", "-1", "1e9", "0.001", "true", "false", "''", "'jab'"]
    values += ["[]", "[0, 0]", "{}", "inf", "1979-05-27"]
    for _ in range(80):
        mutated, index = list(lines), chance.randrange(len(lines))
        key = lines[index].partition(" = ")[0]
        mutated[index] = chance.choice(
            ["", chance.choice(lines), f"{key} = {chance.choice(values)}"]
        )
        try:
            built += len(rigtool.build(manifest("\n".join(mutated))))
        except rigtool.InputError as error:
            assert "hero.rig.toml" in str(error)
    assert 0 < built < 80
