"""A damaged or wrong model gets exit 2, one message, and no output."""

import copy
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from support.rigs import humanoid, turn
from support.tools import FIGHTER

import rigtool


def walker():
    walk = ("Hips", "translation", [0, 0.1, 0.2], [[0, 1, 0], [0, 1, 1], [0, 1, 2]])
    return humanoid().clip(
        "walk", walk, ("Head", "rotation", [0, 0.2], [turn("x", 0), turn("x", 9)])
    )


def put(*keys, value):
    def damage(rig):
        holder = rig.json
        for key in keys[:-1]:
            holder = holder[key]
        holder[keys[-1]] = value

    return damage


def keys(times_s, values=((0, 0, 0), (1, 0, 0))):
    return lambda rig: rig.clip("bad", ("Hips", "translation", times_s, values))


def chain(length):
    nodes = [{"children": [index + 1]} for index in range(length)] + [{}]
    return lambda rig: rig.json.update(
        nodes=nodes, skins=[], animations=[], scenes=[{"nodes": [0]}]
    )


DAMAGED_MODELS = {
    "glTF 1.0": put("asset", "version", value="1.0"),
    "cycle": put("nodes", 3, "children", value=[0]),
    "node 99": put("skins", 0, "joints", 0, value=99),
    ">= 0": put("nodes", 0, "children", value=[-1]),
    "count or offset": put("accessors", 3, "count", value=2**31),
    "sampler or node": put("animations", 0, "channels", 0, "sampler", value=7),
    "Expected `array`": put("meshes", value={}),
    "ACME_magic": put("extensionsRequired", value=["ACME_magic"]),
    "unsorted": keys([1, 0.5]),
    "negative or NaN": keys([-1, 0]),
    "NaN or infinite": keys([0, 1], [[0, 0, 0], [np.nan, 0, 0]]),
    "don't match its key times": keys([0, 1, 2]),
    "seconds in one clip, and the limit is 3,600": keys([0, 1e9]),
    "keys in one clip, and the limit": put(
        "accessors", 5, value={"componentType": 5126, "count": 2**30, "type": "VEC3"}
    ),
    "nested nodes, and the limit is 1,000": chain(1500),
    "nodes, and the limit is 20,000": chain(20_001),
    "clips, and the limit is 5,000": put("animations", value=[{}] * 5001),
}
DAMAGED_FILES = {
    "empty": b"",
    "cut short": FIGHTER.read_bytes()[:50_000],
    "inside its header": b"glTF\2\0",
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n",
    "not a glTF file": b"<html>404</html>",
    "JSON, but not glTF": b'{"a": 1}',
    "this is glTF 1.0": b"glTF\1\0\0\0" + bytes(20),
    "damaged": b'{"asset": {"version": "2.0"}, "extras": ' + b"[" * 100_000,
}


def assert_refused(cli, path, words, commands=("bake", "fix", "add", "inspect")):
    out = path.parent / "out"
    for command in commands:
        result = cli(command, path, *([] if command == "inspect" else ["--out", out]), code=2)
        [message] = result.output.splitlines()
        assert path.name in message
        assert words in message
    assert not out.exists()


@pytest.mark.parametrize("words", DAMAGED_MODELS)
def test_damaged_model(words, cli, tmp_path):
    rig = walker()
    DAMAGED_MODELS[words](rig)
    assert_refused(cli, rig.save(tmp_path / "bad.glb"), words)


