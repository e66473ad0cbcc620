"""The `.import` file beside a model: what it does to bones, and the settings that do nothing."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.godot.project import project_above
from rigtool.godot.text import Section, format_sections, parse, uid_of
from rigtool.rig.spelling import imported_clips

if TYPE_CHECKING:
    from rigtool.formats.sidecar import Sidecar

LOOP_MODE = "settings/loop_mode"
_PLAYER = "PATH:AnimationPlayer"
_PLAYER_OPTIONS: dict[str, Any] = {"optimizer/enabled": False, "compression/enabled": False}

# Godot's defaults for the settings that change a name or a pose.
_DEFAULTS: dict[str, Any] = {
    "nodes/root_scale": 1.0,
    "nodes/use_name_suffixes": True,
    "animation/import": True,
    "animation/fps": 30,
    "animation/trimming": False,
    "animation/remove_immutable_tracks": True,
    "optimizer/enabled": True,
    "compression/enabled": False,
}


class ImportSettings(Struct):
    """A model's import settings. With no file, there are no sections, and defaults apply."""

    path: Path
    sections: list[Section]

    @property
    def params(self) -> dict[str, Any]:
        return next((s.properties for s in self.sections if s.tag == "params"), {})

    def get(self, key: str) -> Any:
        """A setting of the file or of its AnimationPlayer, or Godot's default for it."""
        holder = self.subresources("nodes", _PLAYER) if key in _PLAYER_OPTIONS else self.params
        value = holder.get(key, _DEFAULTS[key])
        if not isinstance(value, int | float) or not abs(value) < 1e9:
            fix = "Mend it in Godot's Import dock, or delete the file."
            raise InputError(self.path, f"{key} is {value!r}, which Godot can't use", fix)
        return value

    def subresources(self, *keys: str) -> dict[str, Any]:
        """The options of Godot's advanced import dialog, below the given keys."""
        found = self.params
        for key in ("_subresources", *keys):
            found = found[key] if isinstance(found.get(key), dict) else {}
        return found

    def edit(self, *keys: str) -> dict[str, Any]:
        """The table below these keys of `[params]`, made if it isn't there."""
        if not any(section.tag == "remap" for section in self.sections):
            self.sections.insert(
                0, Section("remap", {}, {"importer": "scene", "importer_version": 1})
            )
        if not any(section.tag == "params" for section in self.sections):
            self.sections.append(Section("params"))
        table = self.params
        for key in keys:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        return table

    def inexact(self, tick_rate: int) -> dict[str, Any]:
        """The settings that differ from those of a built character, with their right values."""
        return {key: value for key, value in _exact(tick_rate).items() if self.get(key) != value}


def import_path(model: Path) -> Path:
    return model.with_name(model.name + ".import")


def read_import_settings(model: Path) -> ImportSettings:
    path = import_path(model)
    return ImportSettings(path, parse(read_text(path), path) if path.exists() else [])


def effective_import_settings(model: Path) -> ImportSettings:
    """Those of its .import; with none yet, the defaults of its project."""
    settings = read_import_settings(model)
    home = None if settings.sections else project_above(settings.path)
    defaults = home.settings("importer_defaults").get("scene") if home else None
    if not home or not isinstance(defaults, dict):
        return settings
    line = home.sections["importer_defaults"].lines["scene"]
    params = Section("params", {}, defaults, lines=dict.fromkeys(defaults, line))
    return ImportSettings(home.file, [params])


def _exact(tick_rate: int) -> dict[str, Any]:
    return {
        "nodes/root_scale": 1.0,
        "nodes/use_name_suffixes": False,
        "animation/import": True,
        "animation/fps": tick_rate,
        "animation/trimming": False,
        # Godot's idea of "immutable" is approximate, and rigtool has dropped those tracks itself.
        "animation/remove_immutable_tracks": False,
        **_PLAYER_OPTIONS,
    }


def with_settings(settings: ImportSettings, values: dict[str, Any]) -> str:
    """The file's text with `values` set. Its uid and the user's other choices are kept."""
    for key, value in values.items():
        table = ("_subresources", "nodes", _PLAYER) if key in _PLAYER_OPTIONS else ()
        settings.edit(*table)[key] = value
    return format_sections(settings.sections, equals="=")


def wrong_loop_modes(settings: ImportSettings, sidecar: "Sidecar") -> dict[str, int]:
    """The clips that Godot would loop in another way than their tracks, with the right modes."""
    played = {track for state in sidecar.states.values() for track in state.tracks}
    wrong = {}
    for name, track in sidecar.tracks.items():
        [by_name] = imported_clips([name], use_name_suffixes=False)
        chosen = settings.subresources("animations", name).get(LOOP_MODE)
        loops, motion = track.loop != "none", track.root_motion
        if loops and sidecar.root_bone and motion and len(motion.offsets) > track.frames:
            # Godot carries root motion across a loop's seam only if the clip itself loops.
            is_right = chosen == 1
        elif loops:
            is_right = chosen in (None, 0, 1)  # the tree loops it anyway
        else:
            is_right = name not in played or chosen == 0 or (chosen is None and not by_name.loops)
        if not is_right:
            wrong[name] = int(loops)
    return wrong


def exact_import_file(model: Path, sidecar: "Sidecar") -> dict[Path, bytes]:
    """The file with which Godot plays `model` exactly; nothing if the one on disk already does."""
    try:
        settings = read_import_settings(model)
    except InputError:  # it is replaced only by force; scenes know the model by its uid
        settings = ImportSettings(import_path(model), [])
        settings.edit()
        if uid := uid_of(settings.path):
            settings.sections[0].properties["uid"] = uid
    modes = wrong_loop_modes(settings, sidecar)
    with suppress(InputError):  # a value that Godot can't use is set below
        if not settings.inexact(sidecar.tick_rate) and not modes:
            return {}
    return {settings.path: _made_exact(settings, modes, sidecar.tick_rate)}


def first_import_file(sidecar: "Sidecar") -> bytes:
    """What a build writes where there is none, before Godot or the user adds to it."""
    settings = ImportSettings(Path(), [])
    return _made_exact(settings, wrong_loop_modes(settings, sidecar), sidecar.tick_rate)


def _made_exact(settings: ImportSettings, loop_modes: dict[str, int], tick_rate: int) -> bytes:
    for name, mode in loop_modes.items():
        settings.edit("_subresources", "animations", name)[LOOP_MODE] = mode
    return with_settings(settings, _exact(tick_rate)).encode()
