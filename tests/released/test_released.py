"""What each release wrote, made by that release from a two-bone rig. Never rebuild these files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import rigtool

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pole.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def assert_plays_as_released(path):
    pole = rigtool.BakedCharacter(path)
    playhead = pole.playhead()
    playhead.advance()
    playhead.play("butt")
    assert playhead.invulnerable
    playhead.advance()
    # A third of the way through a 90 degree bow; the pole is 2 m long, and hinged 2 m up.
    along = np.array([0, 3**0.5 / 2, 0.5])
    assert pole.hurtboxes(playhead)[0].b == pytest.approx(along * 2 + [0, 2, 0], abs=1e-5)
    assert pole.hitboxes(playhead)[0].a == pytest.approx(along * 2.5 + [0, 2, 0], abs=1e-5)
    playhead.seek("Mix", 5)
    playhead.blend = 1 / 3, 0
    assert pole.hurtboxes(playhead)[0].b == pytest.approx(along * 2 + [0, 2, 0], abs=1e-5)
    assert pole.sidecar.tracks["run"].root_motion.mean_speed == 8
    assert pole.sidecar.model_y_offset == -1.5


def test_its_baked_data_opens(release):
    assert_plays_as_released(release / "pole.json")


def test_its_manifest_builds_the_same_character(release, tmp_path):
    rigtool.build(shutil.copytree(release, tmp_path / "pole"), force=True)
    assert_plays_as_released(tmp_path / "pole/pole.json")


def test_its_saved_playhead_and_arena_open(release):
    if not (release / "saved.json").exists():
        assert release.name == "0.1.0"  # which had neither
        return
    saved = json.loads((release / "saved.json").read_text(encoding="utf-8"))
    pole = rigtool.BakedCharacter(release / "pole.json")
    playhead = pole.playhead(bytes.fromhex(saved["playhead"]))
    assert (playhead.state, playhead.tick, playhead.state_on("upper")) == ("Run", 2, "nod")
    assert playhead.speed == 0.5
    assert playhead.aim_pitch_rad == 0.25
    assert playhead.conditions == {"go": True}
    playhead.advance(2)
    assert [(event.name, event.data) for event in playhead.events] == [("creak", {"loud": True})]
    assert playhead.can_play("dash")
    arena = rigtool.Arena()
    arena.restore(saved["arena"], [pole])
    hit = arena.ray((1, 0, 0), (0, 0, 1), 5)
    assert (hit.target, hit.hurtbox.name, hit.metres) == (7, "shield", pytest.approx(1.5))
