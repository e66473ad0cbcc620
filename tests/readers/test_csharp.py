"""The C# readers against Python's, on .NET 8 and 10. `csharp/` holds the program that runs them."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from support.dotnet import Sdk, build_program
from support.pages import blocks
from support.tools import FIGHTER, REPO

import rigtool
from rigtool.playback.reader import WorldCapsule
from rigtool.verification.fight import random_fight

CONFORMANCE = REPO / "bake/conformance"
KIT = CONFORMANCE / "kit.json"
READERS = sorted((REPO / "bake/csharp").glob("*.cs"))
DRIVER = sorted(Path(__file__).with_name("csharp").glob("*.cs"))
TOLERANCES_M = {"look": 1e-4, "find_hits": 1e-3, "ray": 1e-3}


def answer(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def driver(csharp_program):
    return csharp_program(*DRIVER)


def agrees(found, expected, tolerance):
    if isinstance(expected, dict):
        found, expected = [found[key] for key in expected], list(expected.values())
    if isinstance(expected, list) and isinstance(found, list):
        pairs = zip(found, expected, strict=False)
        return len(found) == len(expected) and all(agrees(*pair, tolerance) for pair in pairs)
    if isinstance(expected, float) and isinstance(found, int | float):
        return abs(found - expected) <= tolerance
    return found == expected


def first_difference(results, trace):
    steps = map(json.loads, trace.read_bytes().splitlines())
    for line, (found, step) in enumerate(zip(results, steps, strict=True), 1):
        if not agrees(found, step[3], TOLERANCES_M.get(step[0], 0)):
            return line, step, found
    return None


@pytest.mark.parametrize("name", ["solo", "brawl"])
def test_the_trace_replays_with_the_same_bits_on_every_runtime(driver, name):
    trace = CONFORMANCE / f"{name}.jsonl"
    first = driver("replay", KIT, trace)
    assert first_difference(answer(first), trace) is None

    optimised = {"DOTNET_TieredCompilation": "0"}
    for version, settings in [
        (10, {}),
        (10, optimised),
        (10, optimised | {"DOTNET_EnableAVX": "0"}),
        (10, optimised | {"DOTNET_EnableHWIntrinsic": "0"}),
        (8, optimised),
        (8, optimised | {"DOTNET_EnableAVX2": "0", "DOTNET_EnableFMA": "0"}),
    ]:
        is_same = driver("replay", KIT, trace, version=version, env=settings).stdout == first.stdout
        assert is_same, (version, settings)


@pytest.mark.parametrize(
    ("source", "spine"),
    [
        ("sloparena/manki.glb", "Spine1"),
        ("ybot/bot_y.glb", "Spine1"),
        ("knight/Knight.glb", "chest"),
    ],
)
def test_a_long_fight_of_a_real_character_agrees(driver, corpus, tmp_path, source, spine):
    rigtool.add(corpus / source, out=tmp_path, name="hero")
    with (tmp_path / "hero.rig.toml").open("a", encoding="utf-8") as manifest:
        clip = rigtool.BakedCharacter(tmp_path / "hero.json").sidecar.tracks.popitem()[1]
        manifest.write(
            f"\n[layers.upper]\nfrom = '{spine}'\n"
            f"[moves.layered]\nclip = '{clip.source_clip}'\nlayer = 'upper'\nticks = 20\n"
            f"hits = [{{ start = 2, ticks = 12, bone = '{spine}', radius = 0.4 }}]\n"
        )
    rigtool.build(tmp_path)
    hero, trace = rigtool.BakedCharacter(tmp_path / "hero.json"), tmp_path / "fight.jsonl"
    steps = random_fight(hero, 2000, seed=12, fighters=3)
    trace.write_bytes(msgspec.json.Encoder().encode_lines(steps))
    assert sum(len(step.result) for step in steps if step.call == "find_hits") >= 5
    assert first_difference(answer(driver("replay", hero.path, trace, version=10)), trace) is None


@pytest.mark.parametrize("version", [8, 10])
def test_a_tick_allocates_nothing_even_with_hits_events_and_rollback(driver, version):
    found = answer(driver("allocations", KIT, version=version))
    assert found.pop("bytes") == 0
    assert min(found.values()) > 100


def test_hits_depend_on_neither_the_peer_nor_the_order_of_put_nor_the_place(driver):
    found = answer(driver("peers", KIT))
    assert len(found["plain"]) > 50
    assert found["plain"] == found["handedOn"] == found["backwards"] == found["farAway"]


def test_bad_bytes_are_refused_as_python_refuses_them_and_never_crash(driver):
    found, hero = answer(driver("fuzz", KIT, version=10)), rigtool.BakedCharacter(KIT)

    def is_taken(text):
        try:
            hero.playhead(bytes.fromhex(text))
        except rigtool.RigtoolError:
            return False
        return True

    assert [text for text, taken in found["playheads"] if taken != is_taken(text)] == []
    assert 1000 < sum(taken for _, taken in found["playheads"]) < 15000
    assert (found["unmended"], found["isKept"]) == (0, True)
    assert 0 < found["snapshots"] < 600
    assert 0 < found["jsons"] < 150
    assert 0 < found["bins"] < 300


def copy_of_kit(folder, ending=".json", change=bytes):
    shutil.copytree(CONFORMANCE, folder, ignore=shutil.ignore_patterns("*.jsonl"))
    path = folder / f"kit{ending}"
    path.write_bytes(change(path.read_bytes()))
    return folder / "kit.json"


def test_a_damaged_or_altered_file_is_refused_and_named(driver, tmp_path):
    def flip(data):
        return data[:-4] + bytes([data[-4] ^ 1]) + data[-3:]

    def swap(old, new):
        return lambda data: data.replace(old, new, 1)

    cases = [
        ("_skeleton.bin", flip, "kit_skeleton.bin is damaged, has been changed"),
        ("_joints.dat", flip, "kit_joints.dat is damaged, has been changed"),
        ("_skeleton.bin", lambda data: data[:100], "kit_skeleton.bin"),
        (".json", lambda data: data[:-4], "rigtool build"),
        (".json", lambda data: data + b"{}", "rigtool build"),
        (".json", lambda _: b"", "rigtool build"),
        (".json", lambda _: b"[" * 100_000, "rigtool build"),
        (".json", swap(b'"format_version": 1', b'"format_version": 2'), "format version 2"),
        (".json", swap(b'"first_state": "Idle"', b'"first_state": "Gone"'), 'no state "Gone"'),
        (".json", swap(b'"a":0', b'"a":99'), "99 is not from 0 to"),
    ]
    paths = [copy_of_kit(tmp_path / f"é {n}", *case[:2]) for n, case in enumerate(cases)]
    for path, case, error in zip(paths, cases, answer(driver("load", *paths)), strict=True):
        assert error.startswith(f"{path}: ")
        assert case[2] in error


def test_the_hash_is_pythons_even_after_a_checkout_on_windows(driver, tmp_path):
    saved = copy_of_kit(
        tmp_path / "kit", change=lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
    )
    assert answer(driver("load", KIT, saved)) == [rigtool.BakedCharacter(KIT).hash] * 2


@pytest.fixture(scope="module")
def calls(driver, tmp_path_factory):
    whole = json.loads(KIT.read_bytes())
    whole["states"]["Idle"]["data"] = {
        "__type": "fire",
        "a b": ' <é>\n"\x01😀 ',
        "big": 2**53 + 1,
        "list": [1e-7, {"on": True}],
        "": " ",
        "none": None,
        "empty": {},
    }
    whole["states"]["Gait"]["events"] = [{"tick": n, "name": f"e{n}"} for n in range(20)]
    path = copy_of_kit(tmp_path_factory.mktemp("calls") / "kit")
    path.write_text(json.dumps(whole, ensure_ascii=False), encoding="utf-8")
    return rigtool.BakedCharacter(path), answer(driver("calls", path))


def test_a_lone_bin_opens_and_its_points_are_found_by_name(calls):
    hero, found = calls
    assert found["names"] == hero.bake.points
    assert found["head"] == hero.bake.tracks["jab"][3, 1].tolist()


def test_a_mix_of_your_own(calls):
    hero, found = calls
    points = hero.points([hero.layer("jab", 4.5, 0.25), hero.layer("charge_loop", -3, 0.75)])
    assert found["mix"] == pytest.approx(points.ravel(), abs=1e-5)
    assert found["mixedHead"] == pytest.approx(points[1], abs=1e-5)


def test_data_and_tags_pass_through_untouched(calls):
    hero, found = calls
    data = hero.sidecar.states["Idle"].data
    assert found["data"] == [list(data), "fire", data["a b"], 2**53 + 1, 1e-7, True, " ", True, 0]
    assert (found["damage"], found["tags"]) == (3, ["late"])


def test_a_copy_keeps_its_events_however_many_there_are(calls):
    hero, found = calls
    playhead = hero.playhead()
    playhead.speed = 16
    playhead.advance()
    playhead.play("Gait")
    playhead.advance(16)
    assert len(playhead.events) > 32
    assert found["events"] == [event.name for event in playhead.events]


def test_capsules_touch_only_within_their_radii(calls):
    assert calls[1]["touches"] == [True, False]


def test_a_wrong_call_says_what_is_wrong(calls):
    causes = [
        'no state "jabb". It has: Idle',
        'no layer "legs"',
        'no condition "sleepy"',
        'no point "Tail"',
        "hero.Playhead()",
        "not finite",
        "needs an origin, a direction",
        "0 to 4 ticks back",
        "Pass it to Restore",
    ]
    for cause, error in zip(causes, calls[1]["errors"], strict=True):
        assert cause in error


def released_programs_answer(hero):
    playhead, names, ticks = hero.playhead(), [box.name for box in hero.sidecar.hurtboxes], []
    for state in hero.sidecar.states:
        for tick in range(30):
            playhead.advance()
            if tick == 0:
                playhead.play(state)
            playhead.blend = 0.5, 0.25
            points = hero.pose(playhead, (1, 2, -3), 0.7)
            boxes, touched = hero.hurtboxes(playhead, (1, 2, -3), 0.7), []
            for hit in hero.sidecar.states[playhead.state].hits:
                if hit.start <= playhead.tick < hit.start + hit.ticks:
                    capsule = WorldCapsule(hit.name, points[hit.a], points[hit.b], hit.radius)
                    indices = (names.index(box.name) for box in boxes if box.touches(capsule))
                    touched.append(next(indices, -1))
            flat = np.ravel(points).tolist()
            ticks.append([playhead.state, playhead.tick, playhead.invulnerable, touched, flat])
    return ticks


@pytest.mark.parametrize("path", [KIT, *sorted(REPO.glob("tests/released/*/pole.json"))])
def test_a_program_for_the_first_release_runs_on_old_and_new_files(driver, path):
    expected = released_programs_answer(rigtool.BakedCharacter(path))
    assert agrees(answer(driver("released", path)), expected, 1e-5)


FAULTS = {
    "every capsule touches": ("Sweep.cs", "if (depthM >= 0 &&", "if ((depthM >= 0 || PLANTED) &&"),
    "invulnerable ignores its window": (
        "Playhead.cs",
        "if (window.Holds(",
        "if (PLANTED || window.Holds(",
    ),
    "restore forgets landed hits": (
        "Arena.cs",
        "(landed, spareLanded) = ",
        "if (PLANTED) landed.Clear(); else (landed, spareLanded) = ",
    ),
    "at_end is ignored": ("Playhead.cs", "isDue = atEnd ?", "isDue = atEnd && !PLANTED ?"),
    "moves last longer": ("State.cs", "((long)Ticks *", "((Ticks + (PLANTED ? 30L : 0)) *"),
}


@pytest.fixture(scope="module")
def faulty_driver(tmp_path_factory):
    """One build that has them all, each behind its name in the environment."""
    folder = tmp_path_factory.mktemp("faulty")
    sources = {path.name: path.read_text(encoding="utf-8") for path in READERS}
    for name, (file, old, new) in FAULTS.items():
        assert sources[file].count(old) == 1, name
        planted = f'(Environment.GetEnvironmentVariable("FAULT") == "{name}")'
        sources[file] = sources[file].replace(old, new.replace("PLANTED", planted))
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="utf-8")
    return build_program(folder, *folder.glob("*.cs"), *DRIVER)


@pytest.mark.parametrize("fault", ["none", *FAULTS])
def test_the_traces_catch_a_planted_fault(faulty_driver, fault):
    differences = (
        first_difference(answer(faulty_driver("replay", KIT, trace, env={"FAULT": fault})), trace)
        for trace in sorted(CONFORMANCE.glob("*.jsonl"))
    )
    assert any(differences) == (fault != "none")


def test_it_compiles_as_csharp_8_for_netstandard_with_no_pragma_and_no_reflection(tmp_path):
    library, options = tmp_path / "readers.dll", ("-target:library", "-langversion:8")
    Sdk.find(8).compile(library, READERS, *options, pack="NETStandard.Library.Ref/2.1.0")
    assert [path for path in READERS if b"#pragma" in path.read_bytes()] == []
    # The names of all that a library uses are in it as text. A trimmer can't follow these.
    reflective = rb"(?:Member|Method|Field|Property)Info|Activator|Serializer|GetType\b|Binder"
    assert re.findall(reflective, library.read_bytes()) == []


def test_the_manuals_example_builds_with_the_newest_sdk_and_runs(tmp_path):
    found = blocks(REPO / "docs/csharp.md", "toml", "csharp", "text")
    manifest, *code, printed = (text for _, text in found)
    (tmp_path / "hero").mkdir()
    shutil.copy(FIGHTER, tmp_path / "hero")
    (tmp_path / "hero/hero.rig.toml").write_text(manifest, encoding="utf-8")
    rigtool.build(tmp_path / "hero")
    (tmp_path / "Main.cs").write_text("".join(code), encoding="utf-8")
    readers = rigtool.copy_readers(tmp_path / "rigtool", "csharp")
    program = build_program(tmp_path, tmp_path / "Main.cs", *readers, version=10)
    done = program(version=10, cwd=tmp_path)
    assert done.stdout == printed, done.stderr
