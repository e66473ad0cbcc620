import pytest
from support.files import replace_once
from support.game import demo_game

import rigtool


@pytest.fixture
def game(tmp_path, monkeypatch):
    """The demo game in C#, adopted and moved over, with only its missing clips left to mend."""
    made = demo_game(tmp_path / "my gáme [1]", "cs")
    monkeypatch.chdir(made.root)
    rigtool.adopt()
    made.import_exactly()
    rigtool.build()
    for name in made.asked:
        replace_once(made.code(name), "HurtboxBoneScale = 0.01f", "HurtboxBoneScale = 1f")
    return made


@pytest.fixture
def errors():
    """The errors other than missing clips, as (rule, file's name, line)."""

    def run(*paths, **options):
        findings = rigtool.check(paths, ignore=["missing-clip"], **options).findings
        return [
            (each.rule, each.file.replace("\\", "/").rpartition("/")[2], each.line)
            for each in findings
            if each.severity == "error"
        ]

    return run
