"""Finding and reading manifests."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from rigtool.edit.options import Table
from rigtool.errors import InputError, nearest_name
from rigtool.files import Paths, as_paths, read_text
from rigtool.manifest.schema import Manifest, listed
from rigtool.manifest.validate import validate

SUFFIX = ".rig.toml"
_REFERENCE = "See docs/manifest.md."
_BACKSLASH = "Write paths with forward slashes, or in single quotes."


class Project(Struct, frozen=True):
    """A manifest and where it lies, which says where everything else does."""

    path: Path
    manifest: Manifest

    def resolve(self, written: str) -> Path:
        """A path as the manifest gives it."""
        path = self.path.parent / written
        # `..` leads nowhere from a folder that `add` has yet to make.
        return path if self.path.parent.exists() else path.resolve()

    @property
    def source(self) -> Path:
        return self.resolve(self.manifest.source)

    @property
    def out(self) -> Path:
        return self.resolve(self.manifest.out)

    def output(self, ending: str) -> Path:
        return self.out / (self.manifest.name + ending)

    @property
    def glb(self) -> Path:
        return self.output(".glb")

    @property
    def bin(self) -> Path:
        return self.output("_skeleton.bin")

    @property
    def joints(self) -> Path:
        return self.output("_joints.dat")

    @property
    def json(self) -> Path:
        return self.output(".json")

    @property
    def tree(self) -> Path:
        return self.output("_tree.tres")

    @property
    def scene(self) -> Path:
        return self.output(".tscn")

    @property
    def playable_scene(self) -> Path:
        return self.output("_playable.tscn")

    def constants(self) -> list[Path]:
        return [self.resolve(path) for path in listed(self.manifest.constants)]

    def own_outputs(self) -> list[Path]:
        """The files that this character alone writes."""
        scenes = [self.tree, self.scene, self.playable_scene]
        return [self.json, self.glb, self.bin, self.joints, *scenes, *self.constants()]

    def clip_files(self) -> list[Path]:
        """The files that `clip_files` names or matches, other than the source and our own GLB."""
        from glob import escape, glob

        found: list[Path] = []
        for written in listed(self.manifest.clip_files):
            pattern = os.path.normpath(Path(escape(str(self.path.parent.resolve())), written))
            exact = self.resolve(written)
            matches = [exact] if exact.is_file() else map(Path, glob(pattern, recursive=True))  # noqa: PTH207
            if not (files := sorted(matches, key=Path.as_posix)):
                cause = f"clip_files: {written!r} matches no file"
                raise InputError(self.path, cause, "Paths are relative to the manifest.")
            ours = {self.source.resolve(), *([] if exact.is_file() else [self.glb.resolve()])}
            found += [file for file in files if file.resolve() not in ours]
        return list(dict.fromkeys(found))

    def inputs(self) -> list[Path]:
        """The model files that the manifest names."""
        earlier = map(self.resolve, listed(self.manifest.earlier_export))
        return [self.source, *self.clip_files(), *earlier]


def find_files(folder: Path, suffix: str) -> list[Path]:
    """The files at any depth that end so, outside hidden folders."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, n) for n in names if n.endswith(suffix) and not n.startswith(".")]
    return sorted(found)


def find_manifests(paths: Paths) -> list[Path]:
    """The given manifests, and those in the given folders; with none given, in the current one."""
    found: dict[Path, Path] = {}
    for path in as_paths(paths) or [Path()]:
        manifests = find_files(path, SUFFIX) if path.is_dir() else [path]
        if not manifests:
            raise InputError(path, f"it holds no {SUFFIX} file", "Make one with `rigtool add`.")
        found |= {manifest.resolve(): manifest for manifest in manifests}
    return list(found.values())


def load_project(path: Path) -> Project:
    if path.suffix.lower() != ".toml" and path.is_file():
        raise InputError(
            path, "this is not a manifest", f"Pass a {SUFFIX} file, or run `rigtool add`."
        )
    return Project(path, parse_manifest(read_text(path), path))


def parse_manifest(text: str, path: Path) -> Manifest:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip()[:200] if number else ""
        fix = _BACKSLASH if "\\" in line else "Text goes in straight quotes; numbers use a point."
        raise InputError(path, f"this is not valid TOML: {error}: {line}", fix) from None
    for key in ("source", "out", "earlier_export", "clip_files", "constants"):
        if key in data:
            data[key] = _portable(path, key, data[key])
    try:
        manifest = msgspec.convert(data, Manifest, strict=False)
    except msgspec.ValidationError as error:
        raise _explained(path, data, str(error)) from None
    validate(manifest, path)
    return manifest


def _portable(path: Path, key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_portable(path, key, item) for item in value]
    if isinstance(value, str) and re.search("[\0-\x1f]", value):
        raise InputError(
            path, f"{key}: TOML reads a backslash in {value!r} as an escape", _BACKSLASH
        )
    return value.replace("\\", "/") if isinstance(value, str) else value


def _explained(path: Path, data: dict[str, Any], message: str) -> InputError:
    cause, _, place = message.partition(" - at `$.")
    place = place.rstrip("`")
    table, named, rest = place.partition("[...]")
    for name, entry in data[table].items() if named and isinstance(data.get(table), dict) else ():
        try:  # msgspec doesn't say which entry of a table it was
            msgspec.convert(data | {table: {name: entry}}, Manifest, strict=False)
        except msgspec.ValidationError as error:
            if str(error) == message:
                place = f"{table}.{name}{rest}"
                break
    fix = _REFERENCE
    if unknown := re.search("unknown field `(.*)`", cause):
        cause = f"unknown key {unknown[1]!r}"
        if unknown[1] in Manifest.__struct_encode_fields__:
            fix = "It belongs at the top of the file, above the first [table]."
        elif nearest := nearest_name(unknown[1], sorted(keys_of(Table) - {unknown[1]})):
            fix = f"Did you mean {nearest!r}?"
    cause = cause.replace("Object missing required field", "it needs the key")
    return InputError(path, f"{place}: {cause}" if place else cause, fix)


def keys_of(table: type[Table]) -> set[str]:
    return set(table.__struct_encode_fields__).union(*map(keys_of, table.__subclasses__()))
