import rigtool


def test_active_ticks_are_those_with_a_hitbox(reviewed, cli):
    rows = {row.move: row for row in rigtool.frame_data(reviewed)}
    twice, roll = rows["twice"], rows["roll"]
    assert (twice.startup, twice.active, twice.recovery) == (4, 16, 6)
    assert "active 8 and 8," in twice.summary()
    assert (roll.active, roll.windows) == (0, [])
    assert "no hit window" in roll.summary()
    table = cli("frames", reviewed).output
    assert "8 and 8" in table
    assert "4 to 11, 34 to 41" in table
    assert "none" in table
