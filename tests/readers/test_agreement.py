"""The three readers, the driver and Godot's own bones, through one random fight."""

import json
import random
import shutil

import numpy as np
import pytest
from support.tools import run_gdscript

import rigtool

READER = 'load("res://rigtool_runtime/baked_character.gd")'
FEET, YAW = (1, 2, -3), 0.7


@pytest.fixture(scope="module")
def fight(kit):
    """Each tick's (state to play or "", blend x, blend y), and Python's hurtboxes for it."""
    character = rigtool.BakedCharacter(kit / "hero.json")
    playhead, chance = character.playhead(), random.Random(7)
    script, ends = [], []
    for _ in range(2500):
        state = chance.choice(list(character.sidecar.states)) if chance.random() < 0.06 else ""
        reach = 10 if playhead.state in ("Gait", "Steps", "Aim") else 1.5
        script.append((state, *(round(chance.uniform(-reach / 2, reach), 3) for _ in "xy")))
        playhead.advance()
        if state:
            playhead.play(state)
        playhead.blend = script[-1][1:]
        ends.append([[box.a, box.b] for box in character.hurtboxes(playhead, FEET, YAW)])
    return script, np.array(ends)


def worst_mm(found, expected):
    return np.linalg.norm(np.reshape(found, expected.shape) - expected, axis=-1).max() * 1000


def test_csharp_agrees_with_python_and_allocates_nothing(csharp, kit, fight, tmp_path):
    script, ends = fight
    (tmp_path / "script").write_text(
        "".join(f"{s}\t{x}\t{y}\n" for s, x, y in script), encoding="utf-8"
    )
    result = csharp("replay", kit / "hero.json", tmp_path / "script")
    assert result.stderr == "0"
    assert worst_mm(np.array(result.stdout.split(), float), ends) < 0.01


def test_gdscript_reader_areas_and_bones_agree_with_python(kit_project, fight):
    script, ends = fight
    (kit_project.root / "fight.json").write_text(json.dumps(script), encoding="utf-8")
    found, stderr = run_gdscript(
        kit_project,
        """
func run():
    var hero = load("res://hero_playable.tscn").instantiate()
    hero.automatic = false
    hero.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(1, 2, -3))
    root.add_child(hero)
    var skeleton = hero.find_child("Skeleton3D")
    var found = {reader = [], areas = [], head = []}
    for line in JSON.parse_string(FileAccess.get_file_as_string("res://fight.json")):
        hero.advance()
        if line[0]:
            hero.play(line[0])
        hero.blend_position = Vector2(line[1], line[2])
        for box in hero.character.hurtboxes(hero.playhead, Vector3(1, 2, -3), 0.7):
            found.reader += [box.a.x, box.a.y, box.a.z, box.b.x, box.b.y, box.b.z]
        for area in hero.hurtboxes:
            var shape = area.get_child(0).shape
            for side in [-1, 1]:
                var end = area.to_global(Vector3.UP * side * (shape.height / 2 - shape.radius))
                found.areas += [end.x, end.y, end.z]
        var pose = skeleton.get_bone_global_pose(skeleton.find_bone("mixamorig_Head"))
        var head = skeleton.to_global(pose.origin)
        found.head += [head.x, head.y, head.z]
    hero.free()
    return found
""",
    )
    assert stderr == ""
    assert worst_mm(found["reader"], ends) < 0.01
    assert worst_mm(found["areas"], ends) < 0.05
    assert worst_mm(found["head"], ends[:, 0, 1]) < 0.1


DAMAGE = {
    "cut": ("hero_skeleton.bin", lambda data: data[:-5]),
    "longer": ("hero_skeleton.bin", lambda data: data + b"x"),
    "version": ("hero_skeleton.bin", lambda data: data[:4] + b"\2" + data[5:]),
    "nan": ("hero_skeleton.bin", lambda data: data[:-4] + b"\xff" * 4),
    "name": ("hero_skeleton.bin", lambda data: data[:16] + b"\xff\xff\xff\x7f" + data[20:]),
    "joints": ("hero_joints.dat", lambda data: data[: len(data) // 2]),
    "json": ("hero.json", lambda data: data[: len(data) // 2]),
    "mixed": ("hero.json", lambda data: data.replace(b'"frames":20', b'"frames":21')),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_every_reader_refuses_a_damaged_file(kind, csharp, kit, kit_project):
    folder = kit_project.root / f".{kind}"
    shutil.copytree(kit, folder)
    name, damage = DAMAGE[kind]
    (folder / name).write_bytes(damage((folder / name).read_bytes()))

    with pytest.raises(rigtool.InputError, match="hero"):
        rigtool.BakedCharacter(folder / "hero.json")
    result = csharp("replay", folder / "hero.json", "unused")
    assert (result.returncode, "hero.json" in result.stderr) == (2, True)
    opener = f'{READER}.open("res://.{kind}/hero.json")'
    refused, stderr = run_gdscript(kit_project, f"func run():\n    return {opener} == null\n")
    assert refused
    assert "Run `rigtool build`" in stderr


def test_every_reader_refuses_an_unknown_name(csharp, kit, kit_project, tmp_path):
    character = rigtool.BakedCharacter(kit / "hero.json")
    with pytest.raises(rigtool.RigtoolError, match="Did you mean 'jab'"):
        character.playhead().play("jabb")
    with pytest.raises(rigtool.RigtoolError, match="no track 'jabb'"):
        character.layer("jabb", 0)
    (tmp_path / "script").write_text("jabb\t0\t0\n")
    assert 'no state "jabb"' in csharp("replay", kit / "hero.json", tmp_path / "script").stderr
    body = f'func run():\n    return {READER}.open("res://hero.json").layer("jabb", 0)\n'
    found, stderr = run_gdscript(kit_project, body)
    assert found == {}
    assert 'no track "jabb"' in stderr
