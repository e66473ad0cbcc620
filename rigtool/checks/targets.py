"""Sorting the given files and folders into the things that get checked."""

import os
from pathlib import Path

from msgspec import Struct

from rigtool.checks.bakes import BIN_ENDING
from rigtool.checks.findings import Finding, found
from rigtool.checks.skips import Skips
from rigtool.errors import InputError, RigtoolError
from rigtool.files import read_bytes
from rigtool.godot.project import project_above
from rigtool.godot.scene_nodes import GLTF_SUFFIXES
from rigtool.manifest.load import SUFFIX


class Targets(Struct):
    skips: Skips
    manifests: list[Path] = []
    scenes: list[Path] = []
    binary_scenes: list[Path] = []
    models: list[Path] = []
    bins: list[Path] = []
    met: set[Path] = set()
    """Those found by walking a folder. Damage in one is a finding, not bad usage."""
    candidates: list[Path] = []
    """The models and scenes that a .bin may belong to."""
    errors: list[RigtoolError] = []

    def add(self, path: Path) -> None:
        kinds = dict.fromkeys((".glb", ".gltf", ".vrm"), self.models) | {".bin": self.bins}
        kinds |= {".toml": self.manifests, ".tscn": self.scenes, ".tres": self.scenes}
        if not os.path.exists(path):  # noqa: PTH110 (false, not an error, for an impossible name)
            self.errors.append(InputError(path, "there is no such file", "Check the path."))
        elif path.is_dir():
            self._add_folder(path)
        elif path.suffix.lower() in kinds:
            kinds[path.suffix.lower()].append(path)
        else:
            fix = f"Pass a folder, or a {SUFFIX}, .tscn, .tres, .glb or .bin file."
            self.errors.append(InputError(path, "`check` can't read this kind of file", fix))

    @staticmethod
    def around(bin: Path) -> list[Path]:
        """The candidates beside a .bin, and in its Godot project."""
        try:
            home = project_above(bin)
            files = Skips().files_in(home.folder) if home else list(bin.parent.iterdir())
        except (InputError, OSError):
            return []
        return list(filter(_is_candidate, files))

    def _add_folder(self, folder: Path) -> None:
        try:
            files = self.skips.files_in(folder)
        except InputError as error:
            self.errors.append(error)
            return
        manifests = [path for path in files if path.name.endswith(SUFFIX)]
        scenes = [path for path in files if path.suffix.lower() == ".tscn" and _may_have_tree(path)]
        self.binary_scenes += [path for path in files if path.suffix.lower() == ".scn"]
        bins = [path for path in files if is_bake(path)]
        if not (manifests or scenes or bins):
            cause = f"it holds no {SUFFIX} file, no scene with an AnimationTree and no bake"
            self.errors.append(
                InputError(folder, cause, "Make a manifest with `rigtool add` or `rigtool adopt`.")
            )
        self.manifests += manifests
        self.scenes += scenes
        self.bins += bins
        self.candidates += filter(_is_candidate, files)
        self.met |= {*scenes, *bins}


def binary_scene(path: Path) -> Finding:
    message = "it is a binary scene, so any AnimationTree in it was not checked"
    return found("not-checked", path, message, "Save it as a .tscn.")


def is_bake(path: Path) -> bool:
    """By its name, however damaged; or else by its first bytes."""
    if path.name.lower().endswith(BIN_ENDING):
        return True
    if path.suffix.lower() != ".bin" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(4) == b"SKEL"
    except OSError:
        return True  # checking it says what is wrong


def _is_candidate(path: Path) -> bool:
    return path.name.lower().endswith((*GLTF_SUFFIXES, ".tscn"))


def _may_have_tree(scene: Path) -> bool:
    """A scene that inherits a tree names no type, but may set the tree's properties."""
    try:
        data = read_bytes(scene)
    except InputError:
        return True  # checking it says what is wrong
    return any(mark in data for mark in (b"AnimationTree", b"\ntree_root", b"\nparameters/"))
