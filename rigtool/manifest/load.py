"""Finding and reading manifests."""

import os
import re
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from rigtool.edit.options import Table
from rigtool.errors import InputError, Key, suggest
from rigtool.files import Paths, as_paths, read_text
from rigtool.manifest.existing import existing_faults
from rigtool.manifest.lines import KeyLines, errors_located
from rigtool.manifest.schema import Manifest, listed
from rigtool.manifest.validate import validate

SUFFIX = ".rig.toml"
MODEL_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".blend")
_REFERENCE = "See docs/manifest.md."
_AT_THE_TOP = "It belongs at the top of the file, above the first [table]."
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
        if existing := self.manifest.existing:
            return self.resolve(existing.bin)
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

    @property
    def existing_scene(self) -> Path | None:
        existing = self.manifest.existing
        return self.resolve(existing.scene) if existing and existing.scene else None

    @property
    def export_data(self) -> Path:
        return self.output("_export.tres")

    def constants(self) -> list[Path]:
        return [self.resolve(path) for path in listed(self.manifest.constants)]

    def own_outputs(self) -> list[Path]:
        """The files that this character alone writes."""
        if self.manifest.existing:
            return [self.bin]
        scenes = [self.tree, self.scene, self.playable_scene]
        return [self.json, self.glb, self.bin, self.joints, *scenes, *self.constants()]

    def clip_files(self) -> list[Path]:
        """The files that `clip_files` names or matches, other than the source and our own GLB."""
        found: list[Path] = []
        for index, written in enumerate(listed(self.manifest.clip_files)):
            if not (files := self.files_named(written)):
                cause, fix = f"{written!r} matches no file", "Paths are relative to the manifest."
                with errors_located(self.path):
                    raise InputError(self.path, cause, fix, ("clip_files", index))
            ours = {self.source.resolve()}
            if not self.resolve(written).is_file():
                ours.add(self.glb.resolve())
            found += [file for file in files if file.resolve() not in ours]
        return list(dict.fromkeys(found))

    def files_named(self, written: str) -> list[Path]:
        """The files that one entry of `clip_files` means: it is a file, a folder or a glob."""
        from glob import escape, glob

        if (exact := self.resolve(written)).is_file():
            return [exact]
        if exact.is_dir():
            return models_in(exact)
        if (suffix := Path(written).suffix).lower() in MODEL_SUFFIXES:  # `*.glb` takes `a.GLB` too
            either_case = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in suffix[1:])
            written = f"{written.removesuffix(suffix)}.{either_case}"
        pattern = os.path.normpath(Path(escape(str(self.path.parent.resolve())), written))
        return sorted(map(Path, glob(pattern, recursive=True)), key=Path.as_posix)  # noqa: PTH207

    def inputs(self) -> list[Path]:
        """The model files that the manifest names."""
        earlier = map(self.resolve, listed(self.manifest.earlier_export))
        props = (self.resolve(prop.model) for prop in self.manifest.props.values() if prop.model)
        return [self.source, *self.clip_files(), *earlier, *props]


def models_in(folder: Path) -> list[Path]:
    """The model files in this folder itself, other than hidden ones."""
    files = (file for file in folder.glob("[!.]*") if file.suffix.lower() in MODEL_SUFFIXES)
    return sorted(filter(Path.is_file, files), key=Path.as_posix)


