"""The names that a whole model's clips, bones and nodes get when Godot imports it."""

from collections.abc import Iterable, Sequence

from rigtool.godot.import_settings import ImportSettings
from rigtool.rig.model import Skeleton
from rigtool.rig.spelling import ImportedClip, imported_clips, spell_bone, spell_node, unique_name

RESERVED_NODE_NAMES = ("Skeleton3D", "AnimationPlayer")


def clips_as_imported(names: Iterable[str], settings: ImportSettings) -> list[ImportedClip]:
    return imported_clips(names, use_name_suffixes=settings.get("nodes/use_name_suffixes"))


def godot_bones(skeleton: Skeleton) -> set[int]:
    """The nodes that become bones: the joints, and any node between two of them."""
    return set(skeleton.subtree(*skeleton.joints)) & set(skeleton.with_ancestors(skeleton.joints))


def imported_nodes(skeleton: Skeleton) -> list[str]:
    """Each node's name in Godot: a bone's name if it becomes one, else a scene node's."""
    bones = godot_bones(skeleton)
    taken, reached = {"Skeleton3D"}, dict[str, int]()
    names = [
        "" if node in bones else unique_name(spell_node(name) or "Node", taken, "", reached)
        for node, name in enumerate(skeleton.names)
    ]
    for bone in (node for node in skeleton.order if node in bones):
        names[bone] = unique_name(spell_bone(skeleton.names[bone]) or "bone", taken, "_", reached)
    return names


def distinct_node_names(skeleton: Skeleton) -> list[str]:
    """The nodes' names, numbered where Godot would number them, so that it need not."""
    names = list(skeleton.names)
    wanted = {spell_node(name) for name in names}
    taken = set(RESERVED_NODE_NAMES)
    in_scene = set(skeleton.order)
    # Bones come first, because they are what users' code asks for.
    ranks: Sequence[tuple[bool, bool, int]] = sorted(
        (node not in in_scene, node not in skeleton.joints, node) for node in range(len(names))
    )
    for _, _, node in ranks:
        if not names[node] or spell_node(names[node]) in taken:
            names[node] = f"{names[node] or 'node'}_{node}"
            while spell_node(names[node]) in wanted:
                names[node] += "_"
            wanted.add(spell_node(names[node]))
        taken.add(spell_node(names[node]))
    return names
