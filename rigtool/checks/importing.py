"""What Godot's importer will do to a model: to its clips' names, and to its bones."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from rigtool.checks.findings import BUILD, Finding, found, from_error
from rigtool.errors import InputError
from rigtool.godot.import_settings import (
    LOOP_MODE,
    ImportSettings,
    import_path,
    read_import_settings,
)
from rigtool.godot.names import clips_as_imported
from rigtool.godot.text import format_value
from rigtool.rig.spelling import spell_clip
from rigtool.ticks import DEFAULT_TICK_RATE

_HARMS = {
    "nodes/root_scale": "resizes the model",
    "nodes/use_name_suffixes": "renames clips and bones that end in _loop, _noimp and the like",
    "animation/import": "leaves out every clip",
    "animation/fps": "resamples the keys off the ticks",
    "animation/trimming": "cuts the start of clips",
    "animation/remove_immutable_tracks": "drops tracks that move only a little",
    "optimizer/enabled": "drops keys, which moves bones by centimetres",
    "compression/enabled": "rounds the keys",
}
_LOSSY = ("animation/import", "animation/fps", "optimizer/enabled", "compression/enabled")
"""`bake` allows for the others, so they matter only to a built character."""


def usable_import_settings(model: Path) -> tuple[ImportSettings, list[Finding]]:
    """Godot resets a damaged .import to its defaults, so those are what such a file means."""
    try:
        settings = read_import_settings(model)
        settings.inexact(DEFAULT_TICK_RATE)  # reads every value
    except InputError as error:
        return ImportSettings(import_path(model), []), [from_error("damaged-file", error)]
    return settings, []


def clips_in_godot(names: Sequence[str], settings: ImportSettings) -> list[str]:
    """The clips of the imported model, with the slices cut in the advanced import dialog."""
    slices = [
        value
        for clip in settings.subresources("animations")
        for key, value in settings.subresources("animations", clip).items()
        if str(key).startswith("slice_") and str(key).endswith("/name") and isinstance(value, str)
    ]
    clips = [clip.name for clip in clips_as_imported(names, settings)] + list(filter(None, slices))
    return clips if settings.get("animation/import") else []


def check_import_settings(
    settings: ImportSettings, tick_rate: int, *, is_built: bool
) -> Iterator[Finding]:
    wrong = settings.inexact(tick_rate)
    if settings.get("animation/fps") >= tick_rate and not settings.get("animation/fps") % tick_rate:
        wrong.pop("animation/fps", None)
    wrong = {key: value for key, value in wrong.items() if is_built or key in _LOSSY}
    lines = next((s.lines for s in settings.sections if s.tag == "params"), {})
    if wrong:
        harms = "; ".join(f"{k}={format_value(settings.get(k))} {_HARMS[k]}" for k in wrong)
        cause = "" if settings.path.exists() else "there is no such file, so the defaults apply: "
        right = ", ".join(f"{key}={format_value(value)}" for key, value in wrong.items())
        fix = BUILD if is_built else f"In Godot's import dialog, set {right}."
        line = lines.get(next(iter(wrong)), lines.get("_subresources"))
        fault = found("import-settings", settings.path, cause + harms, fix, line=line)
        # A built character's bakes are exact only with the settings that the build wrote.
        yield replace(fault, severity="error") if is_built else fault
    for node in settings.subresources("nodes"):
        if settings.subresources("nodes", node).get("retarget/bone_map"):
            message = f"retarget/bone_map on {node} renames bones and changes their rest pose"
            fix, line = "Remove the bone map.", lines.get("_subresources")
            yield found("import-settings", settings.path, message, fix, line=line)


def check_clip_names(
    file: Path, names: Sequence[str], settings: ImportSettings, meant_to_loop: Collection[str]
) -> Iterator[Finding]:
    clips, spellings = clips_as_imported(names, settings), Counter(map(spell_clip, names))
    for name, clip in zip(names, clips, strict=True):
        [alone] = clips_as_imported([name], settings)
        chosen = LOOP_MODE in settings.subresources("animations", clip.name)
        if clip.name != alone.name:
            rival = spell_clip(name) if spellings[spell_clip(name)] > 1 else alone.name
            message = f"two clips both become {rival!r}, so Godot calls {name!r} {clip.name!r}"
            yield found("clip-collision", file, message, "Rename one of them.", clip=name)
        elif clip.name != name:
            message = f"Godot renames clip {name!r} to {clip.name!r}"
            fix = f"Use {clip.name!r} in code and trees, or rename the clip."
            yield found("clip-renamed", file, message, fix, clip=name)
        if clip.loops and not chosen and name not in meant_to_loop:
            message = f"Godot's AnimationPlayer will loop {name!r}, because of its name"
            fix = "If it should play once, use a name that doesn't start or end in loop or cycle."
            yield found("clip-loops", file, message, fix, clip=name)
