"""Finding a clip by any of the names that a user may know it by."""

from collections.abc import Sequence

from rigtool.errors import InputError, suggest
from rigtool.rig.model import Clip, Model
from rigtool.rig.spelling import imported_clips


def kept_names(clips: Sequence[Clip]) -> list[str]:
    """Distinct names, as near to the file's as Godot allows. Built clips and tracks have these."""
    names = (clip.name for clip in clips)
    return [clip.name for clip in imported_clips(names, use_name_suffixes=False)]


def clips_by_name(clips: Sequence[Clip]) -> dict[str, int]:
    """Each clip's index by its name in the file, its built name, and its default name in Godot."""
    names = [clip.name for clip in clips]
    found: dict[str, int] = {}
    for spellings in (names, kept_names(clips), [c.name for c in imported_clips(names)]):
        for index, name in enumerate(spellings):
            found.setdefault(name, index)
    return found


def find_clip(model: Model, name: str, asked_in: object = None) -> Clip:
    """`asked_in` is the file to blame if there is no such clip, if not the model."""
    index = clips_by_name(model.clips).get(name)
    if index is None:
        cause = f"there is no clip {name!r} in {model.path.name}"
        raise InputError(str(asked_in or model.path), cause, suggest(name, kept_names(model.clips)))
    return model.clips[index]
