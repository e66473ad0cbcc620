"""The files that a model names. Only its neighbours and its project's may end up in the output."""

import os
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import bpy

from . import Refusal


class SideFiles:
    def __init__(self, source: Path, project: Path | None, texture_folders: list[str]) -> None:
        self.home, self.stem, self.project = source.parent, source.stem, project
        self.texture_folders = texture_folders
        self.tried: set[str] = set()
        """Relative paths, found or not: the conversion is stale once any of them changes."""
        self.notes: list[str] = []

    def check_libraries(self) -> None:
        for library in bpy.data.libraries:
            path = Path(bpy.path.abspath(library.filepath))
            if not library.packed_file and not self._first_of([path]):
                cause = f"it links to {library.filepath!r}, which is missing or outside its project"
                raise Refusal(f"{cause}. Use File > External Data > Pack Linked Libraries.")

    def find_textures(self, opened_in: Path) -> None:
        """`opened_in` is the folder of the file that Blender read, which may be a copy."""
        folders = [self.home, self.home / f"{self.stem}.fbm"]
        for name in self.texture_folders:
            folders += [f / n for f in (self.home, self.home.parent) for n in (name, name.title())]
        for image in list(bpy.data.images):
            if image.packed_file or image.source in ("GENERATED", "VIEWER") or not image.users:
                continue
            written = bpy.path.abspath(image.filepath, library=image.library).replace("\\", "/")
            name, places = PureWindowsPath(written).name, [self.home / written]
            with suppress(ValueError):  # on another drive
                places.append(self.home / os.path.relpath(opened_in / written, opened_in))
            if image.source != "FILE":
                self.notes.append(f"left out the texture {name!r}: glTF takes single images only")
            elif found := self._first_of([*places, *(folder / name for folder in folders)]):
                image.filepath = str(found)
                continue
            else:
                self.notes.append(f"found no texture {name!r}: put it beside the model")
            bpy.data.images.remove(image)

    def _first_of(self, paths: list[Path]) -> Path | None:
        # Judged by name first, so that a network path is never even looked up.
        named = [Path(os.path.normpath(path)) for path in paths]
        allowed = [path for path in named if self._is_near(path) and self._is_near(path.resolve())]
        found = next((path for path in allowed if path.is_file()), None)
        if found:
            # A place that differs only in case would count as filled on Windows and macOS.
            earlier = allowed[: allowed.index(found)]
            allowed = [*(p for p in earlier if str(p).lower() != str(found).lower()), found]
        self.tried.update(Path(os.path.relpath(path, self.home)).as_posix() for path in allowed)
        return found

    def _is_near(self, path: Path) -> bool:
        """As `rigtool.gltf.uris` judges a glTF file's textures."""
        if path.is_relative_to(self.home):
            return True
        if self.project and path.is_relative_to(self.project):
            return not any(part.startswith(".") for part in path.relative_to(self.project).parts)
        parts = path.parts[len(self.home.parent.parts) :]
        is_shared = len(parts) > 1 and parts[0].lower() in self.texture_folders
        return is_shared and path.is_relative_to(self.home.parent)
