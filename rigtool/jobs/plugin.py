"""Putting the editor plugin into a Godot project."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

from msgspec import Struct

from rigtool.character.leftovers import remove_stale_scripts
from rigtool.character.runtime import ADDON_FOLDER, PLUGIN_FILE, runtime_files
from rigtool.errors import InputError
from rigtool.files import StrPath, decode_text, read_bytes, write_files
from rigtool.godot.project import PROJECT_FILE, GodotProject, project_above
from rigtool.godot.text import Call, format_value, quote
from rigtool.writing import save_edits, write_outputs

_PLUGIN = f"res://{ADDON_FOLDER}/{PLUGIN_FILE}"
_PROGRAM_NOTE = ".godot/rigtool_program"
"""Tells the plugin where this rigtool is. Godot keeps that folder out of version control."""


class PluginReport(Struct):
    project: Path
    """Its project.godot."""
    written: list[Path]
    """Only the files that changed."""
    copies: list[Path]
    """Of the files that `force` replaced."""


def install_plugin(folder: StrPath = ".", *, force: bool = False) -> PluginReport:
    """Put the addon into the Godot project that holds `folder`, and enable its plugin."""
    project = project_above(Path(folder)) if os.path.exists(folder) else None  # noqa: PTH110
    if project is None:
        cause = f"there is no {PROJECT_FILE} in this folder or above it"
        raise InputError(folder, cause, "Make a project in Godot, and give its folder.")
    as_read = read_bytes(project.file)
    enabled = _with_plugin(project, decode_text(as_read, project.file))
    scripts = runtime_files(project.folder / ADDON_FOLDER, "gdscript")
    addon = write_outputs(scripts, force=force)
    remove_stale_scripts(scripts)
    if enabled is not None:
        addon.files += save_edits({project.file: enabled.encode()}, {project.file: as_read}).files
    if program := shutil.which("rigtool", path=sysconfig.get_path("scripts")):
        write_files({project.folder / _PROGRAM_NOTE: os.fsencode(program)})
    return PluginReport(project.file, addon.files, addon.copies)


def _with_plugin(project: GodotProject, text: str) -> str | None:
    """The settings with the plugin enabled, and no other line changed. None if it is already."""
    newline = "\r\n" if "\r\n" in text else "\n"
    setting = f"enabled={format_value(Call('PackedStringArray', (_PLUGIN,)))}"
    section = project.sections.get("editor_plugins")
    if section is None:
        return newline.join([text.rstrip(), "", "[editor_plugins]", "", setting, ""])
    lines = text.split("\n")
    enabled = section.properties.get("enabled")
    if enabled is None:
        lines.insert(section.line, setting + newline.removesuffix("\n"))
        return "\n".join(lines)
    others = enabled.args if isinstance(enabled, Call) else enabled
    if not isinstance(others, list | tuple):
        cause, line = "the enabled plugins are not a list", section.lines["enabled"]
        raise InputError(project.file, cause, "Remove that line.", line=line)
    if _PLUGIN in others:
        return None
    entry, at = quote(_PLUGIN) + (", " if others else ""), section.lines["enabled"] - 1
    lines[at] = re.sub(r"[(\[]", lambda bracket: bracket[0] + entry, lines[at], count=1)
    return "\n".join(lines)
