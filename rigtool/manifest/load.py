"""Finding and reading manifests."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from rigtool.edit.options import Table
from rigtool.errors import InputError, Key, suggest
from rigtool.files import Paths, StrPath, as_on_disk, as_paths
from rigtool.manifest.existing import existing_faults
from rigtool.manifest.include import MergedKeys
from rigtool.manifest.lines import Places, errors_located
from rigtool.manifest.paths import refuse_unspellable
from rigtool.manifest.schema import Manifest, listed
from rigtool.manifest.validate import validate

if TYPE_CHECKING:
    from msgspec.inspect import Type

SUFFIX = ".rig.toml"
MODEL_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".blend", ".bvh")
_REFERENCE = "See docs/manifest.md."
_AT_THE_TOP = "It belongs at the top of the file, above the first [table]."


class Project(Struct, frozen=True):
    """A manifest and where it lies, which says where everything else does."""

    path: Path
    manifest: Manifest

    def resolve(self, written: StrPath) -> Path:
        """A path as the manifest gives it."""
        path = self.path.parent / written
        # `..` leads nowhere from a folder that `add` has yet to make.
        return path if self.path.parent.exists() else path.resolve()

    def find(self, written: str) -> Path:
        """The path of an input, in whichever case the manifest gives it."""
        return self.resolve(as_on_disk(written, self.path.parent))

    @property
    def source(self) -> Path:
        return self.find(self.manifest.source)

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
            return self.find(existing.bin)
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
        return self.find(existing.scene) if existing and existing.scene else None

    @property
    def export_data(self) -> Path:
        return self.output("_export.tres")

    def constants(self) -> list[Path]:
        return [self.resolve(path) for path in listed(self.manifest.constants)]

    def own_outputs(self) -> list[Path]:
        """The files that this character alone writes."""
        if self.manifest.existing:
            return [self.bin]
        scenes = [self.tree, self.scene, self.playable_scene, self.export_data]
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
            if not self.find(written).is_file():
                ours.add(self.glb.resolve())
            found += [file for file in files if file.resolve() not in ours]
        return list(dict.fromkeys(found))

    def files_named(self, written: str) -> list[Path]:
        """The files that one entry of `clip_files` means: it is a file, a folder or a glob."""
        from glob import escape, glob

        written = as_on_disk(written, self.path.parent).as_posix()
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
        earlier = map(self.find, listed(self.manifest.earlier_export))
        props = (self.find(prop.model) for prop in self.manifest.props.values() if prop.model)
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
    refuse_other_files(path)
    return Project(path, checked_manifest(MergedKeys(path)))


def refuse_other_files(path: Path) -> None:
    if path.suffix.lower() != ".toml" and path.is_file():
        raise InputError(
            path, "this is not a manifest", f"Pass a {SUFFIX} file, or run `rigtool add`."
        )


def parse_manifest(text: str, path: Path) -> Manifest:
    return checked_manifest(MergedKeys(path, {path: text}))


def checked_manifest(keys: MergedKeys) -> Manifest:
    path, data = keys.manifest, keys.read()
    with errors_located(path, keys.texts):
        try:
            manifest = msgspec.convert(data, Manifest, strict=False)
        except msgspec.ValidationError as error:
            raise _explained(keys, data, str(error)) from None
        if manifest.existing:
            for place, cause, fix in existing_faults(data):
                raise InputError(path, cause, fix, place)
            # A game that has no offset for the model is right only with a bake that has none.
            manifest.ground = data.get("ground", "none")
        validate(manifest, path)
        refuse_unspellable(path, manifest.name, ("name",))
    return manifest


def included_files(manifest: Path) -> list[Path]:
    """At any depth. Of a faulty manifest, those up to the fault, the faulty file among them."""
    keys = MergedKeys(manifest)
    with suppress(InputError):
        keys.read()
    return list(keys.texts)[1:]


def _explained(keys: MergedKeys, data: dict[str, Any], message: str) -> InputError:
    """msgspec gives the place only in its message."""
    cause, _, place = message.replace("`key` in ", "").partition(" - at `$.")
    key: Key = ()
    for name, index in re.findall(r"(\w+)|\[(\d+|\.\.\.)\]", place):
        key += (name or (int(index) if index.isdigit() else _faulty_entry(data, key, message)),)
    if unknown := re.search("unknown field `(.*)`", cause, re.DOTALL):
        name, cause = unknown[1], f"unknown key {unknown[1]!r}"
        is_top_level = name in Manifest.__struct_encode_fields__
        fix = _AT_THE_TOP if is_top_level else suggest(name, _keys_at(key))
        file, line = Places(keys.manifest, keys.texts).find((*key, name))
        return InputError(file, cause, fix, key, line)
    cause = cause.replace("Object missing required field", "it needs the key")
    return InputError(keys.manifest, cause, _REFERENCE, key)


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

    tables = (kind for kind in _types_at(key) if isinstance(kind, inspect.StructType))
    return sorted(field.encode_name for table in tables for field in table.fields)


def holds_list(key: Key) -> bool:
    """Whether the value at this place may be a list of any length."""
    from msgspec import inspect

    return any(isinstance(kind, inspect.ListType) for kind in _types_at(key))


def _types_at(key: Key) -> "list[Type]":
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
    return kinds


def keys_of(table: type[Table]) -> set[str]:
    return set(table.__struct_encode_fields__).union(*map(keys_of, table.__subclasses__()))
