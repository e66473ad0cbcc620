"""The reference game's characters and move lists, read the way its server reads them."""

import json
import math

import numpy as np
import pytest
from support.tools import godot_project, run_gdscript

import rigtool

EIGHT_WAYS = [
    "Neutral Idle",
    "Running Forward",
    "Running Backward",
    "Left Strafe Run",
    "Right Strafe Run",
    "Jog Forward Left Diagonal",
    "Jog Forward Right Diagonal",
    "Jog Backward Left Diagonal",
    "Jog Backward Right Diagonal",
]


def kit_manifest(corpus, name):
    """The game's whole kit; a clip that the model lacks is stood in for by `spell_q`."""
    kits = json.loads((corpus / "sloparena/kits.json").read_text())
    source = corpus / f"sloparena/{name}.glb"
    kit, clips = kits[name], {clip.name for clip in rigtool.inspect(source).clips}
    lines = [f"name = '{name}'", f"source = '{source}'", f"visual_scale = {kit['visual_scale']}"]
    for state in kit["base"]:
        loop = str(state in ("idle", "run", "fall")).lower()
        lines += [
            f"[states.{state}]",
            f"clip = '{state if state in clips else 'spell_q'}'",
            f"loop = {loop}",
        ]
    for button, stages in kit["moves"].items():
        for index, stage in enumerate(stages):
            clip = stage["clip"] if stage["clip"] in clips else "spell_q"
            lines += [f"[moves.{button}{index}]", f"clip = '{clip}'", f"ticks = {stage['ticks']}"]
            lines += [f"combo = '{button}{index + 1}'"] if stages[index + 1 :] else []
            lines += ["pin = { tick = 10 }"] if (name, clip) == ("manki", "spell_lmb_3") else []
            if "hit_ticks" in stage:
                lines.append(
                    f"hits = [{{ start = {stage['hit_start']}, ticks = {stage['hit_ticks']} }}]"
                )
    for bone, radius in kits["hurtboxes"]:
        lines += ["[[hurtboxes]]", f"bone = '{bone}'", f"radius = {radius}"]
    return "\n".join(lines)


@pytest.fixture(scope="module")
def game(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    for name in ("manki", "bunny"):
        (folder / f"{name}.rig.toml").write_text(kit_manifest(corpus, name))
    points = ", ".join(f"{{ clip = '{clip}' }}" for clip in EIGHT_WAYS)
    source = corpus / "rootpack/character-animations-pack.glb"
    (folder / "eight.rig.toml").write_text(
        f"name = 'eight'\nsource = '{source}'\n"
        f"[states.Move]\nloop = true\nin_step = true\nblend = [{points}]"
    )
    rigtool.build(folder)
    return folder


@pytest.fixture(scope="module")
def project(godot, game, tmp_path_factory):
    return godot_project(godot, tmp_path_factory.mktemp("godot"), game)


def client(project, name, points, setup, ticks):
    """(ticks, points, 3) from the bare tree, driven as a game with no rigtool script would."""
    body = f"""
func run():
    var hero = load("res://{name}.tscn").instantiate()
    root.add_child(hero)
    var tree = hero.get_node("AnimationTree")
    var skeleton = hero.find_child("Skeleton3D")
    tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
    tree.advance(0)
    var playback = tree.get("parameters/playback")
    {setup}
    var found = []
    for tick in {ticks}:
        tree.advance(1.0 / 60)
        for bone in {json.dumps(points)}:
            var pose = skeleton.get_bone_global_pose(skeleton.find_bone(bone))
            var p = skeleton.to_global(pose.origin)
            found += [p.x, p.y, p.z]
    hero.free()
    return found
"""
    found, stderr = run_gdscript(project, body)
    assert stderr == ""
    return np.reshape(found, (ticks, -1, 3))


def test_full_kits_and_an_eight_way_blend_verify(godot, game, project):
    reports = rigtool.verify(game, godot=godot, tolerance_mm=0.1)
    print("FIGURES", *((r.name, r.worst, r.worst_fade, r.worst_blend) for r in reports), sep="\n")
    assert [report.failures for report in reports] == [[], [], []]
    blend = rigtool.BakedCharacter(game / "eight.json").sidecar.states["Move"].blend
    assert len(blend.triangles) >= 8
    assert project.import_errors == ""


@pytest.mark.parametrize(("move", "ticks"), [("LMB0", 50), ("RMB0", 40)])
def test_the_games_formulas_match_godot_for_two_moves_of_one_clip(game, project, move, ticks):
    bake = rigtool.read_bake(game / "bunny_skeleton.bin")
    frames = bake.tracks[move]
    setup = f'tree.set("parameters/{move}/TimeScale/scale", {len(frames) / ticks})'
    setup += f'; playback.start("{move}")'
    server = frames[np.arange(ticks) * len(frames) // ticks] * 0.022
    shown = client(project, "bunny", bake.points, setup, ticks)
    assert np.linalg.norm(shown - server, axis=2).max() < 1e-5


def test_the_reader_follows_a_fade_from_run_into_each_attack(game, project):
    character = rigtool.BakedCharacter(game / "manki.json")
    for move in (name for name, state in character.sidecar.states.items() if state.is_move):
        setup = 'playback.start("run"); tree.advance(0); tree.advance(19.0 / 60)'
        setup += f'; playback.travel("{move}"); tree.advance(0)'
        shown = client(project, "manki", character.bake.points, setup, 9)
        playhead = character.playhead()
        mixed = []
        playhead.seek("run", 20)
        playhead.play(move)
        for _ in range(9):
            mixed.append(character.points(playhead.recipe()))
            playhead.advance()
        reader_mm, alone_mm = (
            np.linalg.norm(shown - x, axis=2).max() * 1000
            for x in (mixed, character.bake.tracks[move][:9])
        )
        print(
            f"FIGURES {move}: {reader_mm:.3f} mm, against {alone_mm:.0f} mm for the new track alone"
        )
        assert reader_mm < 0.1
        assert alone_mm > 100


def test_a_pinned_kick_reaches_furthest_on_its_tick(game):
    frames = rigtool.read_bake(game / "manki_skeleton.bin").tracks["LMB2"]
    assert len(frames) == 66
    assert math.isclose(
        np.linalg.norm(frames[..., ::2], axis=2).max(axis=1).argmax(), 10, abs_tol=1
    )


def test_bake_counts_frames_and_names_tracks_as_the_game_does(corpus, tmp_path):
    models = [corpus / "sloparena/bunny.glb", corpus / "sloparena/manki.glb"]
    (bunny, manki) = rigtool.bake(models, tmp_path / "a")
    again = rigtool.bake(models, tmp_path / "b")
    assert bunny.frames["spell_lmb_1"] == 93
    theirs = rigtool.read_bake(corpus / "sloparena/manki_skeleton.bin")
    assert (manki.points, manki.frames.keys()) == (theirs.points, theirs.tracks.keys())
    assert [r.output.read_bytes() for r in again] == [r.output.read_bytes() for r in (bunny, manki)]
