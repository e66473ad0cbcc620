import pytest

from rigtool.edit.options import ClipEdit, Repairs


@pytest.mark.parametrize(("clip", "is_held"), [("Swim", False), ("Swim_Up", True), ("Run", True)])
def test_a_glob_means_the_same_clips_for_retargeting_as_for_other_edits(clip, is_held):
    edits = {"swim*": ClipEdit(contacts=False), "Swim_Up": ClipEdit(contacts=True)}
    assert Repairs(clips=edits).retargets_contacts(clip) == is_held
