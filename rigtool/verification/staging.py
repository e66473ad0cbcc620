"""Copying built characters into a scratch project, with the set-up that they have in the user's."""

from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rigtool.character.runtime import RUNTIME_FOLDER
from rigtool.errors import InputError
from rigtool.files import read_bytes
from rigtool.godot.engine import ScratchProject
from rigtool.godot.import_settings import import_path, read_import_settings, with_settings
from rigtool.godot.project import GodotProject
from rigtool.godot.text import Section, format_value
from rigtool.manifest.load import Project
from rigtool.verification.dependencies import Dependencies

# These take most of an import's time, and none can move a bone.
_QUICK_IMPORT = {
    "gltf/embedded_image_handling": 3,  # still decoded, so that a bad image shows
    "meshes/generate_lods": False,
    "meshes/create_shadow_meshes": False,
    "meshes/ensure_tangents": False,
}
_LEFT_OUT = ("", "application", "autoload", "debug", "dotnet", "editor", "editor_plugins", "input")
"""The sections of project.godot that are about running the game or the editor."""


def res_path(place: Path) -> str:
    return f"res://{place.as_posix()}"


class Staging:
    """Files keep their place in `home`, since scenes and scripts refer to them by it."""

    def __init__(self, scratch: ScratchProject, home: GodotProject | None) -> None:
        self._scratch, self.home = scratch, home
        self._needs = Dependencies(home) if home else None
        self._copied: set[Path] = set()
        self._spare_places: dict[Path, Path] = {}
        """By output folder. Its characters share their scripts, which Godot compiles once."""

    def add(self, project: Project, spare_name: str) -> tuple[str, set[str]]:
        """Copy a built character. Returns the `res://` paths of its folder and its files.

        `spare_name` is the folder for a character that is in no project.
        """
        out, constants = project.out, project.constants()
        place = self.home.place(out) if self.home else None
        place = place or self._spare_places.setdefault(out.resolve(), Path(spare_name))
        outputs = [path for path in project.own_outputs() if path not in constants]
        # A build of 0.1.0 has no export data.
        own = [path for path in (*outputs, import_path(project.glb)) if path.exists()]
        own += sorted((out / RUNTIME_FOLDER).glob("*.gd*"))
        files = {place / path.relative_to(out): path for path in own}
        scenes = [each for each in files if each.suffix in (".tscn", ".tres")]
        if project.export_data.exists():
            self.write(place / project.export_data.name, _without_copies(project))
        folder = "res://" + "".join(f"{part}/" for part in place.parts)
        return folder, self.add_files(files, place / project.glb.name, scenes)

    def add_files(
        self, files: dict[Path, Path], model: Path, scenes: Iterable[Path] = ()
    ) -> set[str]:
        """Copy files to their places, with all that their imports and the `scenes` lead to.

        `model` and `scenes` are places. Returns the `res://` path of each file.
        """
        home, needs = self.home, self._needs
        is_plain = True
        if home and needs:
            hooks = [*needs.import_plugins.values()]
            hooks += needs.of_setting(home.settings("importer_defaults").get("scene"))
            settings = [home.folder / each for each in files if each.suffix == ".import"]
            settings = list(filter(Path.exists, settings))
            is_plain = needs.of([*hooks, *settings]) == set(settings)
            scenes = [home.folder / each for each in scenes]
            ignores = (home.folder / each / ".gdignore" for each in model.parents)
            needed = needs.of([*hooks, *settings, *scenes, *filter(Path.exists, ignores)])
            files = {path.relative_to(home.folder): path for path in needed} | files

        for name in files.keys() - self._copied:
            self.write(name, read_bytes(files[name]))
        if is_plain:  # else the user's code may look at meshes and textures
            _speed_up_import(self._scratch.root / model)
        return set(map(res_path, files))

    def write(self, place: Path, data: bytes) -> None:
        path = self._scratch.root / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        self._copied.add(place)

    def finish(self) -> None:
        """Carry the user's settings over, less those that lead to the game's files."""
        home, needs = self.home, self._needs
        if not (home and needs):
            return
        for folder in needs.folders:
            copy = self._scratch.root / folder.relative_to(home.folder)
            copy.mkdir(parents=True, exist_ok=True)
        kept = {
            tag: {
                key: value
                for key, value in section.properties.items()
                if tag == "importer_defaults" or "://" not in format_value(value)
            }
            for tag, section in home.sections.items()
            if tag not in _LEFT_OUT
        }
        kept["autoload"] = {
            name: home.settings("autoload")[name]
            for name, script in needs.autoloads.items()
            if script.relative_to(home.folder) in self._copied
        }
        sections = [Section(tag, {}, settings) for tag, settings in kept.items()]
        self._scratch.configure(sections, list(needs.import_plugins))


def _without_copies(project: Project) -> bytes:
    """The export data, less what it repeats of the binary files, byte for byte.

    The driver reads the files themselves, and parsing these would be a quarter of Godot's playing.
    """
    text = read_bytes(project.export_data)
    for path in (project.bin, project.joints):
        text = text.replace(b'("%s")' % b64encode(read_bytes(path)), b"()")
    return text


def _speed_up_import(glb: Path) -> None:
    with suppress(InputError):  # of a damaged file, let Godot make what it would
        settings = read_import_settings(glb)
        # A file that names no importer gets the project's defaults, and must stay that way.
        if any("importer" in section.properties for section in settings.sections):
            settings.path.write_bytes(with_settings(settings, _QUICK_IMPORT).encode())
