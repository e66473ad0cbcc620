"""Build the conformance character, and write its two fights. Run it when a rule changes."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from environment import REPO

import rigtool
from rigtool.verification.fight import random_fight

FOLDER = REPO / "bake/conformance"


def main() -> None:
    with TemporaryDirectory() as scratch:
        shutil.copy(REPO / "fixtures/fighter.glb", scratch)
        rigtool.build(shutil.copy(FOLDER / "kit.toml", scratch))
        for name in ("kit.json", "kit_skeleton.bin", "kit_joints.dat"):
            shutil.copy(Path(scratch, name), FOLDER)
    hero = rigtool.BakedCharacter(FOLDER / "kit.json")
    fights = {
        "solo": random_fight(hero, 2500, seed=1, look_every=5),
        "brawl": random_fight(hero, 300, seed=2, fighters=8, look_every=4),
    }
    for name, steps in fights.items():
        (FOLDER / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(steps))


if __name__ == "__main__":
    main()
