"""Boxes along the world's axes. They are plain floats, since most only rule a pair out."""

from msgspec import Struct

from rigtool.maths.arrays import Floats


class Bounds(Struct, frozen=True):
    low: list[float]
    high: list[float]

    @classmethod
    def around(cls, points: Floats, margin: float) -> "Bounds":
        """`points` are (..., 3)."""
        flat = points.reshape(-1, 3)
        return cls((flat.min(axis=0) - margin).tolist(), (flat.max(axis=0) + margin).tolist())

    def meets_path(self, start: "Bounds", end: "Bounds") -> bool:
        """Whether it may touch what goes in straight lines from one box to the other."""
        for axis in range(3):
            if max(start.high[axis], end.high[axis]) < self.low[axis]:
                return False
            if min(start.low[axis], end.low[axis]) > self.high[axis]:
                return False
        return True
