"""Loading the model files that users bring. Only FBX, .blend and clip files cost more imports."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from rigtool.edit.options import Repairs
from rigtool.errors import RigtoolError
from rigtool.files import StrPath
from rigtool.rig.anatomy import state_roles
from rigtool.rig.load import load_gltf
from rigtool.rig.model import Model

NEED_BLENDER = (".fbx", ".blend")


class Sources(Struct, frozen=True):
    blender: StrPath | None = None
    failures: dict[Path, RigtoolError] = {}
    """From `fetch`, so that a bad file is not sent to Blender again."""
    repairs: Repairs = field(default_factory=Repairs)
    """Of these, only `contacts` bears on loading: it says how clip files are retargeted."""

    def fetch(self, paths: Iterable[Path]) -> None:
        """Convert a batch of files with one Blender. A file that fails raises when it is loaded."""
        wanted = [p for p in paths if p.suffix.lower() in NEED_BLENDER and p not in self.failures]
        if wanted:
            from rigtool.blender.convert import convert_missing

            self.failures.update(convert_missing(dict.fromkeys(wanted), self.blender))

    def load(self, path: Path) -> Model:
        model = self._read(path)
        if path.suffix.lower() in NEED_BLENDER:
            from rigtool.rig.takes import name_clips

            name_clips(model, set(), is_clip_file=False)
        return model

    def load_character(
        self,
        source: Path,
        clip_files: Sequence[Path],
        bone_map: Mapping[str, str],
        bones: Mapping[str, str] = {},
    ) -> Model:
        """The source with the clips of the other files on its own skeleton.

        `bones` corrects the source's body map, and `bone_map` pairs the files' bones with its own.
        """
        self.fetch([source, *clip_files])
        model = self.load(source)
        state_roles(model, bones)
        if clip_files:
            from rigtool.retarget.merge import merge_clips

            merge_clips(
                model, map(self._read, clip_files), bone_map, self.repairs.retargets_contacts
            )
        return model

    def _read(self, path: Path) -> Model:
        if path.suffix.lower() == ".bvh":
            from rigtool.rig.bvh import load_bvh

            return load_bvh(path)
        if path.suffix.lower() not in NEED_BLENDER:
            return load_gltf(path)
        if path in self.failures:
            raise self.failures[path]
        from rigtool.blender.convert import load_converted

        return load_converted(path, self.blender)
