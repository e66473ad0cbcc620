"""A random fight on real characters: Python, the GDScript reader and the bones that Godot draws."""

import pytest

import rigtool
from rigtool.verification import expected, plan

CAST = {
    "manki": ("sloparena/manki.glb", "Spine1", "idle", "run", "spell_lmb_1", "flying_kick"),
    "ybot": ("ybot/bot_y.glb", "Spine1", "idle", "running", "jumping", "turn left 90"),
    "knight": (
        "knight/Knight.glb",
        "spine",
        "Idle",
        "Running_A",
        "1H_Melee_Attack_Chop",
        "Dodge_Left",
    ),
}
MANIFEST = """name = "{name}"
source = '{source}'
[layers.upper]
from = "{spine}"
[states.Idle]
clip = "{idle}"
loop = true
[states.Gait]
loop = true
in_step = true
blend = [{{ clip = "{idle}", at = 0 }}, {{ clip = "{run}", at = 4 }}]
[moves.strike]
clip = "{strike}"
layer = "upper"
[moves.leap]
clip = "{leap}"
"""


def test_every_tick_of_a_random_fight_is_within_a_tenth_of_a_millimetre(
    godot, corpus, tmp_path, monkeypatch
):
    for module in (plan, expected):
        monkeypatch.setattr(module, "LOOK_EVERY", 1)
    for name, (model, *names) in CAST.items():
        keys = dict(zip(("spine", "idle", "run", "strike", "leap"), names, strict=True))
        manifest = MANIFEST.format(name=name, source=corpus / model, **keys)
        (tmp_path / f"{name}.rig.toml").write_text(manifest, encoding="utf-8")
    rigtool.build(tmp_path)
    for report in rigtool.verify(tmp_path, godot=godot, tolerance_mm=0.1):
        assert rigtool.BakedCharacter(tmp_path / f"{report.name}.json").sidecar.aim
        assert (report.failures, report.worst_fight.mm) == ([], pytest.approx(0, abs=0.1))
        print(report.name, report.worst_fight)
