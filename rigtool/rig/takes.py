"""Naming the clips of FBX files and clip files, whose own names often say nothing."""

import re
import unicodedata
from pathlib import Path

from rigtool.rig.model import Model
from rigtool.rig.spelling import spell_clip, unique_name

_UNNAMED = re.compile(
    r"(mixamo\.com|(unreal|default) take|take ?\d|armature(action)?|action|anim(ation|stack)?"
    r"|scene|(base ?|anim)?layer|)[ _.\d]*",
    re.IGNORECASE,
)


def is_unnamed(take: str) -> bool:
    """Whether an exporter made the name up, as with `mixamo.com` or `Armature|Take 001`."""
    return not _own_part(take)


def name_of_file(path: Path) -> str:
    """`Y Bot@Sprinting Forward Roll.fbx` is `sprinting_forward_roll`."""
    stem = path.stem.rpartition("@")[2] or path.stem
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", stem)).lower()
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in spaced)
    return "_".join("".join(kept).split()) or "clip"


def name_clips(model: Model, taken: set[str], *, is_clip_file: bool) -> None:
    """Give each clip a name that Godot will spell unlike those in `taken`, and add it there."""
    by_file = len(model.clips) == 1 and (is_clip_file or "@" in model.path.stem)
    are_actions = model.path.suffix.lower() == ".blend"  # whose names the user sees, and chose
    for clip in model.clips:
        own = "" if by_file else clip.name if are_actions else _own_part(clip.name)
        wanted = unicodedata.normalize("NFC", own) or name_of_file(model.path)
        clip.name = wanted + unique_name(spell_clip(wanted), taken, "_")[len(wanted) :]
        if clip.name != wanted:
            model.notes.append(f"{model.path.name}: {wanted} is taken, so its clip is {clip.name}")


def _own_part(take: str) -> str:
    """What is left of `Armature|walk|Layer0` without its object and its layer."""
    parts = take.split("|")
    named = [part for part in parts[1:] or parts if part != parts[0] or len(parts) == 1]
    return next((part for part in reversed(named) if not _UNNAMED.fullmatch(part)), "")
