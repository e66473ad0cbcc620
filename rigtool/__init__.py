"""A character pipeline for Godot action games. Each job is a typed function that returns data.

Names load on first use, so that importing rigtool, and `rigtool --help`, cost almost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from rigtool.batch import Batch as Batch
    from rigtool.edit.options import ClipEdit as ClipEdit
    from rigtool.edit.options import ClipFrame as ClipFrame
    from rigtool.edit.options import Repairs as Repairs
    from rigtool.errors import BatchError as BatchError
    from rigtool.errors import ChangedError as ChangedError
    from rigtool.errors import InputError as InputError
    from rigtool.errors import OverwriteError as OverwriteError
    from rigtool.errors import RigtoolError as RigtoolError
    from rigtool.errors import ToolError as ToolError
    from rigtool.formats.skel import read_bake as read_bake
    from rigtool.jobs.add import add as add
    from rigtool.jobs.adopt import adopt as adopt
    from rigtool.jobs.bake import bake as bake
    from rigtool.jobs.blender_scripts import copy_blender_scripts as copy_blender_scripts
    from rigtool.jobs.build import build as build
    from rigtool.jobs.check import check as check
    from rigtool.jobs.diff import diff as diff
    from rigtool.jobs.edit import edit_manifest as edit_manifest
    from rigtool.jobs.edit import read_manifest as read_manifest
    from rigtool.jobs.fit import fit as fit
    from rigtool.jobs.fix import fix as fix
    from rigtool.jobs.frames import frame_data as frame_data
    from rigtool.jobs.inspect import inspect as inspect
    from rigtool.jobs.plugin import install_plugin as install_plugin
    from rigtool.jobs.preview import preview as preview
    from rigtool.jobs.readers import copy_readers as copy_readers
    from rigtool.jobs.timescales import timescales as timescales
    from rigtool.jobs.verify import verify as verify
    from rigtool.manifest.edits import Edit as Edit
    from rigtool.playback.arena import Arena as Arena
    from rigtool.playback.playhead import Playhead as Playhead
    from rigtool.playback.reader import BakedCharacter as BakedCharacter

_EXPORTS = {
    "playback.arena": ["Arena"],
    "playback.playhead": ["Playhead"],
    "playback.reader": ["BakedCharacter"],
    "formats.skel": ["read_bake"],
    "batch": ["Batch"],
    "errors": [
        "BatchError",
        "ChangedError",
        "InputError",
        "OverwriteError",
        "RigtoolError",
        "ToolError",
    ],
    "jobs.add": ["add"],
    "jobs.adopt": ["adopt"],
    "jobs.bake": ["bake"],
    "jobs.blender_scripts": ["copy_blender_scripts"],
    "jobs.build": ["build"],
    "jobs.check": ["check"],
    "jobs.diff": ["diff"],
    "jobs.edit": ["edit_manifest", "read_manifest"],
    "manifest.edits": ["Edit"],
    "jobs.fit": ["fit"],
    "jobs.fix": ["fix"],
    "jobs.frames": ["frame_data"],
    "jobs.inspect": ["inspect"],
    "jobs.plugin": ["install_plugin"],
    "jobs.preview": ["preview"],
    "jobs.readers": ["copy_readers"],
    "jobs.timescales": ["timescales"],
    "jobs.verify": ["verify"],
    "edit.options": ["ClipEdit", "ClipFrame", "Repairs"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:  # a type checker should report a wrong name, not accept any
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'rigtool' has no attribute {name!r}")
        return getattr(import_module(f"rigtool.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