def find_files(
    folder: Path, suffix: str, skips: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """The files at any depth that end so, outside hidden folders. Links are followed once."""

    def refuse(error: OSError) -> None:
        cause = f"can't list it ({error.strerror})"
        raise InputError(error.filename, cause, "Check its permissions.")

    found: list[Path] = []
    seen = set(folder.resolve().parents)  # a link may lead back up
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        # Links last, so that a folder is found under its own name.
        visible = (Path(parent, name) for name in folders if not name.startswith("."))
        entered = (path for path in visible if not skips(path))
        folders[:] = [path.name for path in sorted(entered, key=lambda p: (p.is_symlink(), p))]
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
        # tomllib gives the place only in its message.
        lines, number = text.rstrip().split("\n"), re.search(r"at line (\d+)", str(error))
        line = min(int(number[1]), len(lines)) if number else len(lines)
        said = lines[line - 1].strip()[:200]
        fix = _BACKSLASH if "\\" in said else "Text goes in straight quotes; numbers use a point."
        raise InputError(path, f"this is not valid TOML: {error}: {said}", fix, line=line) from None
    with errors_located(path, text):
        for key in ("source", "out", "earlier_export", "clip_files", "constants"):
            if key in data:
                data[key] = _portable(path, (key,), data[key])
        if isinstance(existing := data.get("existing"), dict):
            for key in existing.keys() & {"bin", "scene"}:
                existing[key] = _portable(path, ("existing", key), existing[key])
        try:
            manifest = msgspec.convert(data, Manifest, strict=False)
        except msgspec.ValidationError as error:
            raise _explained(path, text, data, str(error)) from None
        if manifest.existing:
            for place, cause, fix in existing_faults(data):
                raise InputError(path, cause, fix, place)
            # A game that has no offset for the model is right only with a bake that has none.
            manifest.ground = data.get("ground", "none")
        validate(manifest, path)
        refuse_unspellable(path, manifest.name, ("name",))
    return manifest


def refuse_unspellable(manifest: Path, name: str, key: Key = ()) -> None:
    """Refuse a file's name that the locale can't pass between the manifest and the system."""
    try:
        os.fsencode(name)
        name.encode()
    except UnicodeEncodeError:
        cause = f"{name!r} can't be a file's name in this locale ({sys.getfilesystemencoding()})"
        fix = "Use a UTF-8 locale, or set PYTHONUTF8=1."
        raise InputError(manifest, cause, fix, key) from None


def _portable(path: Path, key: Key, value: Any) -> Any:
    if isinstance(value, list):
        return [_portable(path, (*key, index), item) for index, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    if re.search("[\0-\x1f]", value):
        raise InputError(path, f"TOML reads a backslash in {value!r} as an escape", _BACKSLASH, key)
    refuse_unspellable(path, value, key)
    return value.replace("\\", "/")


def _explained(path: Path, text: str, data: dict[str, Any], message: str) -> InputError:
    """msgspec gives the place only in its message."""
    cause, _, place = message.replace("`key` in ", "").partition(" - at `$.")
    key: Key = ()
    for name, index in re.findall(r"(\w+)|\[(\d+|\.\.\.)\]", place):
        key += (name or (int(index) if index.isdigit() else _faulty_entry(data, key, message)),)
    if unknown := re.search("unknown field `(.*)`", cause, re.DOTALL):
        name, cause = unknown[1], f"unknown key {unknown[1]!r}"
        is_top_level = name in Manifest.__struct_encode_fields__
        fix = _AT_THE_TOP if is_top_level else suggest(name, _keys_at(key))
        return InputError(path, cause, fix, key, KeyLines(text).line((*key, name)))
    cause = cause.replace("Object missing required field", "it needs the key")
    return InputError(path, cause, _REFERENCE, key)


def _faulty_entry(data: dict[str, Any], key: Key, message: str) -> str:
    """msgspec doesn't say which entry of a table it was, so each is tried alone."""
    table = str(key[0])
    for name, entry in data[table].items():
        try:
            msgspec.convert(data | {table: {name: entry}}, Manifest, strict=False)
        except msgspec.ValidationError as error:
            if str(error) == message:
                return str(name)
    return "*"


def _keys_at(key: Key) -> list[str]:
    """The keys that the table at this place may have."""
    from msgspec import inspect

    def options(kind: inspect.Type) -> tuple[inspect.Type, ...]:
        return kind.types if isinstance(kind, inspect.UnionType) else (kind,)

    def below(kind: inspect.Type, part: str | int) -> list[inspect.Type]:
        if isinstance(kind, inspect.StructType):
            return [field.type for field in kind.fields if field.encode_name == part]
        if isinstance(kind, inspect.DictType):
            return [kind.value_type]
        return [kind.item_type] if isinstance(kind, inspect.ListType) else []

    kinds = [inspect.type_info(Manifest)]
    for part in key:
        kinds = [each for kind in kinds for inner in below(kind, part) for each in options(inner)]
    tables = (kind for kind in kinds if isinstance(kind, inspect.StructType))
    return sorted(field.encode_name for table in tables for field in table.fields)


def keys_of(table: type[Table]) -> set[str]:
    return set(table.__struct_encode_fields__).union(*map(keys_of, table.__subclasses__()))
