from support.tools import FIGHTER

import rigtool
from rigtool.godot.engine import ScratchProject
from rigtool.manifest.load import load_project
from rigtool.verification.staging import Staging


def test_godot_is_spared_only_the_export_data_that_repeats_a_binary_file(tmp_path):
    project = load_project(rigtool.add(FIGHTER, out=tmp_path / "game").manifest)
    built = project.export_data.read_text().splitlines()
    project.joints.write_bytes(project.joints.read_bytes()[:-1] + b"!")

    scratch = ScratchProject("godot", tmp_path / "scratch")
    Staging(scratch, None).add(project, "hero")
    staged = (scratch.root / "hero" / project.export_data.name).read_text().splitlines()
    changed = [new for old, new in zip(built, staged, strict=True) if new != old]
    assert changed == ["metadata/skeleton = PackedByteArray()"]
