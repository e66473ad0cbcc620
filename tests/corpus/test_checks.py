"""The reference game's own files."""

import json
import shutil

import pytest

import rigtool

IN_SCENES = {
    "manki": ["attack_air_lmb", "attack_air_rmb", "spell_e", "spell_r"],
    "bunny": ["spell_air_rmb"],
}
IN_KITS = {
    "manki": [
        "spell_e",
        "spell_f",
        "spell_lmb_air",
        "spell_r",
        "spell_rmb_air",
        "spell_rmb_charged",
    ],
    "bunny": ["dash", "hit_hard", "hit_medium", "hit_small", "spell_lmb_air"],
}


@pytest.fixture
def slop(corpus):
    return corpus / "sloparena"


def missing_clips(report):
    return sorted(each.clip for each in report.findings if each.rule == "missing-clip")


def errors(slop, name, bin, *scales):
    given = dict(zip(("visual_scale", "hurtbox_scale"), scales, strict=True))
    report = rigtool.check(model=slop / f"{name}.glb", bin=slop / bin, **given)
    return [each for each in report.findings if each.severity == "error"]


@pytest.mark.parametrize("name", IN_KITS)
def test_the_kits(slop, manifest, name):
    kit = json.loads((slop / "kits.json").read_text())[name]
    body = f"visual_scale = {kit['visual_scale']}\n" + "".join(
        f"[states.{c}]\n" for c in kit["base"]
    )
    for key, stages in kit["moves"].items():
        for number, stage in enumerate(stage for stage in stages if stage["clip"]):
            body += f"[moves.{key}{number}]\nclip = '{stage['clip']}'\nticks = {stage['ticks']}\n"
    assert missing_clips(rigtool.check(manifest(body, slop / f"{name}.glb"))) == IN_KITS[name]


@pytest.mark.parametrize("name", IN_SCENES)
def test_the_scenes(slop, tmp_path, name):
    given = rigtool.check(model=slop / f"{name}.glb", scene=slop / f"{name}.tscn")
    assert missing_clips(given) == IN_SCENES[name]
    assert {f.rule for f in given.findings if f.severity == "error"} == {"missing-clip"}

    folder = tmp_path / "assets" / "characters" / name
    folder.mkdir(parents=True)
    (tmp_path / "project.godot").touch()
    for suffix in (".glb", ".tscn"):
        shutil.copyfile(slop / f"{name}{suffix}", folder / f"{name}{suffix}")
    in_project = rigtool.check(tmp_path)
    assert missing_clips(in_project) == IN_SCENES[name]
    assert sum(each.rule == "missing-resource" for each in in_project.findings) == 9


def test_mankis_bake(slop):
    *constant, late = errors(slop, "manki", "manki_skeleton.bin", 1, 0.01)
    assert [(each.rule, each.clip, round(each.measured)) for each in constant] == [
        ("pose-drift", None, 71),
        ("pose-drift", "spell_rmb_attack", 164),
        ("pose-drift", "spell_rmb", 164),
    ]
    assert "rest-hips" in constant[0].message
    assert "7 ms too late" in late.message


def test_bunnys_bake(slop):
    offset, _ = errors(slop, "bunny", "bunny_skeleton.bin", 0.022, 0.022)
    assert (offset.rule, round(offset.measured)) == ("pose-drift", 57)
    scale = errors(slop, "bunny", "bunny_skeleton.bin", 0.022, 0.02)[0]
    assert (scale.rule, scale.measured) == ("scale-mismatch", pytest.approx(0.02 / 0.022, rel=1e-3))


@pytest.mark.parametrize(
    ("name", "rule"), [("hips_first", "point-order"), ("no_clip_count", "damaged-bin")]
)
def test_the_broken_bakes(slop, name, rule):
    bin = f"broken/{name}_skeleton.bin"
    assert errors(slop, "manki", bin, 1, 0.01)[0].rule == rule
    assert [each.rule for each in rigtool.check(slop / bin).findings] == [rule]


def test_characters_fresh_from_add_get_no_error(corpus, tmp_path):
    models = (
        "knight/Knight.glb",
        "wolf/Wolf.glb",
        "fox/Fox.gltf",
        "soldier/Soldier.glb",
        "vrm/cryptovoxels.vrm",
    )
    for model in models:
        rigtool.add(corpus / model, out=tmp_path)
    report = rigtool.check(tmp_path)
    assert (len(report.checked), report.passed()) == (5, True)
