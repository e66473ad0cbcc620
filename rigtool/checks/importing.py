"""What Godot's importer will do to a model: to its clips' names, and to its bones."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from rigtool.checks.findings import BUILD, Finding, found, from_error
from rigtool.checks.import_options import doubtful_options
from rigtool.errors import InputError
from rigtool.formats.sidecar import Sidecar
from rigtool.godot.import_settings import (
    LOOP_MODE,
    ImportSettings,
    effective_import_settings,
    import_path,
    wrong_loop_modes,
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
        settings = effective_import_settings(model)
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


def check_built_import(glb: Path, sidecar: Sidecar) -> list[Finding]:
    """A built character's bakes are exact only with the settings that the build wrote."""
    settings, faults = usable_import_settings(glb)
    carriers = [joint.name for joint in sidecar.joints]
    faults = faults or [
        *check_import_settings(settings, sidecar.tick_rate, carriers, is_built=True),
        *_loop_modes(settings, sidecar),
    ]
    return [replace(f, severity="error") if f.rule == "import-settings" else f for f in faults]


def check_import_settings(
    settings: ImportSettings, tick_rate: int, carriers: Collection[str], *, is_built: bool = False
) -> Iterator[Finding]:
    """`carriers` are the nodes that bones or points hang from, by their names in Godot."""
    wrong = settings.inexact(tick_rate)
    if settings.get("animation/fps") >= tick_rate and not settings.get("animation/fps") % tick_rate:
        wrong.pop("animation/fps", None)
    wrong = {key: value for key, value in wrong.items() if is_built or key in _LOSSY}
    if wrong:
        harms = "; ".join(f"{k}={format_value(settings.get(k))} {_HARMS[k]}" for k in wrong)
        cause = "" if settings.path.exists() else "there is no such file, so the defaults apply: "
        right = ", ".join(f"{key}={format_value(value)}" for key, value in wrong.items())
        fix = BUILD if is_built else f"In Godot's import dialog, set {right}."
        line = _line(settings, next(iter(wrong)))
        yield found("import-settings", settings.path, cause + harms, fix, line=line)
    for option in doubtful_options(settings, _HARMS, carriers):
        line = _line(settings, option.key)
        if option.harm:
            message, fix = f"{option} {option.harm}", "Reset it in Godot's import dialog."
            yield found("import-settings", settings.path, message, fix, line=line)
        else:
            message = f"{option} may move bones, and only Godot can tell"
            fix = "Run `rigtool verify`, which imports with it. If that passes, waive this rule."
            yield found("import-unknown", settings.path, message, fix, line=line)


def _loop_modes(settings: ImportSettings, sidecar: Sidecar) -> Iterator[Finding]:
    for name, mode in wrong_loop_modes(settings, sidecar).items():
        message = f"{name!r} needs {LOOP_MODE}={mode}, or Godot won't loop it as its track does"
        if not mode:
            message = f"{name!r} needs {LOOP_MODE}=0, or Godot loops what should play once"
        line = _line(settings, LOOP_MODE)
        yield found("import-settings", settings.path, message, BUILD, line=line, clip=name)


def _line(settings: ImportSettings, key: str) -> int | None:
    lines = {key: line for section in settings.sections for key, line in section.lines.items()}
    return lines.get(key, lines.get("_subresources"))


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
            if clip.name == name:
                message = (
                    f"Godot would rename {name!r} to {alone.name!r}, which another clip is called,"
                    " so it prints an error and keeps the name"
                )
            yield found("clip-collision", file, message, "Rename one of them.", clip=name)
        elif clip.name != name:
            message = f"Godot renames clip {name!r} to {clip.name!r}"
            fix = f"Use {clip.name!r} in code and trees, or rename the clip."
            yield found("clip-renamed", file, message, fix, clip=name)
        if clip.loops and not chosen and name not in meant_to_loop:
            message = f"Godot's AnimationPlayer will loop {name!r}, because of its name"
            fix = "If it should play once, use a name that doesn't start or end in loop or cycle."
            yield found("clip-loops", file, message, fix, clip=name)
