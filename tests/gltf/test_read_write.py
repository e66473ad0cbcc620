import base64
import json

import DracoPy
import meshopt
import numpy as np
import pygltflib
import pytest
from support.oracle import Oracle
from support.rigs import Rig, humanoid, open_rig
from support.tools import FIGHTER

import rigtool
from rigtool.gltf.read import read_document
from rigtool.rig.load import load_gltf
from rigtool.rig.save import encode_glb

PNG = b"\x89PNG\r\n\x1a\n" + bytes(8)


def rewritten(path):
    copy = path.with_name("copy.glb")
    copy.write_bytes(encode_glb(load_gltf(path)))
    return copy


def test_strided_sparse_and_normalized_accessors(tmp_path):
    rig = Rig()
    view = rig.view(np.arange(8, dtype="<f4").tobytes(), byteStride=16)
    shape = {"componentType": 5126, "count": 2, "type": "VEC2"}
    rig.append("accessors", {"bufferView": view, "byteOffset": 8, **shape})
    rig.accessor([[-128, -127, 0, 127]], "i1", normalized=True)
    rig.accessor([[0, 65535]], "u2", normalized=True)
    indices = {"bufferView": rig.view(b"\1"), "componentType": 5121}
    values = {"bufferView": rig.view(np.array([8, 9], "<f4").tobytes())}
    rig.append("accessors", {"sparse": {"count": 1, "indices": indices, "values": values}, **shape})
    document, _ = read_document(rig.save(tmp_path / "a.glb"))
    assert [document.read_floats(index).tolist() for index in range(4)] == [
        [[2, 3], [6, 7]],
        [[-1, -1, 0, 1]],
        [[0, 1]],
        [[0, 0], [8, 9]],
    ]


def test_side_files_data_uris_and_a_byte_order_mark_give_the_same_glb(tmp_path):
    rig = open_rig(FIGHTER)
    expected = encode_glb(load_gltf(rig.save(tmp_path / "a.glb")))
    path = rig.save(tmp_path / "é b.gltf")
    assert encode_glb(load_gltf(path)) == expected
    document = json.loads(path.read_text())
    document["buffers"][0]["uri"] = (
        "data:application/gltf-buffer;base64," + base64.b64encode(rig.blob).decode()
    )
    path.write_text(json.dumps(document, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert encode_glb(load_gltf(path)) == expected


def test_what_rigtool_does_not_know_is_kept_with_its_indices(tmp_path):
    rig = humanoid().clip("a", ("Head", "translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    mark = {
        "extras": {"é": [1, None]},
        "extensions": {"ACME_x": {"accessor": rig.accessor([[4, 2]])}},
    }
    animation = rig.json["animations"][0]
    for item in (
        rig.json,
        rig.json["nodes"][1],
        animation,
        *animation["channels"],
        *animation["samplers"],
    ):
        item.update(mark)
    primitive = rig.json["meshes"][0]["primitives"][0]
    primitive["targets"] = [{"POSITION": primitive["attributes"]["POSITION"]}] * 2
    rig.clip("b", ("Mesh0", "weights", [0, 1], [0, 0.25, 0.5, 1]))
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures/a b.png").write_bytes(PNG)
    rig.json["images"] = [{"uri": "../textures/a%20b.png"}]

    path = rewritten(rig.save(tmp_path / "models/a.glb"))
    copy, oracle = open_rig(path), Oracle(path)
    animation = copy.json["animations"][0]
    for item in (
        copy.json,
        copy.json["nodes"][1],
        animation,
        *animation["channels"],
        *animation["samplers"],
    ):
        assert item.items() >= mark.items()
    assert oracle.array(mark["extensions"]["ACME_x"]["accessor"]).tolist() == [[4, 2]]
    weights = oracle.array(oracle.animation("b").samplers[0].output)
    assert weights.tolist() == [[0], [0.25], [0.5], [1]]
    assert copy.json["meshes"] == rig.json["meshes"]
    assert copy.json["images"][0]["mimeType"] == "image/png"
    assert PNG in copy.blob
    before = path.read_bytes()
    assert rewritten(path).read_bytes() == before


def test_meshopt_and_quantized_data_are_written_plain(tmp_path):
    corners = np.array([[0, 0, 0, 0], [300, 0, 0, 0], [0, -200, 0, 0]], "<i2")
    packed = meshopt.encode_gltf_buffer(corners.view("u1"), "ATTRIBUTES")
    rig, names = Rig().node("n", mesh=0), ["EXT_meshopt_compression", "KHR_mesh_quantization"]
    source = {
        "buffer": 0,
        "byteLength": len(packed),
        "byteStride": 8,
        "count": 3,
        "mode": "ATTRIBUTES",
    }
    rig.view(packed, byteLength=24, byteStride=8, extensions={names[0]: source})
    rig.json |= {
        "accessors": [{"bufferView": 0, "componentType": 5122, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "extensionsUsed": names,
        "extensionsRequired": names,
    }
    path = rewritten(rig.save(tmp_path / "a.glb"))
    assert Oracle(path).vertices().tolist() == corners[:, :3].tolist()
    assert open_rig(path).json["accessors"][0]["componentType"] == 5126
    assert b"EXT_" not in path.read_bytes()
    assert b"KHR_" not in path.read_bytes()


def test_draco_meshes_are_written_plain(tmp_path):
    corners = np.array([[0, 0, 0], [3, 0, 0], [0, 2, 0]], "f4")
    rig, name = Rig().node("n", mesh=0), "KHR_draco_mesh_compression"
    draco = {
        "bufferView": rig.view(DracoPy.encode(corners, np.array([[0, 1, 2]]))),
        "attributes": {"POSITION": 0},
    }
    rig.json |= {
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {name: draco}}]}],
        "extensionsUsed": [name],
        "extensionsRequired": [name],
    }
    path = rewritten(rig.save(tmp_path / "a.glb"))
    assert np.sort(Oracle(path).vertices(), 0) == pytest.approx(np.sort(corners, 0), abs=1e-3)
    assert b"draco" not in path.read_bytes().lower()


def test_another_library_opens_what_we_write(tmp_path):
    source = humanoid().clip("nod", ("Head", "translation", [0, 1], [[0, 0.6, 0], [0, 0.5, 0]]))
    [report] = rigtool.fix(source.save(tmp_path / "rig.glb"), tmp_path / "out")
    written = pygltflib.GLTF2.load_binary(report.output)
    assert [clip.name for clip in written.animations] == ["nod"]
    assert len(written.binary_blob()) >= written.buffers[0].byteLength > 0
