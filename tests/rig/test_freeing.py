import gc

from support.bodies import animal

from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model


def test_a_recognised_model_is_freed_without_the_collector(tmp_path):
    """A full collection is rare, so a cycle would keep many models of a batch in memory."""
    rig, _ = animal(0, 2).rig()
    path = rig.save(tmp_path / "beast.glb")
    gc.disable()
    try:
        assert find_anatomy(load_gltf(path)).kind == "creature"
        assert not any(type(each) is Model and each.path == path for each in gc.get_objects())
    finally:
        gc.enable()
