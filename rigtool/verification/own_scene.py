"""Copying the scene of an `[existing]` character into a scratch project."""

import re
from contextlib import suppress
from pathlib import Path

from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.gltf.read import read_document
from rigtool.gltf.uris import read_image
from rigtool.godot.import_settings import import_path
from rigtool.godot.resources import Files, TextFile
from rigtool.godot.text import Section, format_sections, quote
from rigtool.manifest.load import Project
from rigtool.verification.staging import Staging, res_path

_NO_SCRIPT, _NO_MODEL = Path("_rigtool_nothing.gd"), Path("_rigtool_nothing.tscn")
_STAND_INS = {
    _NO_SCRIPT: "extends Object\n",
    _NO_MODEL: '[gd_scene format=3]\n\n[node name="Nothing" type="Node3D"]\n',
}
_INNER_SCRIPT = re.compile(r'^script/source = "[^"\\]*(?:\\.[^"\\]*)*"', re.MULTILINE | re.DOTALL)
_CONNECTION = re.compile(r"^\[connection .*\]$", re.MULTILINE)


class OwnScene:
    """The game's scripts are left out: they may be C#, and would start the game."""

    def __init__(self, project: Project, staging: Staging, folder: str, resources: Files) -> None:
        self._source, self._home, self._resources = project.source, staging.home, resources
        self._folder = Path(folder)
        self._texts, self._copies = dict(_STAND_INS), dict[Path, Path]()
        model = self._copy(project.source)
        for path in _side_files(project.source):
            self._copy(path)
        scene = project.existing_scene
        entry = self._rewrite(resources.open(scene)) if scene else model
        self.entry = res_path(entry)
        """Of the scene, or of the model if there is none."""
        self.files = staging.add_files(self._copies, model)
        for place, text in self._texts.items():
            staging.write(place, text.encode())

    def _place(self, path: Path) -> Path:
        """A file outside the project keeps its whole path, and so its neighbours."""
        inside = self._home.place(path) if self._home else None
        return inside or Path("_outside", *(part.lstrip(".") for part in path.resolve().parts[1:]))

    def _copy(self, path: Path) -> Path:
        for each in filter(Path.is_file, (path, import_path(path))):
            self._copies[self._place(each)] = each
        return self._place(path)

    def _rewrite(self, file: TextFile) -> Path:
        """Note the text of a scene or resource, and all that it needs. Returns its place."""
        # Each character has its own copy, since what stands in depends on its model.
        if (place := self._folder / self._place(file.path)) in self._texts:
            return place
        self._texts[place] = ""  # in case it leads back to itself
        lines = read_text(file.path).split("\n")
        for reference in file.outer.values():
            if target := self._stand_in(file, reference):
                attributes = reference.attributes | {"path": res_path(target)}
                attributes.pop("uid", None)
                heading = format_sections([Section(reference.tag, attributes)])
                lines[reference.line - 1] = heading.strip()
        emptied = f"script/source = {quote(_STAND_INS[_NO_SCRIPT])}"
        text = _INNER_SCRIPT.sub(lambda _: emptied, "\n".join(lines))
        self._texts[place] = _CONNECTION.sub("", text)
        return place

    def _stand_in(self, file: TextFile, reference: Section) -> Path | None:
        kind, path = reference.attributes.get("type"), self._resources.locate(file, reference)
        if kind == "Script":
            return _NO_SCRIPT
        if path is None:
            return None  # Godot will say so
        if path.suffix.lower() in (".tscn", ".tres"):
            return self._rewrite(self._resources.open(path))
        if path.samefile(self._source):
            return self._place(self._source)
        return _NO_MODEL if kind == "PackedScene" else self._copy(path)


def _side_files(model: Path) -> list[Path]:
    """Its buffers and its textures."""
    document, _ = read_document(model)
    for image in document.items("images"):
        with suppress(InputError):  # Godot will say so
            read_image(document, image.get("uri", "data:"))
    return document.side_files
