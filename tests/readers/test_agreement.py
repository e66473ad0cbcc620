"""The GDScript reader and the driver against Python's traces, and against bad input."""

import json
import shutil
from random import Random

import msgspec
import numpy as np
import pytest
from support.tools import REPO, run_gdscript

import rigtool
from rigtool.verification.compare import first_difference
from rigtool.verification.fight import Replay, Step

READER = """
const Character = preload("res://traced/rigtool_runtime/baked_character.gd")
const Arena = preload("res://traced/rigtool_runtime/arena.gd")
"""
REPLAY = """
func run():
    var replay = %s
    var results = []
    for line in FileAccess.get_file_as_string("res://traced/%s.jsonl").split("\\n", false):
        var step = JSON.parse_string(line)
        results.append(replay.run(step[0], step[1], step[2]))
    for fighter in root.get_children():
        fighter.free()
    return results

func reader(count = 8):
    return load("res://replay.gd").new(Character.open("res://traced/kit.json"), Arena.new(8), count)

func drivers():
    for index in 8:
        root.add_child(load("res://traced/kit_playable.tscn").instantiate())
    return load("res://driver_replay.gd").new(root.get_children())
"""
CONTACTS = ("find_hits", "ray")


@pytest.fixture(scope="module")
def traced():
    return rigtool.BakedCharacter(REPO / "bake/conformance/kit.json")


@pytest.mark.parametrize("player", ["reader", "drivers"])
@pytest.mark.parametrize("trace", ["solo", "brawl"])
def test_the_traces_are_replayed(kit_project, player, trace):
    lines = (REPO / f"bake/conformance/{trace}.jsonl").read_bytes()
    steps = msgspec.json.Decoder(Step).decode_lines(lines)
    results, stderr = run_gdscript(kit_project, READER + REPLAY % (f"{player}()", trace))
    assert stderr == ""
    assert first_difference(steps, results, 1e-3) is None
    exact = [pair for pair in zip(steps, results, strict=True) if pair[0].call not in CONTACTS]
    assert first_difference(*zip(*exact, strict=True), 1e-4) is None


def crowd_calls(fighters, ticks, chance):
    """Over a wide field, some standing, some spinning and some dashing, all at normal speed."""
    places = np.array([[chance.uniform(-7, 7) for _ in "xzy"] for _ in range(fighters)])
    for tick in range(ticks):
        for fighter, place in enumerate(places):
            yield "advance", fighter, [1]
            if (tick + fighter) % 6 == 0:
                yield "seek", fighter, [chance.choice(['sló "w": [a,b]', "Spin", "Idle"]), 4]
            dash_m, spin_rad = [(0, 0), (0, 2.3), (1.4, 0), (0, 0)][fighter % 4]
            place += [chance.choice((-step, step)) for step in (dash_m, dash_m, spin_rad)]
            x, z, yaw_rad = place.astype(np.float32).tolist()
            yield "put", fighter, [[x, 0, z], yaw_rad, None, False]
        yield "find_hits", -1, []


def test_no_hit_in_a_crowd_is_lost_to_the_readers_short_cuts(kit_project, traced):
    replay = Replay(traced, 100)
    steps = [Step(*call, replay.run(*call)) for call in crowd_calls(100, 40, Random(3))]
    assert sum(len(step.result) for step in steps if step.call == "find_hits") > 200
    lines = msgspec.json.Encoder().encode_lines(steps)
    (kit_project.root / "traced/crowd.jsonl").write_bytes(lines)
    results, stderr = run_gdscript(kit_project, READER + REPLAY % ("reader(100)", "crowd"))
    assert stderr == ""
    assert first_difference(steps, results, 1e-3) is None


def test_a_long_dash_strikes_whom_it_passes_through(kit_project):
    body = """
func run():
    var hero = Character.open("res://traced/kit.json")
    var arena = Arena.new(8, 20.0)
    var dasher = hero.playhead()
    dasher.seek("Spin", 8)
    var targets = []
    for x in [-6, 6]:
        dasher.advance()
        arena.put("dasher", hero, dasher, Vector3(x, 0, 0), 0.0)
        arena.put("in the way", hero, hero.playhead(), Vector3.ZERO, 0.0)
        arena.put("aside", hero, hero.playhead(), Vector3(0, 0, 2), 0.0)
        targets.append(arena.find_hits().map(func(hit): return hit.target))
    return targets
"""
    assert run_gdscript(kit_project, READER + body) == ([[], ["in the way"]], "")


