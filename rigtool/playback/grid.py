"""Finding the fighters near a point, so that those far apart cost next to nothing."""

import math
from collections.abc import Mapping
from itertools import product

from rigtool.formats.sidecar import Vector
from rigtool.playback.placement import FighterId, Placement


class Grid:
    """Square cells on the ground, each as wide as the furthest that two fighters can touch."""

    def __init__(self, fighters: Mapping[FighterId, Placement], cell_m: float) -> None:
        self._cell_m = cell_m
        self._cells: dict[tuple[int, int], list[FighterId]] = {}
        for fighter, placement in fighters.items():
            self._cells.setdefault(self._cell(placement.feet), []).append(fighter)

    def near(self, feet: Vector) -> list[FighterId]:
        x, z = self._cell(feet)
        around = product((x - 1, x, x + 1), (z - 1, z, z + 1))
        return [fighter for cell in around for fighter in self._cells.get(cell, ())]

    def _cell(self, feet: Vector) -> tuple[int, int]:
        return math.floor(feet[0] / self._cell_m), math.floor(feet[2] / self._cell_m)
