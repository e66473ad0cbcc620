"""Content hashes, which tell whether a character's files still belong to its inputs.

They ignore timestamps, line endings, comments in the manifest, and Godot's saving a scene again.
"""

import codecs
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import NODEFAULT, Struct
from msgspec.structs import fields, replace

from rigtool.errors import InputError
from rigtool.files import read_bytes, read_text, relative_path
from rigtool.formats.sidecar import GENERATOR, Sidecar, read_sidecar
from rigtool.godot.meaning import meaning_digest
from rigtool.godot.text import Section, parse
from rigtool.manifest.load import Project
from rigtool.manifest.schema import listed
from rigtool.seals import as_committed, is_sealed

MANIFEST_KEY = "<manifest>"
OWNER_KEY = "<manifest path>"
ABSENT = "absent"
"""In place of the hash of a file that was looked for and not found."""
GODOT_IDS = r' (?:uid="uid://\w*"|unique_id=-?\d+)'
"""What Godot adds to a file when it saves it."""
_RESOURCE_SUFFIXES = (".tscn", ".tres")


class Staleness(Struct):
    """Empty when the files on disk are what a build wrote from the inputs as they are now."""

    inputs: list[Path]
    """Changed, added or gone since the build. The manifest counts as one."""
    outputs: list[Path]
    """Missing, edited, or from another build."""


class Record(Struct):
    """The hashes in a character's JSON. Empty if there is none that can be read."""

    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    is_intact: bool = False
    """Whether the JSON itself is as it was written."""


class OutputKeys:
    """The names under which a JSON records its outputs. Each folder is resolved only once."""

    def __init__(self, project: Project) -> None:
        self._out, self._prefixes = project.out, dict[Path, str]()

    def of(self, path: Path) -> str:
        if (folder := path.parent) not in self._prefixes:
            self._prefixes[folder] = relative_path(path, self._out).removesuffix(path.name)
        return self._prefixes[folder] + path.name


def digest(path: Path, data: bytes) -> str:
    data = as_committed(path, data)
    if path.suffix in _RESOURCE_SUFFIXES:
        data = re.sub(GODOT_IDS.encode(), b"", data)
    return hashlib.sha256(data).hexdigest()


def is_as_recorded(path: Path, data: bytes, recorded: str) -> bool:
    """A scene's record is `text:meaning`, so that only one that was saved again is parsed."""
    text, _, meaning = recorded.partition(":")
    return digest(path, data) == text or (bool(meaning) and _meaning(path, data) == meaning)


def says_the_same(path: Path, data: bytes) -> bool:
    """Whether writing `data` over this file would change nothing that matters."""
    try:
        old = read_bytes(path)
    except InputError:
        return False
    if has_byte_order_mark(path, old):
        return False
    if as_committed(path, old) == data:
        return True
    return path.suffix in _RESOURCE_SUFFIXES and _meaning(path, old) == _meaning(path, data)


def has_byte_order_mark(path: Path, data: bytes) -> bool:
    """Only of scenes and resources, which Godot can't load with one."""
    return path.suffix in _RESOURCE_SUFFIXES and data.startswith(codecs.BOM_UTF8)


def stamp(
    project: Project,
    sidecar: Sidecar,
    side_files: Iterable[Path],
    outputs: Mapping[Path, bytes],
    resources: Mapping[Path, list[Section]],
) -> None:
    """Record the inputs and outputs in the sidecar, and last of all the sidecar itself."""
    sidecar.inputs = {
        MANIFEST_KEY: manifest_digest(project),
        OWNER_KEY: relative_path(project.path, project.out),
    }
    anchors = _anchors(project)
    for path in (*project.inputs(), *side_files):
        sidecar.inputs[_input_key(path, anchors)] = _input_digest(path)
    sidecar.outputs, keys = {}, OutputKeys(project)
    for path, data in outputs.items():
        meaning = f":{meaning_digest(path, resources[path])}" if path in resources else ""
        sidecar.outputs[keys.of(path)] = digest(path, data) + meaning
    sidecar.outputs[project.json.name] = digest(project.json, msgspec.json.encode(sidecar))


def read_record(json: Path) -> Record:
    """Read as plain data, so that the hash holds whichever keys this version knows."""
    try:
        whole = msgspec.json.decode(read_text(json), type=dict[str, Any])
        record = msgspec.convert(whole, Record)
    except (InputError, ValueError, RecursionError):
        return Record()
    own = record.outputs.get(json.name)
    whole["outputs"] = {name: each for name, each in record.outputs.items() if name != json.name}
    return replace(record, is_intact=own == digest(json, msgspec.json.encode(whole)))


