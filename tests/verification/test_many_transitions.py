"""`verify` on more transitions than it plays one by one, and on characters that share a folder."""

import pytest
from support.tools import FIGHTER

import rigtool
from rigtool.verification import bare_tree

HITS, OTHERS = ["Hit0", "Hit1", "Hit2"], ["Pose0", "Pose1", "Pose2", "Pose3"]
STATES = {"Idle": "idle"} | dict.fromkeys(HITS, "hit") | dict.fromkeys(OTHERS, "jab")
SLOW_FADE = '[[transitions]]\nfrom = "Pose3"\nto = "Hit2"\nfade = 0.4\n'


@pytest.fixture(autouse=True)
def few_played(monkeypatch):
    monkeypatch.setattr(bare_tree, "_MOST_PLAYED_IN_FULL", 10)


def built(folder, name):
    states = "".join(f'[states.{state}]\nclip = "{clip}"\n' for state, clip in STATES.items())
    manifest = folder / f"{name}.rig.toml"
    manifest.write_text(f"name = '{name}'\nsource = '{FIGHTER}'\n{states}{SLOW_FADE}", "utf-8")
    rigtool.build(manifest)
    return rigtool.BakedCharacter(folder / f"{name}.json").sidecar


def test_each_state_is_left_and_entered_and_each_odd_transition_is_played(tmp_path):
    sidecar = built(tmp_path, "hero")
    played = [(link.source, link.to) for link in bare_tree.played_links(sidecar)]
    assert {source for source, _ in played} == {to for _, to in played} == set(STATES)
    assert {("Pose3", "Hit2"), *((hit, "Idle") for hit in HITS)} <= set(played)
    assert len(played) < 0.75 * len(sidecar.transitions)


def test_a_transition_that_is_not_played_is_still_compared(godot, tmp_path):
    built(tmp_path, "sound")
    sidecar = built(tmp_path, "edited")
    played = bare_tree.played_links(sidecar)
    link = next(e for e in sidecar.transitions if e not in played and e.source in OTHERS)
    tree = tmp_path / "edited_tree.tres"
    text, ends = tree.read_text("utf-8"), f'"{link.source}", "{link.to}"'
    tree.write_text(text.replace(ends, f'"{link.source}", "End"'), "utf-8")

    edited, sound = rigtool.verify(tmp_path, godot=godot, workers=2)
    assert f"the tree has no transition from {link.source} to {link.to}" in edited.failures
    assert (sound.failures, sound.transitions) == ([], len(played))
