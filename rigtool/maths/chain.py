"""Walking down a chain of joints."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from rigtool.maths.arrays import Floats


def to_scene(
    transforms: Floats,
    parents: Sequence[int],
    *,
    product: Callable[[Floats, Floats], Floats] = np.matmul,
    adjust: Mapping[int, Callable[[Floats], Floats]] | None = None,
) -> None:
    """Turn (joints, ...) transforms from their parents' spaces into the scene's, in place.

    Parents come first, and a root's is -1. `adjust` changes some joints' scene transforms before
    their children follow.
    """
    for joint, parent in enumerate(parents):
        if parent >= 0:
            transforms[joint] = product(transforms[parent], transforms[joint])
        if adjust and joint in adjust:
            transforms[joint] = adjust[joint](transforms[joint])
