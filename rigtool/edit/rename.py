"""Renaming bones."""

from collections import Counter

from rigtool.errors import InputError, about_key
from rigtool.rig.anatomy import find_bone
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model


def rename_bones(
    model: Model, prefix: str | None, renames: dict[str, str], asked_in: object
) -> int:
    """Swap rig prefixes for `prefix`, then apply `renames`. Returns how many names changed."""
    skeleton = model.skeleton
    names = {}
    if prefix is not None:
        for node in skeleton.subtree(*model.bones()):
            if (bare := strip_prefix(skeleton.names[node])) != skeleton.names[node]:
                names[node] = prefix + bare
        if not names:  # a rig with no prefix at all gains one
            names = {bone: prefix + skeleton.names[bone] for bone in model.bones()}
    for old, new in renames.items():
        with about_key("rename_bones", old):
            names[find_bone(model, old, asked_in)] = new
    changed = {node: name for node, name in names.items() if name != skeleton.names[node]}

    counts = Counter(changed.get(node, skeleton.names[node]) for node in skeleton.order)
    if clash := next((name for name in changed.values() if counts[name] > 1), None):
        cause = f"two nodes would both be named {clash!r}"
        raise InputError(model.path, cause, "Rename one of them to something else.")
    for node, name in changed.items():
        skeleton.names[node] = name
    return len(changed)
