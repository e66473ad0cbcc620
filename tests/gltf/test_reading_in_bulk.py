import numpy as np
from support.rigs import Rig

from rigtool.gltf.read import read_document


def test_plain_floats_are_read_from_any_offset(tmp_path):
    rig, data = Rig(), bytes(1) + np.arange(12, dtype="<f4").tobytes()
    view, shape = rig.view(data), {"componentType": 5126, "count": 2, "type": "VEC3"}
    for first in (0, 1, 2, 3, 6):
        rig.append("accessors", {"bufferView": view, "byteOffset": 1 + 4 * first, **shape})
    document, _ = read_document(rig.save(tmp_path / "a.glb"))
    found = [values.ravel().tolist() for values in document.read_all_floats(range(5))]
    assert found == [list(range(first, first + 6)) for first in (0, 1, 2, 3, 6)]


def test_strided_and_normalized_accessors_are_not_taken_for_plain_floats(tmp_path):
    rig = Rig()
    view = rig.view(np.arange(8, dtype="<f4").tobytes(), byteStride=16)
    rig.append("accessors", {"bufferView": view, "componentType": 5126, "count": 2, "type": "VEC2"})
    rig.accessor([[0, 65535]], "u2", normalized=True)
    document, _ = read_document(rig.save(tmp_path / "a.glb"))
    found = [values.tolist() for values in document.read_all_floats([0, 1])]
    assert found == [[[0, 1], [4, 5]], [[0, 1]]]
