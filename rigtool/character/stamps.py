"""Content hashes, which tell whether a character's files still belong to its inputs.

They ignore timestamps, line endings, comments in the manifest, and uids that Godot adds.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import NODEFAULT, Struct
from msgspec.structs import fields, replace

from rigtool.errors import InputError
from rigtool.files import read_bytes, relative_path
from rigtool.formats.sidecar import GENERATOR, Sidecar, read_sidecar
from rigtool.manifest.load import Project

MANIFEST_KEY = "<manifest>"
_TEXT_SUFFIXES = (".gltf", ".tscn", ".tres", ".gd", ".cs")
GODOT_IDS = r' (?:uid="uid://\w*"|unique_id=-?\d+)'
"""What Godot adds to a file when it saves it."""


class Staleness(Struct):
    """Empty when the files on disk are what a build wrote from the inputs as they are now."""

    inputs: list[Path]
    """Changed, added or gone since the build. The manifest counts as one."""
    outputs: list[Path]
    """Missing, edited, or from another build."""


def digest(path: Path, data: bytes) -> str:
    if path.suffix.lower() in _TEXT_SUFFIXES:
        data = re.sub(
            GODOT_IDS.encode(), b"", data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        )
    return hashlib.sha256(data).hexdigest()


def stamp(
    project: Project, sidecar: Sidecar, side_files: Iterable[Path], outputs: dict[Path, bytes]
) -> None:
    """Record the inputs and outputs in the sidecar, and last of all the sidecar itself."""
    sidecar.inputs = {MANIFEST_KEY: _manifest_digest(project)}
    for path in (*project.inputs(), *side_files):
        sidecar.inputs[_input_key(project, path)] = digest(path, read_bytes(path))
    sidecar.outputs = {
        relative_path(path, project.out): digest(path, data) for path, data in outputs.items()
    }
    sidecar.outputs[project.json.name] = _own_digest(project, sidecar)


def staleness(project: Project, sidecar: Sidecar) -> Staleness:
    recorded = dict(sidecar.inputs)
    inputs = [] if recorded.pop(MANIFEST_KEY, None) == _manifest_digest(project) else [project.path]
    inputs += [path for path in project.inputs() if _input_key(project, path) not in recorded]
    inputs += _differing({project.resolve(key): value for key, value in recorded.items()})

    recorded = dict(sidecar.outputs)
    is_intact = recorded.pop(project.json.name, None) == _own_digest(project, sidecar)
    outputs = _differing({project.out / key: value for key, value in recorded.items()})
    return Staleness(inputs, outputs if is_intact else [project.json, *outputs])


def current_sidecar(project: Project) -> Sidecar | None:
    """The sidecar, if building again would write the same files."""
    try:
        sidecar = read_sidecar(project.json)
        is_current = sidecar.generator == GENERATOR and staleness(project, sidecar) == Staleness(
            [], []
        )
    except InputError:
        return None
    return sidecar if is_current else None


def _differing(recorded: dict[Path, str]) -> list[Path]:
    return [
        p for p, known in recorded.items() if not p.is_file() or digest(p, read_bytes(p)) != known
    ]


def _input_key(project: Project, path: Path) -> str:
    """Relative if the source is, so that the key is the same wherever the project lies."""
    if Path(project.manifest.source).is_absolute():
        return path.resolve().as_posix()
    return relative_path(path, project.path.parent)


def _manifest_digest(project: Project) -> str:
    given = _without_defaults(replace(project.manifest, waive=[]))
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


def _own_digest(project: Project, sidecar: Sidecar) -> str:
    others = {name: value for name, value in sidecar.outputs.items() if name != project.json.name}
    return digest(project.json, msgspec.json.encode(replace(sidecar, outputs=others)))
