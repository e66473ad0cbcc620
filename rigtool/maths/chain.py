"""Walking down a chain of joints."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from rigtool.maths.arrays import Floats


def to_scene(
    transforms: Floats | list[Floats] | dict[int, Floats],
    links: Iterable[tuple[int, int]],
    *,
    product: Callable[[Floats, Floats], Floats] = np.matmul,
    adjust: Mapping[int, Callable[[Floats, Floats], Floats]] | None = None,
) -> None:
    """Turn joints' transforms from their parents' spaces into the scene's, in place.

    `links` are (joint, parent), parents first, with -1 for a root's. A joint that has no link is in
    the scene's space already. `adjust` gives some joints a new transform first, from their
    parent's in the scene and their own.
    """
    for joint, parent in links:
        if adjust and joint in adjust:
            above = transforms[parent] if parent >= 0 else np.eye(4)
            transforms[joint] = adjust[joint](above, transforms[joint])
        if parent >= 0:
            transforms[joint] = product(transforms[parent], transforms[joint])