def test_a_snapshot_goes_between_python_and_gdscript_as_json(kit_project, traced):
    arena, playheads = rigtool.Arena(), {7: traced.playhead(), "bob": traced.playhead()}
    playheads[7].play("Spin")

    def tick():
        for index, (name, playhead) in enumerate(playheads.items()):
            playhead.advance()
            arena.put(name, traced, playhead, (0, 0, index / 2), 0.5)
        return arena.find_hits()

    while not tick():
        pass
    sent = json.dumps([arena.snapshot(), [each.to_bytes().hex() for each in playheads.values()]])
    (kit_project.root / "sent.json").write_text(sent)
    body = """
func run():
    var sent = JSON.parse_string(FileAccess.get_file_as_string("res://sent.json"))
    var hero = Character.open("res://traced/kit.json")
    var arena = Arena.new()
    arena.restore(sent[0], [hero])
    var playheads = sent[1].map(func(hex): return hero.playhead(hex.hex_decode()))
    var hits = []
    for tick in 12:
        for index in 2:
            playheads[index].advance()
            arena.put([7, &"bob"][index], hero, playheads[index], Vector3(0, 0, index / 2.0), 0.5)
        hits.append(arena.find_hits().size())
    return [hero.hash, hits, arena.snapshot()]
"""
    (hash, hits, saved), stderr = run_gdscript(kit_project, READER + body)
    assert (hash, stderr) == (traced.hash, "")
    assert hits == [len(tick()) for _ in range(12)] == [0] * 11 + [1]
    assert saved == json.loads(json.dumps(arena.snapshot()))


def test_bytes_are_refused_exactly_when_python_refuses_them(kit_project, traced):
    playhead, chance, tries = traced.playhead(), Random(3), [b"", bytes(200), b"\xff" * 30]
    for _ in range(300):
        playhead.advance()
        playhead.play(chance.choice(list(traced.sidecar.states)))
        data = bytearray(playhead.to_bytes())
        at, change = chance.randrange(len(data) - 1), chance.choice((1, 2, 5, 10, 128))
        # The last byte is made to match, so that the ranges have to be checked.
        data[at] = (data[at] + change) % 256
        data[-1] = (data[-1] + change * 31 ** (len(data) - 2 - at)) % 256
        tries.append(bytes(data))

    def is_taken(data):
        try:
            return bool(traced.playhead(data))
        except rigtool.RigtoolError:
            return False

    body = f"""
func run():
    var hero = Character.open("res://traced/kit.json")
    var tries = {json.dumps([data.hex() for data in tries])}
    return tries.map(func(hex): return hero.playhead(hex.hex_decode()) != null)
"""
    taken, stderr = run_gdscript(kit_project, READER + body)
    assert taken == list(map(is_taken, tries))
    assert stderr.count("not a playhead of kit") == taken.count(False)
    assert min(taken.count(False), taken.count(True)) > 50
    assert "SCRIPT ERROR" not in stderr


