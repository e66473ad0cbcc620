"""What a manifest calls a bone."""

from rigtool.rig.anatomy import match_bone
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model


def bone_name(model: Model, node: int) -> str:
    """The shortest name that means this node and no other."""
    label = model.skeleton.label(node)
    return next(
        (n for n in (strip_prefix(label), label) if match_bone(model, n) == [node]), f"#{node}"
    )
