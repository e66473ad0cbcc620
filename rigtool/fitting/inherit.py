"""Carrying what users set on their hurtboxes over to newly fitted ones."""

from collections.abc import Iterable

from msgspec.structs import replace

from rigtool.character.states import is_named
from rigtool.manifest.schema import ORIGIN, HurtboxTable, Manifest, listed
from rigtool.rig.anatomy import match_bone
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.model import Model
from rigtool.rig.spelling import unique_name


def is_extra(box: HurtboxTable) -> bool:
    """Whether it stands for something other than the body, so that no fit replaces it."""
    return bool(box.prop) or not box.enabled or box.bone == ORIGIN


def may_stay(manifest: Manifest, box: HurtboxTable) -> bool:
    """Whether a fit could keep it as it is written."""
    has_switches = any(each.hurtboxes for each in manifest.timelines().values())
    return bool(is_extra(box) or box.tags or box.priority or box.data or has_switches)


def inherit(manifest: Manifest, model: Model, fitted: list[HurtboxTable]) -> list[HurtboxTable]:
    """The fitted hurtboxes with the old ones' settings, then the old ones that must stay.

    One stays if it is an extra, or if no fitted one can take its settings.
    """
    patterns = [
        pattern
        for timeline in manifest.timelines().values()
        for switch in timeline.hurtboxes
        for pattern in (*listed(switch.on), *listed(switch.off))
    ]
    names = [_name(model, old) for old in manifest.hurtboxes]
    boxes, kept = list(fitted), []
    for old, name in zip(manifest.hurtboxes, names, strict=True):
        switched_by = [pattern for pattern in patterns if is_named([name], pattern)]
        if is_extra(old):
            kept.append(old)
        elif old.tags or old.priority or old.data or switched_by:
            heirs = [i for i in _heirs(model, old, names, fitted) if _can_take(boxes[i], old)]
            for index in heirs:
                boxes[index] = _with_settings(boxes[index], old, name, switched_by)
            kept += [] if heirs else [old]
    # A switch that names a kept one must not catch a new one too.
    reserved = {_name(model, old) for old in kept}
    taken = reserved | {box.name or "" for box in boxes}
    for index, box in enumerate(boxes):
        if box.name and box.name in reserved:
            boxes[index] = replace(box, name=unique_name(box.name, taken, "_"))
    return boxes + kept


def _name(model: Model, box: HurtboxTable) -> str:
    """As a build names it."""
    return box.name or box.prop or _bone_label(model, box)


def _bone_label(model: Model, box: HurtboxTable) -> str:
    nodes = match_bone(model, box.bone or "")
    return strip_prefix(model.skeleton.label(nodes[0])) if nodes else box.bone or ""


def _heirs(
    model: Model, old: HurtboxTable, old_names: list[str], fitted: list[HurtboxTable]
) -> list[int]:
    """The fitted one of its name, and any other on that part that has no namesake of its own."""
    name = _name(model, old)
    parts = {name} if any(box.name == name for box in fitted) else {_bone_label(model, old)}
    return [
        index
        for index, box in enumerate(fitted)
        if box.name == name or (box.name not in old_names and _part(box) in parts)
    ]


def _part(fitted: HurtboxTable) -> str:
    """A fitted hurtbox is named after its main bone, with a number if it isn't the first."""
    bone, _, number = (fitted.name or "").rpartition("_")
    return bone if number.isdigit() else fitted.name or ""


def _can_take(box: HurtboxTable, old: HurtboxTable) -> bool:
    same_data = all(box.data.get(key, value) == value for key, value in old.data.items())
    return same_data and (not box.priority or old.priority in (0, box.priority))


def _with_settings(
    box: HurtboxTable, old: HurtboxTable, name: str, switched_by: Iterable[str]
) -> HurtboxTable:
    """The old name becomes a tag where a switch would otherwise miss it."""
    tags = [*listed(box.tags), *listed(old.tags)]
    if not all(is_named([box.name or "", *tags], pattern) for pattern in switched_by):
        tags.append(name)
    priority, data = old.priority or box.priority, box.data | old.data
    return replace(box, tags=list(dict.fromkeys(tags)), priority=priority, data=data)
