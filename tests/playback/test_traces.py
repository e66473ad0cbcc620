"""The conformance traces are what Python gives today, and hold all that they are meant to."""

from collections import Counter

import msgspec
import pytest
from support.tools import REPO

import rigtool
from rigtool.verification.fight import Replay, Step

FOLDER = REPO / "bake/conformance"


def read_trace(name):
    return msgspec.json.Decoder(Step).decode_lines((FOLDER / f"{name}.jsonl").read_bytes())


def leaves(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [leaf for item in items for leaf in leaves(item)]
    return [value]


@pytest.mark.parametrize("name", ["solo", "brawl"])
def test_python_replays_the_trace(name):
    replay = Replay(rigtool.BakedCharacter(FOLDER / "kit.json"), fighters=8)
    for line, step in enumerate(read_trace(name), 1):
        found = replay.run(step.call, step.fighter, step.arguments)
        if found != step.result:
            assert leaves(found) == pytest.approx(leaves(step.result), abs=1e-5), line


def test_the_traces_make_every_call_and_land_many_hits():
    steps = read_trace("solo") + read_trace("brawl")
    calls = Counter(step.call for step in steps if step.result or step.call in ("save", "restore"))
    assert min(calls.values()) >= 10
    assert len(calls) == 14
