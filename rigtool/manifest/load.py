"""Finding and reading manifests."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rigtool.errors import InputError
from rigtool.files import Paths, StrPath, as_on_disk, as_paths, find_files
from rigtool.manifest.existing import existing_faults
from rigtool.manifest.include import MergedKeys
from rigtool.manifest.key_types import wrong_type_error
from rigtool.manifest.lines import errors_located
from rigtool.manifest.paths import refuse_unspellable
from rigtool.manifest.schema import Manifest, listed
from rigtool.manifest.validate import validate

SUFFIX = ".rig.toml"
JOINTS_ENDING = "_joints.dat"
"""Only a build writes a file that ends so."""
MODEL_SUFFIXES = (".glb", ".gltf", ".vrm", ".fbx", ".blend", ".bvh")


class Project(Struct, frozen=True):
    """A manifest and where it lies, which says where everything else does."""

    path: Path
    manifest: Manifest

    def with_keys(self, **keys: Any) -> "Project":
        return Project(self.path, replace(self.manifest, **keys))

    def resolve(self, written: StrPath) -> Path:
        """A path as the manifest gives it."""
        path = self.path.parent / written
        # `..` leads nowhere from a folder that `add` has yet to make.
        return path if self.path.parent.exists() else path.resolve()

    def find(self, written: str) -> Path:
        """The path of a file or folder, in whichever case the manifest gives it."""
        return self.resolve(as_on_disk(written, self.path.parent))

    @property
    def source(self) -> Path:
        return self.find(self.manifest.source)

    @property
    def out(self) -> Path:
        return self.find(self.manifest.out)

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
        return self.output(JOINTS_ENDING)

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
        paths = map(PurePosixPath, listed(self.manifest.constants))
        return [self.find(str(path.parent)) / path.name for path in paths]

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
            raise wrong_type_error(keys, data, str(error)) from None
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
