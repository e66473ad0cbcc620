"""A built model's clips as the player sees them."""

from rigtool.edit.root_bone import in_place
from rigtool.formats.sidecar import Sidecar
from rigtool.rig.model import Clip, Model


def played_clips(model: Model, sidecar: Sidecar) -> dict[str, Clip]:
    """By track. The tree takes the root bone's motion out, so the .bin holds none of it."""
    return {clip.name: in_place(model, clip, sidecar.root_bone) for clip in model.clips}
