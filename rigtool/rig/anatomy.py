"""Which bone is which part of the body, and which bone a name means."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from rigtool.errors import InputError, about_key, suggest
from rigtool.rig.body_map import ROLES, SIDES, Anatomy, other_side
from rigtool.rig.bone_names import hinted_roles, named_pairs, strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.spelling import spell_bone

_ROLE_KEY = "rigtool_role"
"""In a node's extras, so that a built model is read as its manifest had it."""


def find_anatomy(
    model: Model, bones: list[int] | None = None, given: Mapping[str, int] | None = None
) -> Anatomy:
    """Worked out once for a model, so don't edit it. `bones` picks one armature of several, and
    `given` has roles that are known already."""
    skeleton, bones = model.skeleton, bones or model.bones()
    stated = _stated_roles(model, bones) | dict(given or {})
    key = (tuple(bones), tuple(skeleton.names), tuple(stated.items()))
    if key not in model.anatomies:
        from rigtool.rig.figure import Figure
        from rigtool.rig.recognise import recognise

        figure = Figure(model, bones, _hints(model, bones, stated))
        figure.stated = stated
        model.anatomies[key] = recognise(figure)
    return model.anatomies[key]


def find_roles(model: Model, bones: list[int] | None = None) -> dict[str, int]:
    """The node for each role that the rig has, such as `Hips`, `Spine2` or `LeftToe_End`."""
    return dict(find_anatomy(model, bones).roles)


def state_roles(model: Model, bones: Mapping[str, str]) -> None:
    """Correct the model's anatomy with a manifest's `bones`: a bone for each standard name."""
    nodes = model.document.items("nodes")
    for role, name in bones.items():
        with about_key("bones", role):
            if role not in ROLES:
                cause = f"{role!r} is not a standard bone name"
                raise InputError(model.path, cause, suggest(role, ROLES))
            bone = find_bone(model, name)
            if bone not in model.bones():
                raise InputError(model.path, f"{name!r} is not a bone", "Name a bone of its skin.")
        for node in nodes:
            if isinstance(node.get("extras"), dict) and node["extras"].get(_ROLE_KEY) == role:
                del node["extras"][_ROLE_KEY]
        if not isinstance(nodes[bone].get("extras"), dict):
            nodes[bone]["extras"] = {}
        nodes[bone]["extras"][_ROLE_KEY] = role


def _stated_roles(model: Model, bones: list[int]) -> dict[str, int]:
    nodes = model.document.items("nodes")
    extras = {bone: nodes[bone].get("extras") for bone in bones if bone < len(nodes)}
    return {
        each[_ROLE_KEY]: bone
        for bone, each in extras.items()
        if isinstance(each, dict) and each.get(_ROLE_KEY) in ROLES
    }


def _hints(model: Model, bones: list[int], stated: dict[str, int]) -> dict[str, int]:
    """The roles that names suggest. A VRM's own table counts for more than its bones' names."""
    skeleton, listed = model.skeleton, _vrm_names(model, bones)
    listed |= {bone: role for role, bone in stated.items()}
    names = [listed.get(node, name) for node, name in enumerate(skeleton.names)]
    deforming = [bone for bone in bones if bone in listed or names[bone].startswith("DEF-")]
    has_controls = sum(names[bone].startswith("DEF-") for bone in bones) > 10
    ranked = sorted(deforming if has_controls else bones, key=lambda bone: bone not in listed)
    hints = hinted_roles(replace(skeleton, names=names), ranked)
    if hints.get("Head", -1) == hints.get("Neck"):
        del hints["Neck"]
    return hints


def _vrm_names(model: Model, bones: list[int]) -> dict[int, str]:
    """The plain names that a VRM lists for its bones."""
    try:
        extensions = model.document.json["extensions"]
        listed = (extensions.get("VRMC_vrm") or extensions["VRM"])["humanoid"]["humanBones"]
        pairs = listed.items() if isinstance(listed, dict) else ((e["bone"], e) for e in listed)
        return {entry["node"]: str(name) for name, entry in pairs if entry["node"] in bones}
    except (KeyError, TypeError, AttributeError):
        return {}


def find_body(model: Model, roles: dict[str, int], bones: list[int] | None = None) -> int:
    """The node that stands for where the character is: its hips, or its first animated bone."""
    if "Hips" in roles:
        return roles["Hips"]
    bones = bones or model.bones()
    if not bones:
        raise InputError(model.path, "it has no bones and no nodes", "Export it with its rig.")
    animated = {node for clip in model.clips for node, path in clip.curves if path != "weights"}
    return next((bone for bone in bones if bone in animated), bones[0])


def in_hands(model: Model) -> set[int]:
    """Both hands, and all the nodes below them."""
    roles = find_roles(model)
    return set(model.skeleton.subtree(*(roles[s + "Hand"] for s in SIDES if s + "Hand" in roles)))


def mirrored_pairs(model: Model, bones: list[int] | None = None) -> list[tuple[int, int]]:
    """(left, right) for every bone that has a mirror partner: by role, then shape, then name."""
    from rigtool.rig.figure import Figure
    from rigtool.rig.recognise import shaped_pairs

    bones = bones or model.bones()
    anatomy = find_anatomy(model, bones)
    roles = anatomy.roles
    lefts = [role for role in roles if role.startswith("Left") and other_side(role) in roles]
    by_role = [(roles[role], roles[other_side(role)]) for role in lefts]
    by_shape = shaped_pairs(Figure(model, bones, {}), by_role)
    pairs, taken = [], set[int]()
    for pair in by_role + by_shape + named_pairs(model.skeleton, bones):
        if taken.isdisjoint(pair):
            pairs.append(pair)
            taken.update(pair)
    return pairs


def match_bone(model: Model, name: str) -> list[int]:
    """The nodes that `name` means: those so named, or else the one with that standard name."""
    [found] = match_names(model, [name])
    if found or name not in ROLES:
        return found
    standard = find_anatomy(model).standard_names()
    return [standard[name]] if name in standard else []


def match_names(model: Model, names: Collection[str]) -> list[list[int]]:
    """For each, the nodes so called: exactly, in Godot's spelling, unprefixed, or as `#index`."""
    skeleton = model.skeleton
    labels = [skeleton.label(node) for node in skeleton.order]
    found: dict[str, list[int]] = {}
    for spell in (str, spell_bone, strip_prefix):
        spelt = list(map(spell, labels))
        for name in set(names).difference(found).intersection(spelt):
            nodes = [node for node, each in zip(skeleton.order, spelt, strict=True) if each == name]
            found[name] = [node for node in nodes if node in skeleton.joints] or nodes
    numbered = {f"#{node}": [node] for node in skeleton.order}
    return [found.get(name) or numbered.get(name, []) for name in names]


def find_bone(model: Model, name: str, asked_in: object = None) -> int:
    """The one node that `name` means. `asked_in` is the file to blame, if not the model."""
    found = match_bone(model, name)
    if len(found) == 1:
        return found[0]
    file, label = str(asked_in or model.path), model.skeleton.label
    if found:
        options = ", ".join(f"{label(node)} (#{node})" for node in found)
        cause = f"{name!r} matches {len(found)} bones of {model.path.name}"
        raise InputError(file, cause, f"Use one of: {options}.")
    own = [strip_prefix(label(bone)) for bone in model.bones()]
    hint = suggest(name, dict.fromkeys([*own, *find_anatomy(model).standard_names()]))
    raise InputError(file, f"there is no bone {name!r} in {model.path.name}", hint)
