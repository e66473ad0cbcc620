"""Adding the clips of other files to a character, and saying what didn't carry over."""

from collections.abc import Callable, Iterable, Mapping

from msgspec.structs import replace

from rigtool import limits
from rigtool.edit.armatures import find_armatures, moving_nodes
from rigtool.edit.options import ClipEdit
from rigtool.edit.resample import dense_times
from rigtool.edit.trim import trim_clip
from rigtool.errors import InputError
from rigtool.retarget.copy import Copy
from rigtool.retarget.plan import Rig, plan_transfer
from rigtool.retarget.properties import copy_properties
from rigtool.retarget.transfer import Transfer
from rigtool.rig.anatomy import find_bone, match_bone
from rigtool.rig.bone_names import strip_prefix
from rigtool.rig.clip_names import kept_names
from rigtool.rig.model import Clip, Model, keep_length
from rigtool.rig.takes import name_clips
from rigtool.ticks import DEFAULT_TICK_RATE

_LISTED = 12


def merge_clips(
    model: Model,
    files: Iterable[Model],
    bone_map: Mapping[str, str],
    keeps_contacts: Callable[[str], bool] = lambda _: True,
) -> None:
    """`bone_map` goes from the files' bones to the character's.

    `keeps_contacts` says, of a clip's name, whether retargeting holds its feet and hands.
    """
    for name in bone_map.values():
        if not match_bone(model, name):
            find_bone(model, name)  # raises, with a suggestion
    # Every file is measured against the character's own clips, so their order doesn't matter.
    own = replace(model, clips=list(model.clips))
    targets = [Rig(own, bones, is_character=True) for bones in _armatures(model)]
    taken, unused = set(kept_names(model.clips)), set(bone_map)
    remarks: dict[str, list[str]] = {}
    for file in files:
        name_clips(file, taken, is_clip_file=True)
        model.notes += file.notes
        model.document.side_files += file.document.side_files
        unused -= {name for name in unused if match_bone(file, name)}
        if not file.clips and not file.document.items("meshes"):
            raise InputError(file.path, "it holds no clip", "Export it with its animation.")
        for remark in (
            _merge_file(model, file, targets, bone_map, keeps_contacts)
            if file.clips
            else ["no clips"]
        ):
            remarks.setdefault(remark, []).append(file.path.name)
        limits.enforce(file.path, "clips with those before it", len(model.clips), limits.CLIPS)
    model.notes += [f"{_listed(names)}: {remark}" for remark, names in remarks.items()]
    model.notes += [f"bone_map: no clip file has {_listed(sorted(unused))}"] if unused else []


def _armatures(model: Model) -> list[list[int]]:
    return list(find_armatures(model).values()) or [model.bones()]


def _merge_file(
    model: Model,
    file: Model,
    targets: list[Rig],
    bone_map: Mapping[str, str],
    keeps_contacts: Callable[[str], bool],
) -> list[str]:
    """Returns remarks on the file. Each of several armatures gets the clips: one is kept later."""
    for clip in file.clips:
        trim_clip(file, clip, ClipEdit(), True, DEFAULT_TICK_RATE)
    movers = [moving_nodes(clip) for clip in file.clips]
    moving = set[int]().union(*movers)
    bones = max(_armatures(file), key=lambda bones: len(moving.intersection(bones)))
    source, plans, refusals = Rig(file, bones, is_character=False), [], []
    for target in targets:
        try:
            plans.append(plan_transfer(source, target, bone_map))
        except InputError as error:
            refusals.append(error)
    if not plans:
        raise refusals[0]

    used, remarks = set(file.skeleton.with_ancestors(plans[0].used())), []
    count, unmatched = len(model.clips), list[str]()
    for clip, nodes in zip(file.clips, movers, strict=True):
        if nodes and used.isdisjoint(nodes):
            remarks.append(
                f"{clip.name!r} moves no bone that {model.path.name} has, so it was left out"
            )
        else:
            merged = _transferred(model, file, clip, plans, keeps_contacts(clip.name))
            unmatched += copy_properties(file, clip, model, merged)
            keep_length(model, merged)
            model.clips.append(merged)
    if len(model.clips) == count:
        cause = f"{file.clips[0].name!r} moves no bone that {model.path.name} has"
        raise InputError(file.path, cause, "Pair its bones under [bone_map], or leave it out.")
    if unmatched:
        remarks.append(f"the character has no {_listed(sorted(set(unmatched)))} to animate")
    lost = [node for node in source.nodes if node in moving - used]
    return remarks + _matching(file, lost, plans[0], targets[0])


def _transferred(
    model: Model, file: Model, clip: Clip, plans: list[Copy | Transfer], keeps_contacts: bool
) -> Clip:
    samples = clip.duration_s * DEFAULT_TICK_RATE * max(len(model.bones()), len(file.bones()))
    limits.enforce(file.path, f"frames times bones in {clip.name!r}", samples, limits.SAMPLES / 10)
    keyed = {id(curve.times_s): curve for curve in clip.curves.values()}
    merged, *others = (
        plan.apply(clip, dense_times(clip, DEFAULT_TICK_RATE, keyed.values()))
        if isinstance(plan, Copy)
        else plan.apply(clip, dense_times(clip, DEFAULT_TICK_RATE), keeps_contacts=keeps_contacts)
        for plan in plans
    )
    for other in others:
        merged.curves |= other.curves
    return merged


def _matching(file: Model, lost: list[int], plan: Copy | Transfer, target: Rig) -> list[str]:
    moved = set(target.model.skeleton.with_ancestors(plan.driven()))
    still = [bone for bone in target.bones if bone in target.showing and bone not in moved]
    words = []
    if isinstance(plan, Transfer):
        words.append("retargeted")
    elif not plan.is_exact:
        words.append("copied onto bones of other lengths")
    if lost:
        words.append(f"no match on the character for {_bone_list(file, lost)}")
    if still:
        words.append(f"no keys for the character's {_bone_list(target.model, still)}")
    return ["; ".join(words)] if words else []


def _bone_list(model: Model, nodes: list[int]) -> str:
    """A finger or a tail is named once, by its first bone."""
    skeleton, among = model.skeleton, set(nodes)
    firsts = [node for node in nodes if skeleton.parents[node] not in among]
    return _listed([strip_prefix(skeleton.label(node)) for node in firsts])


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if names[_LISTED:] else ""
    return ", ".join(names[:_LISTED]) + more
