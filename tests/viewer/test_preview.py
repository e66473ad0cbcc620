"""The job and the command: which files they read, write and refuse."""

import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support.rigs import humanoid

import rigtool
from rigtool.formats.skel import encode_skel
from rigtool.manifest.load import load_project
from rigtool.viewer.meshes import load_look
from rigtool.viewer.stage import load_stage


def painted(path, image_bytes=b"x", **material):
    rig = humanoid()
    primitive = rig.json["meshes"][0]["primitives"][0]
    count = rig.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
    primitive["attributes"]["TEXCOORD_0"] = rig.accessor(np.zeros((count, 2)))
    rig.append("images", {"bufferView": rig.view(image_bytes), "mimeType": "image/png"})
    rig.append("textures", {"source": 0})
    pbr = {"baseColorTexture": {"index": 0}} | material
    primitive["material"] = rig.append("materials", {"pbrMetallicRoughness": pbr})
    return rig.save(path)


def test_an_unbuilt_character_is_built_in_memory_only(cli, manifest):
    path = manifest()
    assert "has not been built" in cli("preview", path).output
    assert {file.name for file in path.parent.iterdir()} == {path.name, "hero_preview.html"}


@pytest.mark.parametrize("sheet", [False, True])
def test_equal_input_gives_equal_bytes_wherever_it_lies(kicker, tmp_path, sheet):
    path = kicker()
    copy = shutil.copytree(path.parent, tmp_path / "copy") / path.name
    first, second = (rigtool.preview(each, sheet=sheet) for each in (path, copy))
    assert first.is_built
    assert first.notes == []
    assert first.output.read_bytes() == second.output.read_bytes()


def test_the_forms_of_sheet_and_out(cli, kicker, tmp_path):
    path = kicker()
    for arguments, output in (
        ([path, "--sheet"], path.with_name("hero_sheet.png")),
        (["--sheet", path], path.with_name("hero_sheet.png")),
        ([path, "--sheet", "Idle", "--cells", 1], path.with_name("hero_Idle_sheet.png")),
        ([path, "--out", tmp_path / "new"], tmp_path / "new" / "hero_preview.html"),
        ([path, "--out", tmp_path / "a.html"], tmp_path / "a.html"),
        ([path, "--out", tmp_path / "a.html"], tmp_path / "a.html"),
    ):
        report = json.loads(cli("preview", *arguments, "--json").output)
        assert (report["output"], report["size_bytes"]) == (str(output), output.stat().st_size)


def test_refusals(cli, kicker):
    path = kicker()
    texture = path.with_name("skin.png")
    Image.new("RGB", (2, 2)).save(texture)
    before = {file: file.read_bytes() for file in path.parent.glob("*.*")}
    for arguments, words in (
        (["--out", path], ".html"),
        (["--out", path.with_name("hero.glb")], ".html"),
        (["--sheet", "--out", texture], "didn't write this file"),
        (["--sheet", "kik"], "Did you mean 'kick'?"),
        (["--view", "top"], "add --sheet"),
        (["--exclude", "sword"], "no mesh 'sword'"),
    ):
        assert words in cli("preview", path, *arguments, code=2).output
    assert "MANIFEST" in cli("preview", code=2).output
    assert {file: file.read_bytes() for file in path.parent.glob("*.*")} == before
    path.with_name("hero_skeleton.bin").write_bytes(b"SKEL")
    assert "hero_skeleton.bin: this .bin is damaged" in cli("preview", path, code=2).output


def test_a_bin_of_another_build_is_read_as_a_game_would(kicker):
    path = kicker()
    bake = rigtool.read_bake(path.with_name("hero_skeleton.bin"))
    bake.points = bake.points[:1]
    bake.tracks = {name: frames[:10, :1] for name, frames in bake.tracks.items()}
    path.with_name("hero_skeleton.bin").write_bytes(encode_skel(bake))
    stage = load_stage(load_project(path), None)
    assert (stage.points("kick")[23] == bake.tracks["kick"][23 * 10 // 40]).all()
    assert (stage.points("idle")[23] == bake.tracks["idle"][3]).all()
    for sheet in (False, True):
        assert "Points that hero_skeleton.bin lacks" in rigtool.preview(path, sheet=sheet).notes[1]


def test_a_big_texture_is_shrunk(manifest, tmp_path):
    file = io.BytesIO()
    Image.new("RGBA", (4096, 2048), (9, 99, 199, 0)).save(file, "PNG", compress_level=1)
    path = manifest(source=painted(tmp_path / "big.glb", file.getvalue()))
    [image] = load_look(load_stage(load_project(path), None).model, [], []).images.values()
    assert (image.size, image.getpixel((5, 5))) == ((1024, 512), (9, 99, 199, 0))


def test_a_bad_texture_is_a_note_and_a_bad_material_an_error(cli, manifest, tmp_path):
    path = manifest(source=painted(tmp_path / "a.glb"))
    assert "Image 0 is left out" in cli("preview", path).output
    for fault in ({"baseColorFactor": "red"}, {"baseColorTexture": {"index": 7}}):
        path = manifest(source=painted(tmp_path / "a.glb", **fault))
        assert "material 0 can't be read" in cli("preview", path, code=2).output
