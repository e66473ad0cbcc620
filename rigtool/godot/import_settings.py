"""The `.import` file beside a model: what it does to bones, and the settings that do nothing."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.godot.text import Section, format_sections, parse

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

    def inexact(self, tick_rate: int) -> dict[str, Any]:
        """The settings that differ from those of a built character, with their right values."""
        return {key: value for key, value in _exact(tick_rate).items() if self.get(key) != value}


def import_path(model: Path) -> Path:
    return model.with_name(model.name + ".import")


def read_import_settings(model: Path) -> ImportSettings:
    path = import_path(model)
    return ImportSettings(path, parse(read_text(path), path) if path.exists() else [])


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
    sections = settings.sections
    if not any(section.tag == "remap" for section in sections):
        sections.insert(0, Section("remap", {}, {"importer": "scene", "importer_version": 1}))
    if not any(section.tag == "params" for section in sections):
        sections.append(Section("params"))
    for key, value in values.items():
        holder = settings.params
        for step in ("_subresources", "nodes", _PLAYER) if key in _PLAYER_OPTIONS else ():
            if not isinstance(holder.get(step), dict):
                holder[step] = {}
            holder = holder[step]
        holder[key] = value
    return format_sections(sections, equals="=")


def exact_import_file(model: Path, tick_rate: int) -> dict[Path, bytes]:
    """The file with which Godot plays `model` exactly; nothing if the one on disk already does."""
    try:
        settings = read_import_settings(model)
        if not settings.inexact(tick_rate):
            return {}
    except InputError:  # Godot would reset this file too
        settings = ImportSettings(import_path(model), [])
    return {settings.path: with_settings(settings, _exact(tick_rate)).encode()}
