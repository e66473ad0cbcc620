"""Where a character's floor is."""

from typing import Literal

from rigtool.rig.anatomy import in_hands
from rigtool.rig.model import Clip, Model
from rigtool.rig.props import body_surface
from rigtool.rig.sampler import START, pose_matrices, scene_positions
from rigtool.rig.surface import vertical_extent

Ground = Literal["soles", "bones", "none"]


def floor_height(model: Model, clip: Clip | None, ground: Ground, bones: list[int]) -> float:
    """The scene Y of the lowest vertex, or the lowest of `bones`, on a clip's first frame."""
    if ground == "none":
        return 0.0
    if ground == "soles":
        held = in_hands(model)  # a lowered hand is not a sole
        if surface := [part for part in body_surface(model) if part.node not in held]:
            return vertical_extent(model, surface, pose_matrices(model.skeleton, clip))[0]
    return float(scene_positions(model.skeleton, [(clip, START)], bones)[0][0, :, 1].min())
