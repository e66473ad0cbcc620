"""The clips and bones that a manifest asks for, against those that its model has."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from rigtool.checks.findings import Finding
from rigtool.checks.manifest_lines import ManifestLines
from rigtool.edit.options import ClipFrame
from rigtool.edit.root_bone import ROOT_BONE
from rigtool.errors import InputError, Key, format_key, suggest
from rigtool.manifest.schema import ORIGIN, Manifest, ShapeTable, StateTable, listed
from rigtool.rig.anatomy import find_bone, match_bone
from rigtool.rig.clip_names import clips_by_name, kept_names, match_clips
from rigtool.rig.model import Model
from rigtool.rig.stand_ins import stand_in


def check_edits(
    manifest: Manifest, model: Model, lines: ManifestLines
) -> tuple[list[Finding], Manifest]:
    """`model` is the source. Returns the manifest without its bad edits too."""
    index_of = clips_by_name(model.clips)
    matched = {name for name in manifest.clips if match_clips(model.clips, name)}
    asked: list[tuple[Key, str]] = [(("clips", n), n) for n in manifest.clips if n not in matched]
    if isinstance(frame := manifest.rest_pose, ClipFrame):
        asked.append((("rest_pose",), frame.clip))
        manifest = manifest if frame.clip in index_of else replace(manifest, rest_pose="keep")
    bones = [(("rename_bones", bone), bone) for bone in manifest.rename_bones]
    findings = [*_missing_clips(asked, model, lines), *_missing_bones(bones, model, lines)]

    clips = {name: edit for name, edit in manifest.clips.items() if name in matched}
    renames = {old: new for old, new in manifest.rename_bones.items() if _has_bone(model, old)}
    return findings, replace(manifest, clips=clips, rename_bones=renames)


def check_requests(manifest: Manifest, model: Model, lines: ManifestLines) -> list[Finding]:
    """`model` has the names of a built character."""
    clips = [(manifest.key_of(name), clip) for name, clip in manifest.clips_asked_for()]
    shapes: list[tuple[Key, ShapeTable]] = [(("hurtboxes",), box) for box in manifest.hurtboxes]
    for name, timeline in manifest.timelines().items():
        shapes += [(manifest.key_of(name), hit) for hit in timeline.hits]
    bones = [(keys, bone) for keys, shape in shapes for bone in (shape.bone, shape.to) if bone]
    bones += [(("aim_bones",), bone) for bone in listed(manifest.aim_bones)]
    for name, layer in manifest.layers.items():
        bones += [(("layers", name), bone) for bone in listed(layer.tops)]
    bones += [(("props", name), prop.bone) for name, prop in manifest.props.items() if prop.bone]
    bones = [each for each in bones if not _can_carry(manifest, model, each[1])]
    return [*_missing_clips(clips, model, lines), *_missing_bones(bones, model, lines)]


def with_stand_ins(manifest: Manifest, model: Model) -> tuple[Manifest, set[str]]:
    """A manifest that builds, so that the other rules can run; and the states it changed."""
    known = clips_by_name(model.clips)
    broken = {name for name, clip in manifest.clips_asked_for() if clip not in known}
    clip = next(iter(known), None)

    any_bone = f"#{model.bones()[0]}"

    def exists(bone: str) -> bool:
        return _can_carry(manifest, model, bone)

    def fits(shape: ShapeTable) -> bool:
        return all(map(exists, filter(None, (shape.bone, shape.to))))

    states = {
        name: StateTable(clip=clip, role="other")
        if name in broken
        else replace(state, hits=list(filter(fits, state.hits)))
        for name, state in manifest.states.items()
    }
    moves = {
        name: replace(move, clip=clip, start=None, end=None, pin=None, hits=[])
        if name in broken
        else replace(move, hits=list(filter(fits, move.hits)))
        for name, move in manifest.moves.items()
    }
    hurtboxes = list(filter(fits, manifest.hurtboxes))
    layers = {
        name: replace(layer, tops=list(filter(exists, listed(layer.tops))) or any_bone)
        for name, layer in manifest.layers.items()
    }
    props = {
        name: replace(prop, bone=any_bone) if prop.bone and not exists(prop.bone) else prop
        for name, prop in manifest.props.items()
    }
    aim_bones = manifest.aim_bones and list(filter(exists, listed(manifest.aim_bones)))
    usable = replace(manifest, states=states, moves=moves, hurtboxes=hurtboxes)
    return replace(usable, layers=layers, props=props, aim_bones=aim_bones), broken


def missing_clip_text(
    clip: str, askers: Iterable[str], model_name: str, known: Collection[str]
) -> tuple[str, str]:
    """The message and fix of a `missing-clip`."""
    asked_by = ", ".join(dict.fromkeys(askers))
    return f"there is no clip {clip!r} in {model_name}, for {asked_by}", suggest(clip, known)


def _has_bone(model: Model, bone: str) -> bool:
    return len(match_bone(model, bone)) == 1


def _can_carry(manifest: Manifest, model: Model, bone: str) -> bool:
    is_added = bone == ORIGIN or (manifest.root_bone and bone == ROOT_BONE)
    return is_added or _has_bone(model, bone) or stand_in(model, bone) is not None


def _by_name(asked: Iterable[tuple[Key, str]]) -> dict[str, list[Key]]:
    askers: dict[str, list[Key]] = {}
    for keys, name in asked:
        askers.setdefault(name, []).append(keys)
    return askers


def _missing_clips(
    asked: Iterable[tuple[Key, str]], model: Model, lines: ManifestLines
) -> Iterator[Finding]:
    known, names = clips_by_name(model.clips), kept_names(model.clips)
    for clip, askers in _by_name(asked).items():
        if clip not in known:
            text = missing_clip_text(clip, map(format_key, askers), model.path.name, names)
            yield lines.found("missing-clip", askers[0], *text, value=clip, clip=clip)


def _missing_bones(
    asked: Iterable[tuple[Key, str]], model: Model, lines: ManifestLines
) -> Iterator[Finding]:
    for bone, askers in _by_name(asked).items():
        try:
            find_bone(model, bone)
        except InputError as error:
            message = f"{error.cause}, for {', '.join(dict.fromkeys(map(format_key, askers)))}"
            yield lines.found("missing-bone", askers[0], message, error.fix, value=bone)
