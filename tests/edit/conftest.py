import pytest
from support.oracle import Oracle

import rigtool


@pytest.fixture
def fixed(tmp_path):
    """Fix a Rig or a file; returns both as Oracles, and the report. A second fix is a no-op."""

    def run(source, *, again=True, **repairs):
        path = source.save(tmp_path / "rig.glb") if hasattr(source, "save") else source
        [report] = rigtool.fix(path, tmp_path / "out", rigtool.Repairs(**repairs))
        if again:
            [second] = rigtool.fix(report.output, tmp_path / "again", rigtool.Repairs(**repairs))
            assert second.repairs.changes == []
            assert second.output.read_bytes() == report.output.read_bytes()
        return Oracle(path), Oracle(report.output), report.repairs

    return run
