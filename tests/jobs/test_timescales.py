import numpy as np
from support.rigs import humanoid

import rigtool


def test_timescales_of_a_model_and_of_a_manifest(cli, manifest, tmp_path):
    rig = humanoid().clip("a", ("Head", "scale", [0, 92 / 60], np.ones((2, 3))))
    model = rig.save(tmp_path / "a.glb")
    for [row] in (
        rigtool.timescales(model, {"a": 50}),
        rigtool.timescales(manifest("[moves.a]\nticks = 50", model)),
    ):
        assert (row.source_frames, row.game_ratio, row.exact_speed) == (93, 1.86, 1.84)
        assert (row.game_frames[49], row.exact_frames[49]) == (91, 90.16)
    assert cli("timescales", model, "--ticks", "a=50", "--table").output.split()[-3:] == [
        "49",
        "91",
        "90.160",
    ]
    assert "--ticks" in cli("timescales", model, code=2).output
