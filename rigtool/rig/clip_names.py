"""Finding a clip by any of the names that a user may know it by."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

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


def match_clips(clips: Sequence[Clip], pattern: str) -> list[int]:
    """The index of the clip of that name; or else of each that it matches as a glob."""
    index_of = clips_by_name(clips)
    if pattern in index_of or not re.search(r"[*?\[]", pattern):
        return [index_of[pattern]] if pattern in index_of else []
    return sorted({i for name, i in index_of.items() if fnmatchcase(name.lower(), pattern.lower())})


def find_clips(model: Model, pattern: str, asked_in: object = None) -> list[int]:
    """As `match_clips`, but there must be some."""
    if not (found := match_clips(model.clips, pattern)):
        raise _no_clip(model, pattern, asked_in)
    return found


def find_clip(model: Model, name: str, asked_in: object = None) -> Clip:
    """`asked_in` is the file to blame if there is no such clip, if not the model."""
    index = clips_by_name(model.clips).get(name)
    if index is None:
        raise _no_clip(model, name, asked_in)
    return model.clips[index]


def _no_clip(model: Model, name: str, asked_in: object) -> InputError:
    cause = f"there is no clip {name!r} in {model.path.name}"
    return InputError(str(asked_in or model.path), cause, suggest(name, kept_names(model.clips)))
