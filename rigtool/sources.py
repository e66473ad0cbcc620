"""Loading the model files that users bring."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from rigtool.errors import InputError
from rigtool.files import StrPath
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model


class Sources(Struct, frozen=True):
    blender: StrPath | None = None

    def fetch(self, paths: Iterable[Path]) -> None:
        """Get a batch of files ready to load."""

    def load(self, path: Path) -> Model:
        return load_gltf(path)

    def load_character(
        self, source: Path, clip_files: Sequence[Path], bone_map: Mapping[str, str]
    ) -> Model:
        """The source with the clips of the other files on its own skeleton."""
        if clip_files:
            raise InputError(clip_files[0], "clip files can't be merged", "Pass one GLB.")
        return self.load(source)
