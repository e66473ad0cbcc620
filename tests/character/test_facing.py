"""A character that faces another axis is the same character, turned."""

import numpy as np
import pytest
from support.builds import build_character
from support.rigs import open_rig, turn
from support.tools import FIGHTER

from rigtool.manifest.load import load_project
from rigtool.viewer.meshes import load_look
from rigtool.viewer.stage import load_stage
from rigtool.viewer.stills import Stills
from rigtool.viewer.strips import Strip, plan_sheet

KIT = """
[states.Move]
blend = [{ clip = "idle" }, { clip = "walk" }, { clip = "run" }]
[moves.jab]
pin = { tick = 6 }
[moves.kick]
hits = [{ start = 10, ticks = 4 }]
"""


def states_of(path):
    return build_character(path).sidecar.states


@pytest.fixture(params=["-Z", "keep"])
def turned(request, manifest, tmp_path):
    """The demo fighter, built to face -Z or kept facing +X."""
    source = open_rig(FIGHTER).turned(turn("y", 90)).save(tmp_path / "x.glb")
    return manifest(f'facing = "{request.param}"\n{KIT}', source, "turned")


def test_it_strikes_and_blends_alike(manifest, turned):
    plain, other = states_of(manifest(KIT)), states_of(turned)
    assert "Toe" in other["kick"].reach.bone
    assert other["jab"].reach.metres == pytest.approx(0.82, abs=0.01)
    for move in ("jab", "kick"):
        assert other[move].reach == plain[move].reach
    assert np.array(other["Move"].blend.positions) == pytest.approx(
        np.array(plain["Move"].blend.positions), abs=2e-3
    )


@pytest.mark.parametrize("view", ["front", "side"])
def test_its_sheet_shows_it_from_the_same_side(manifest, turned, view):
    def picture(path):
        stage = load_stage(load_project(path), None)
        [(entry, _)] = plan_sheet(stage, "kick", 1)
        stills = Stills(stage, load_look(stage.model, [], []), [Strip(entry, [12])], view)
        return np.asarray(next(stills.draw(Strip(entry, [12]))), float)

    assert np.abs(picture(turned) - picture(manifest(KIT))).mean() < 0.5
