from support.tools import FIGHTER


def test_a_mistyped_command_or_choice_gets_a_hint(cli):
    assert "Did you mean 'build'" in cli("bulid", code=2).output
    assert "vertical, yaw" in cli("fix", FIGHTER, "--dry-run", "--root-motion", "up", code=2).output
