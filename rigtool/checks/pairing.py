"""Which model and which scene go with a .bin, by their names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

_BAKE_WORDS = re.compile(r"[-_. ](?:skeleton|skel|baked?|bones)$")


class Namesakes:
    def __init__(self, files: Iterable[Path]) -> None:
        self._by_name: dict[str, list[Path]] = {}
        for path in files:
            self._by_name.setdefault(name_of(path), []).append(path)

    def nearest(self, path: Path) -> Path | None:
        """The file of the same name. Of several, the nearest, unless two are as near."""
        here = Path(os.path.abspath(path)).parts  # noqa: PTH100

        def distance(other: Path) -> tuple[int, int]:
            there = Path(os.path.abspath(other)).parts  # noqa: PTH100
            shared = sum(here[:depth] == there[:depth] for depth in range(len(here)))
            return -shared, len(there)

        ranked = sorted(set(self._by_name.get(name_of(path), [])), key=distance)
        is_tied = len(ranked) > 1 and distance(ranked[0]) == distance(ranked[1])
        return ranked[0] if ranked and not is_tied else None


def name_of(path: Path) -> str:
    """`Big-Boss.glb` and `big_boss_skeleton.bin` have the same."""
    return re.sub("[-_ ]", "", _BAKE_WORDS.sub("", path.stem.casefold()))
