"""Characters that break a manifest, and that its editor doesn't show."""

import pytest

import rigtool


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("fade =\xa00.1", "no-break space (U+00A0)"),
        ("\u200bfade = 0.1", "zero width space (U+200B)"),
        ("fade = 0.1\rtick_rate = 30\r", "CR alone"),
        ("fade = 0,1\t\r\n", "numbers use a point"),
    ],
)
def test_the_error_names_it(manifest, keys, cause):
    with pytest.raises(rigtool.InputError) as caught:
        rigtool.build(manifest(keys))
    assert cause in caught.value.fix
    assert caught.value.line == 3


def test_a_move_with_no_clip_of_its_name_is_told_of_the_key(manifest):
    with pytest.raises(rigtool.InputError, match="plays with `clip`"):
        rigtool.build(manifest("[moves.whirlwind]"))