def recorded_inputs(project: Project, inputs: Mapping[str, str]) -> dict[Path, str]:
    """The hashes of the files that a build read or looked for, by where they would be now."""
    anchors, paths = _anchors(project), {}
    for key, known in inputs.items():
        label, _, rest = key.partition("/")
        if label and label in anchors:
            paths[anchors[label] / rest] = known
        elif key not in (MANIFEST_KEY, OWNER_KEY):
            paths[project.resolve(key)] = known
    return paths


def staleness(project: Project, sidecar: Sidecar) -> Staleness:
    recorded = recorded_inputs(project, sidecar.inputs)
    places = {os.path.realpath(path) for path in recorded}
    inputs = [] if sidecar.inputs.get(MANIFEST_KEY) == manifest_digest(project) else [project.path]
    inputs += [path for path in project.inputs() if os.path.realpath(path) not in places]
    inputs += [path for path, known in recorded.items() if _input_digest(path) != known]

    outputs = [] if read_record(project.json).is_intact else [project.json]
    out, own_name = project.out, project.json.name
    for name, known in sidecar.outputs.items():
        if name != own_name and not _is_whole(project, out / name, known):
            outputs.append(out / name)
    return Staleness(inputs, outputs)


def current_sidecar(project: Project) -> Sidecar | None:
    """The sidecar, if building again would write the same files."""
    with suppress(InputError):
        sidecar = read_sidecar(project.json)
        if sidecar.generator == GENERATOR and staleness(project, sidecar) == Staleness([], []):
            return sidecar
    return None


def _is_whole(project: Project, path: Path, recorded: str) -> bool:
    if not path.is_file():
        return False
    data = read_bytes(path)
    if is_as_recorded(path, data, recorded):
        return not has_byte_order_mark(path, data)
    # Another character's build may have brought a shared script up to date.
    return path not in project.own_outputs() and is_sealed(path, data)


def _meaning(path: Path, data: bytes) -> str | None:
    try:
        return meaning_digest(path, parse(as_committed(path, data).decode(), path))
    except (InputError, UnicodeDecodeError):
        return None


def _input_digest(path: Path) -> str:
    return digest(path, read_bytes(path)) if os.path.isfile(path) else ABSENT  # noqa: PTH113


def _anchors(project: Project) -> dict[str, Path]:
    """The folders that input keys start from: the manifest's, and each that it names outside that.

    So a key is the same wherever the project lies, and tells nothing of the machine.
    """
    manifest = project.manifest
    named = {"source": manifest.source, "earlier_export": manifest.earlier_export or ""}
    named |= {f"clip_files[{i}]": each for i, each in enumerate(listed(manifest.clip_files))}
    named |= {f"props[{i}]": prop.model or "" for i, prop in enumerate(manifest.props.values())}
    anchors = {"": project.path.parent}
    for key, written in named.items():
        if Path(written).is_absolute() or written.startswith("../"):
            path = project.find(written)
            anchors[f"<{key}>"] = next(filter(os.path.isdir, path.parents), path)
    return anchors


def _input_key(path: Path, anchors: Mapping[str, Path]) -> str:
    """From the nearest anchor. With an absolute source, the project may move without it."""
    keys = []
    for label, folder in anchors.items():
        rest = relative_path(path, folder)
        distance = Path(rest).is_absolute(), rest.count("../"), rest.count("/"), not label
        keys.append((distance, f"{label}/{rest}" if label and not distance[0] else rest))
    return min(keys)[1]


def manifest_digest(project: Project) -> str:
    given = _without_defaults(replace(project.manifest, include=[], waive=[], uses=[]))
    return digest(project.path, msgspec.json.encode(given))


def _without_defaults(value: object) -> object:
    """So that a key which a later rigtool adds doesn't make every character stale."""
    if isinstance(value, Struct):
        kept = {key: getattr(value, key) for key in sorted(value.__struct_fields__)}
        value = {k: v for k, v in kept.items() if v != _defaults(type(value)).get(k, NODEFAULT)}
    if isinstance(value, dict):
        return {key: _without_defaults(item) for key, item in value.items()}
    return list(map(_without_defaults, value)) if isinstance(value, list) else value


@cache
def _defaults(table: type[Struct]) -> dict[str, object]:
    return {
        field.name: field.default if field.default_factory is NODEFAULT else field.default_factory()
        for field in fields(table)
    }
