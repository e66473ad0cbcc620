"""A mesh that `hide` leaves out takes the textures that are its alone with it."""

from io import BytesIO

import pytest
from PIL import Image
from support.rigs import humanoid, open_rig

import rigtool


def png(colour):
    Image.new("RGB", (2, 2), colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def caped():
    """The cape is red, the body green, and both have a blue normal map."""
    rig = humanoid().skin("Head")
    for colour in ("red", "green", "blue"):
        image = rig.append("images", {"bufferView": rig.view(png(colour)), "mimeType": "image/png"})
        rig.append("textures", {"source": image})
    for texture, mesh in enumerate(reversed(rig.json["meshes"])):
        colour = {"baseColorTexture": {"index": texture}}
        material = {"pbrMetallicRoughness": colour, "normalTexture": {"index": 2}}
        mesh["primitives"][0]["material"] = rig.append("materials", material)
    return rig


def built(manifest, rig, tmp_path):
    rigtool.build(path := manifest("hide = 'Mesh1'", source=rig.save(tmp_path / "a.glb")))
    return open_rig(path.with_name("hero.glb"))


def test_the_body_keeps_its_own_and_the_shared_ones(manifest, caped, tmp_path):
    rig = built(manifest, caped, tmp_path)

    def image(slot):
        source = rig.json["textures"][slot["index"]]["source"]
        view = rig.json["bufferViews"][rig.json["images"][source]["bufferView"]]
        return rig.blob[view.get("byteOffset", 0) :][: view["byteLength"]]

    material = rig.json["materials"][rig.json["meshes"][0]["primitives"][0]["material"]]
    assert image(material["pbrMetallicRoughness"]["baseColorTexture"]) == png("green")
    assert image(material["normalTexture"]) == png("blue")
    assert len(rig.json["images"]) == len(rig.json["textures"]) == 2
    assert png("red") not in rig.blob


@pytest.mark.parametrize("extension", ["ACME_decals", "KHR_materials_variants"])
def test_one_that_an_extension_may_use_stays(manifest, caped, tmp_path, extension):
    caped.json["extensionsUsed"] = [extension]
    uses = {"mappings": [{"material": 0, "variants": [0]}]}
    caped.json["meshes"][0]["primitives"][0]["extensions"] = {extension: uses}
    assert png("red") in built(manifest, caped, tmp_path).blob
