"""A build leaves none of these faults, so each is planted in the builder."""

import pytest
from support.builds import findings_of

import rigtool
from rigtool.character import cuts, states
from rigtool.edit.cycle import Cycle

LOOP = "[states.Go]\nclip = 'run'\nloop = true\nrole = '{}'\n"


def found(path, rule):
    rigtool.build(path, force=True)
    return findings_of(path, rule)


@pytest.mark.parametrize("role", ["run", "other"])
@pytest.mark.parametrize("ticks", [1, 3])
def test_a_loop_that_holds_its_last_pose(manifest, monkeypatch, role, ticks):
    def held(model, clip, removed, **options):
        return Cycle(clip, removed, clip.lead_in_s, clip.duration_s - clip.lead_in_s + ticks / 60)

    path = manifest(LOOP.format(role))
    assert found(path, "loop-stall") == []
    monkeypatch.setattr(cuts, "find_cycle", held)
    monkeypatch.setattr(cuts, "stalled", lambda steps: [])
    [finding] = found(path, "loop-stall")
    assert (finding.clip, finding.measured, finding.line) == ("run", ticks, 3)


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("", "never ends"),
        ("next = 'jab'", "should go to 'jab'"),
        ("[[transitions]]\nfrom = 'jab'\nto = 'Go'\nat_end = true", "should go to 'Go'"),
    ],
)
def test_a_move_that_lost_its_ending(manifest, monkeypatch, keys, says):
    path = manifest(f"{LOOP.format('run')}[moves.kick]\nnext = false\n[moves.jab]\n{keys}")
    assert found(path, "wrong-ending") == []
    monkeypatch.setattr(states, "is_ending", lambda link: False)
    [finding] = found(path, "wrong-ending")
    assert (finding.clip, says in finding.message) == ("jab", True)
