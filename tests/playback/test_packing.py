import random

import pytest
from support.tools import REPO

import rigtool
from rigtool.verification.fight import random_fight


@pytest.fixture(scope="module")
def kit():
    return rigtool.BakedCharacter(REPO / "bake/conformance/kit.json")


@pytest.fixture(scope="module")
def samples(kit):
    steps = random_fight(kit, 3000, seed=5, look_every=3000)
    return [bytes.fromhex(step.result[0]) for step in steps if step.call in ("advance", "play")]


def test_a_plain_fade_fits_32_bytes_with_every_dial_turned(kit):
    playhead = kit.playhead()
    playhead.seek("Plane", 60 * 60 * 10)
    playhead.blend, playhead.speed, playhead.aim_pitch_rad = (1.3, -1.7), 0.5, 0.4
    playhead.advance()
    playhead.play("cross")
    for _ in range(15):
        assert len(playhead.recipe()) > 1
        assert len(playhead.to_bytes()) <= 32
        playhead.advance()


def test_any_playhead_fits_128_bytes_and_comes_back_whole(kit, samples):
    assert 60 < max(map(len, samples)) <= 128
    assert all(kit.playhead(data).to_bytes() == data for data in samples)


def test_one_changed_missing_or_added_byte_is_refused(kit, samples):
    chance = random.Random(2)
    for data in chance.sample(samples, 300):
        changed = bytearray(data)
        changed[chance.randrange(len(data))] ^= chance.randrange(1, 256)
        for bad in (changed, data[:-1], data + b"\0", b""):
            with pytest.raises(rigtool.RigtoolError, match="not a playhead of kit"):
                kit.playhead(bad)


def test_forged_bytes_are_refused_or_play_safely(kit, samples):
    chance, opened = random.Random(3), 0
    for data in chance.sample(samples, 150):
        forged = bytearray(data)
        forged[chance.randrange(len(data) - 1)] = chance.randrange(256)
        for check_byte in range(256):
            forged[-1] = check_byte
            try:
                playhead = kit.playhead(forged)
            except rigtool.RigtoolError:
                continue
            opened += 1
            playhead.advance()
            playhead.play("jab")
            assert abs(kit.pose(playhead)).max() < kit.sidecar.extent
            assert kit.playhead(playhead.to_bytes()).state_on("upper") == "jab"
    assert 10 < opened < 150


def test_another_characters_bytes_are_refused(kit, tiny):
    assert kit.hash != tiny.hash
    with pytest.raises(rigtool.RigtoolError, match="another character"):
        kit.playhead(tiny.playhead().to_bytes())
