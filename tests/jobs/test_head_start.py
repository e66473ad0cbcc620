"""A build from a head start is the build that there would have been without one."""

import shutil

import pytest
from support.tools import FIGHTER, SWORD

import rigtool
from rigtool.character import assemble
from rigtool.jobs import head_start

BODY = f"""
[props.sword]
model = '{SWORD}'
bone = "RightHand"
[props.axe]
model = '{SWORD}'
bone = "LeftHand"
[moves.slash]
hits = [{{ start = 16, ticks = 8, prop = "sword" }}]
[moves.jab]
pin = {{ tick = 5 }}
hits = [{{ start = 4, ticks = 3, bone = "LeftHand" }}]
[moves.kick]
mirror = true
hits = [{{ start = 15, ticks = 5, bone = "RightFoot" }}]
[[hurtboxes]]
bone = "Head"
"""
ON_A_FOOT = {"start": 3, "ticks": 2, "bone": "LeftFoot"}


@pytest.fixture
def retimings(monkeypatch):
    """Counts those that builds do themselves."""
    done, retime = [], assemble.retime
    monkeypatch.setattr(assemble, "retime", lambda *given: done.append(1) or retime(*given))
    return done


@pytest.mark.parametrize(
    ("key", "value", "is_quick"),
    [
        ("hurtboxes[0].to", "Hips", True),
        ("moves.slash.hits[0]", ON_A_FOOT, True),
        ("moves.slash.hits", [], True),
        ("moves.jab.cancel", [{"start": 3, "ticks": 2, "into": "kick"}], True),
        ("moves.jab.hits[0].radius", 0.3, True),
        ("moves.jab.hits[0]", ON_A_FOOT, False),  # the pin goes by it
        ("moves.kick.hits[0].offset", [0.1, 0.2, 0.3], False),
        ("moves.slash.hits[0].prop", "axe", False),
        ("hurtboxes[0].bone", "@origin", False),
        ("moves.slash.ticks", 30, False),
    ],
)
def test_it_writes_the_same_bytes(manifest, retimings, key, value, is_quick):
    head_start.make(path := manifest(BODY))
    rigtool.edit_manifest(path, [{"op": "set", "key": key, "value": value}], build=True)
    assert len(retimings) == (0 if is_quick else 1)
    assert rigtool.build(path, force=True)[0].written == []


def test_a_changed_source_is_read_again(manifest, tmp_path):
    source = shutil.copy(FIGHTER, tmp_path / "source.glb")
    head_start.make(path := manifest(source=source))
    shutil.copy(
        rigtool.fix(FIGHTER, tmp_path / "small", rigtool.Repairs(height=1))[0].output, source
    )
    assert rigtool.build(path)[0].height_m == pytest.approx(1, abs=0.01)