@pytest.mark.parametrize("words", DAMAGED_FILES)
def test_damaged_file(words, cli, tmp_path):
    (tmp_path / "bad.glb").write_bytes(DAMAGED_FILES[words])
    assert_refused(cli, tmp_path / "bad.glb", words)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_small_file_that_claims_much_memory_is_refused_under_a_2_gb_cap(tmp_path):
    rig = walker()
    zeros = rig.append("accessors", {"componentType": 5126, "count": 15_000_000, "type": "VEC4"})
    for _ in range(500):
        keys([0, 1])(rig)
        rig.json["animations"][-1]["samplers"][0]["output"] = zeros
    command = [sys.executable, "-m", "rigtool", "inspect", rig.save(tmp_path / "a.glb")]
    result = subprocess.run(["prlimit", f"--as={2**31}", *command], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "keys, and the limit" in result.stderr


def test_missing_file_and_side_file(cli, tmp_path):
    assert_refused(cli, tmp_path / "gone.glb", "can't read it")
    path = walker().save(tmp_path / "a.gltf")
    path.with_suffix(".bin").unlink()
    assert_refused(cli, path, "'a.bin' is missing")


def test_a_file_or_a_bake_past_the_limit(cli, tmp_path):
    with (tmp_path / "big.glb").open("wb") as file:
        file.truncate(2**30 + 1)
    assert_refused(cli, tmp_path / "big.glb", "the limit is")
    rig = walker()
    for _ in range(12):
        keys([0, 3500])(rig)
    assert_refused(cli, rig.save(tmp_path / "long.glb"), "frames, and the limit is")


@pytest.mark.parametrize(
    "uri",
    [
        "http://127.0.0.1:9/a.png",
        "../private.png",
        "%2E%2E/private.png",
        "ABSOLUTE",
        "notes.txt",
        "link.png",
    ],
)
def test_a_model_can_not_pull_in_a_url_or_an_unrelated_file(uri, cli, tmp_path):
    (tmp_path / "private.png").write_bytes(b"\x89PNG private")
    rig = walker()
    rig.json["images"] = [{"uri": uri.replace("ABSOLUTE", str(tmp_path / "private.png"))}]
    path = rig.save(tmp_path / "model/a.glb")
    path.with_name("notes.txt").write_text("private")
    path.with_name("link.png").symlink_to(tmp_path / "private.png")
    assert_refused(
        cli,
        path,
        "outside its own folder" if uri != "notes.txt" else "not an image",
        ["fix", "add"],
    )


@pytest.mark.parametrize("mark", ["project.godot", ".git"])
def test_a_texture_may_lie_anywhere_in_the_project_and_no_further(mark, cli, tmp_path):
    folder = tmp_path / "game/art/hero"
    folder.mkdir(parents=True)
    (tmp_path / "game" / mark).touch()

    def model(uri):
        (folder / uri).parent.mkdir(exist_ok=True)
        (folder / uri).write_bytes(b"\x89PNG" + uri.encode())
        rig = walker()
        rig.json["images"] = [{"uri": uri}]
        return rig.save(folder / "a.gltf")

    for number, uri in enumerate(["../T.png", "../shared/T.png", "../../textures/T.png"]):
        cli("add", model(uri), "--out", tmp_path / f"game/{number}")
        assert b"\x89PNG" + uri.encode() in (tmp_path / f"game/{number}/a.glb").read_bytes()
    for uri in ("../../../T.png", "../../.private/T.png"):
        with pytest.raises(rigtool.InputError, match="outside its own folder and its project"):
            rigtool.fix(model(uri), tmp_path / "out")


def test_null_stands_for_a_property_left_out(tmp_path):
    rig = walker()
    rig.json["nodes"][0].update(mesh=None, skin=None, matrix=None)
    rig.json["images"] = [{"uri": None, "bufferView": None}]
    assert every_job(rig.save(tmp_path / "a.glb")) == 4


def places(value):
    """Every (container, key) in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def add_and_read(path):
    folder = path.with_suffix("")
    rigtool.add(path, out=folder)
    rigtool.read_bake(folder / f"{path.stem}_skeleton.bin")


def every_job(path):
    """Each either works or raises our own error. Returns how many worked."""
    repairs = rigtool.Repairs(
        root_motion=["horizontal", "vertical", "yaw"], rest_pose="bind", root_bone=True
    )
    jobs = [
        lambda: rigtool.inspect(path),
        lambda: rigtool.bake(path, path.parent / "baked", ground="soles"),
        lambda: rigtool.fix(path, path.parent / "fixed", repairs),
        lambda: add_and_read(path),
    ]
    worked = 0
    for job in jobs:
        try:
            job()
            worked += 1
        except rigtool.RigtoolError as error:
            assert ".bin is damaged" not in str(error)
    return worked


ODD_VALUES = [
    *(None, -1, 0, 1, 2, 7, 2**33, 0.5, 1e17),
    *("", "x", "VEC4", "weights", "CUBICSPLINE"),
    *(True, [], [0], [0, 0, 0], {}),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RIGTOOL_FUZZ", 4))))
def test_mutated_models_never_crash(seed, tmp_path):
    chance, worked = random.Random(seed), 0
    for case in range(60):
        rig = walker()
        for _ in range(chance.randint(1, 2)):
            holder, key = chance.choice(list(places(rig.json)))
            if chance.random() < 0.25:
                del holder[key]
            elif chance.random() < 0.2:
                rig.blob[chance.randrange(len(rig.blob))] = chance.choice([0, 0x7F, 0xFF, 0x5D])
            else:
                holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        worked += every_job(rig.save(tmp_path / f"m{case}.glb"))
    assert 0 < worked < 4 * 60