def test_time_that_wraps_after_days_wraps_as_in_python(kit_project, traced):
    playhead, expected = traced.playhead(), []
    playhead.seek("Gait", 2**35 // 3600 - 4)
    playhead.advance()
    playhead.play("Plane")
    for _ in range(12):
        playhead.advance()
        expected.append(playhead.to_bytes().hex())
    body = """
func run():
    var playhead = Character.open("res://traced/kit.json").playhead()
    playhead.seek("Gait", (1 << 35) / 3600 - 4)
    playhead.advance()
    playhead.play("Plane")
    return range(12).map(func(_tick):
        playhead.advance()
        return playhead.to_bytes().hex_encode())
"""
    assert run_gdscript(kit_project, READER + body) == (expected, "")


DAMAGE = {
    "cut": ("hero_skeleton.bin", lambda data: data[:-5]),
    "longer": ("hero_skeleton.bin", lambda data: data + b"x"),
    "version": ("hero_skeleton.bin", lambda data: data[:4] + b"\2" + data[5:]),
    "nudged": ("hero_skeleton.bin", lambda data: data[:-4] + bytes([data[-4] ^ 1]) + data[-3:]),
    "name": ("hero_skeleton.bin", lambda data: data[:16] + b"\xff\xff\xff\x7f" + data[20:]),
    "empty": ("hero_joints.dat", lambda data: b""),
    "joints": ("hero_joints.dat", lambda data: data[: len(data) // 2]),
    "json": ("hero.json", lambda data: data[: len(data) // 2]),
    "mixed": ("hero.json", lambda data: data.replace(b'"frames":20', b'"frames":21')),
    "unknown": ("hero.json", lambda data: data.replace(b'"to":"Idle"', b'"to":"Gone"')),
    "no_radius": ("hero.json", lambda data: data.replace(b'"radius":', b'"size":')),
    "no_loop": ("hero.json", lambda data: data.replace(b'"loop":', b'"loops":')),
    "text": ("hero.json", lambda data: data.replace(b'"parent":0', b'"parent":"0"')),
}


def test_damaged_files_are_refused_and_those_that_git_or_an_editor_touched_are_not(
    kit, kit_project
):
    resaved = ("hero.json", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    for kind, (name, change) in (DAMAGE | {"resaved": resaved}).items():
        folder = kit_project.root / f".{kind}"
        shutil.copytree(kit, folder, ignore=shutil.ignore_patterns("*.glb", "rigtool_runtime"))
        (folder / name).write_bytes(change((folder / name).read_bytes()))
        if kind in DAMAGE:
            with pytest.raises(rigtool.InputError, match="hero"):
                rigtool.BakedCharacter(folder / "hero.json")
    body = f"""
func run():
    var kinds = {json.dumps([*DAMAGE, "missing"])}
    var opened = kinds.filter(func(kind): return Character.open("res://.%s/hero.json" % kind))
    return [opened, Character.open("res://.resaved/hero.json").hash]
"""
    found, stderr = run_gdscript(kit_project, READER + body)
    assert found == [[], rigtool.BakedCharacter(kit / "hero.json").hash]
    assert stderr.count("Run `rigtool build`") == len(DAMAGE) + 1
    assert "SCRIPT ERROR" not in stderr


def test_an_unknown_name_or_a_bad_snapshot_is_an_error_and_changes_nothing(kit_project):
    body = """
func run():
    var hero = Character.open("res://traced/kit.json")
    var playhead = hero.playhead()
    var arena = Arena.new()
    arena.put(1, hero, playhead, Vector3.ZERO, 0)
    var before = [playhead.to_bytes(), arena.snapshot()]
    playhead.conditions.tird = true
    playhead.stop("uper")
    var found = [hero.layer("jabb", 0), playhead.play("crosss"), playhead.can_play("Idel")]
    found.append(arena.restore({ticks = [[[1, 2]]], teleported = [], landed = []}))
    found.append(Arena.new().restore(before[1]))
    return found + [before == [playhead.to_bytes(), arena.snapshot()]]
"""
    found, stderr = run_gdscript(kit_project, READER + body)
    assert found == [{}, False, False, False, False, True]
    for words in ('track "jabb"', 'mean "cross"', 'mean "upper"', 'condition "tird"', "`heroes`"):
        assert words in stderr
    assert "SCRIPT ERROR" not in stderr


@pytest.mark.parametrize(
    "path", sorted(REPO.glob("tests/released/*/pole.json")), ids=lambda path: path.parent.name
)
def test_the_released_files_open_and_pose_as_in_python(kit_project, path):
    hero = rigtool.BakedCharacter(path)
    playhead, expected = hero.playhead(), []
    for state in hero.sidecar.states:
        playhead.advance()
        playhead.play(state)
        playhead.advance()
        expected += [[box.a, box.b] for box in hero.hurtboxes(playhead, (1, 2, 3), 0.7)]
    body = f"""
func run():
    var hero = Character.open({json.dumps(str(path))})
    var playhead = load("res://traced/rigtool_runtime/playhead.gd").new(hero)
    var found = []
    for state in hero.sidecar.states:
        playhead.advance()
        playhead.play(state)
        playhead.advance()
        for box in hero.hurtboxes(playhead, Vector3(1, 2, 3), 0.7):
            found.append([[box.a.x, box.a.y, box.a.z], [box.b.x, box.b.y, box.b.z]])
    return found
"""
    found, stderr = run_gdscript(kit_project, READER + body)
    assert stderr == ""
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-5)


def test_touches_measures_capsules(kit_project):
    body = """
func run():
    var post = {a = Vector3.ZERO, b = Vector3.UP, radius = 0.25}
    var bar = func(x): return {a = Vector3(x, 0.5, -1), b = Vector3(x, 0.5, 1), radius = 0.5}
    return [0.74, 0.76].map(bar).map(Character.touches.bind(post))
"""
    assert run_gdscript(kit_project, READER + body) == ([True, False], "")
