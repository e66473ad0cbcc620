"""The measurements of a character that many operations need."""

from msgspec import Struct

from rigtool.maths.arrays import Floats
from rigtool.rig.anatomy import find_body, find_roles
from rigtool.rig.clip_roles import best_for, is_askew
from rigtool.rig.model import Clip, Model
from rigtool.rig.sampler import pose_matrices
from rigtool.rig.surface import Part, load_surface, vertical_extent


class Body(Struct, frozen=True):
    """As measured in the rest pose, in scene space. Measure again after changing that pose."""

    bones: list[int]
    roles: dict[str, int]
    centre: int
    """The hips, or the node that does their job."""
    surface: list[Part]
    rest_matrices: Floats
    """(N, 4, 4)"""
    height: float
    """Of the meshes, or of the bones if there are none. Never zero."""


def measure_body(model: Model, bones: list[int] | None = None) -> Body:
    """`bones` picks one armature of several."""
    roles, surface = find_roles(model, bones), load_surface(model)
    centre, rest_matrices = find_body(model, roles, bones), pose_matrices(model.skeleton)
    low, high = vertical_extent(model, surface, rest_matrices)
    return Body(bones or model.bones(), roles, centre, surface, rest_matrices, (high - low) or 1.0)


def idle_clip(model: Model) -> Clip | None:
    name = best_for("idle", (clip.name for clip in model.clips))
    return next((clip for clip in model.clips if clip.name == name), None)


def plain_clip(model: Model, *roles: str) -> Clip | None:
    """The clip that best plays the first of these roles to have one, going straight ahead."""
    named = {clip.name: clip for clip in model.clips if not is_askew(clip.name)}
    return next((named[name] for role in roles if (name := best_for(role, named))), None)
