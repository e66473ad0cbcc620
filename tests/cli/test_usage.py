from support.tools import FIGHTER


def test_a_mistyped_command_or_choice_gets_a_hint(cli):
    assert "Did you mean 'build'" in cli("bulid", code=2).output
    assert "vertical, yaw" in cli("fix", FIGHTER, "--dry-run", "--root-motion", "up", code=2).output


def test_a_numbers_bounds_are_told_in_words_and_only_when_it_breaks_them(cli):
    assert "<=" not in cli("fix", "--help").output + cli("fit", "--help").output
    assert "from 0.000001 to 1000000, not nan" in cli("fix", "--height", "nan", code=2).output
    assert "1 or more, not 0" in cli("build", "-j", "0", code=2).output
