import numpy as np
import pytest
from support.rigs import humanoid

import rigtool


@pytest.mark.parametrize(
    ("mode", "indices", "count"),
    [(4, None, 2), (4, [0, 1, 2] * 5, 5), (5, None, 4), (6, [0, 1, 2, 3], 2), (1, None, 0)],
)
def test_inspect_counts_triangles_by_mesh(mode, indices, count, tmp_path):
    rig = humanoid()  # a triangle on each of 19 bones
    primitive = {"attributes": {"POSITION": rig.accessor(np.eye(6, 3), bounded=True)}, "mode": mode}
    primitive |= {"indices": rig.accessor(indices, "u2")} if indices else {}
    rig.node("Hat", "Head", mesh=rig.append("meshes", {"primitives": [primitive]}))
    info = rigtool.inspect(rig.save(tmp_path / "hero.glb"))
    assert (info.triangles, info.mesh_triangles) == (19 + count, {"Mesh0": 19, "Hat": count})
