"""Playing the scene of an `[existing]` character, and comparing it with the game's .bin."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from rigtool.character.existing import placement_of
from rigtool.character.existing_bake import bake_existing
from rigtool.checks.findings import BUILD
from rigtool.errors import InputError
from rigtool.files import read_text
from rigtool.formats.sidecar import Point
from rigtool.formats.skel import read_bake
from rigtool.gltf.read import read_document
from rigtool.gltf.uris import read_image
from rigtool.godot.import_settings import import_path
from rigtool.godot.resources import Files, TextFile
from rigtool.godot.text import Section, format_sections, quote
from rigtool.manifest.load import Project
from rigtool.maths.arrays import Floats
from rigtool.verification.compare import Gap, Stretch, worst_gaps
from rigtool.verification.staging import Staging

_NO_SCRIPT, _NO_MODEL = Path("_rigtool_nothing.gd"), Path("_rigtool_nothing.tscn")
_STAND_INS = {
    _NO_SCRIPT: "extends Object\n",
    _NO_MODEL: '[gd_scene format=3]\n\n[node name="Nothing" type="Node3D"]\n',
}
_INNER_SCRIPT = re.compile(r'^script/source = "[^"\\]*(?:\\.[^"\\]*)*"', re.MULTILINE | re.DOTALL)
_CONNECTION = re.compile(r"^\[connection .*\]$", re.MULTILINE)


class OwnPlan(Struct):
    id: str
    scene: str
    model_path: str
    """Of the model's node in the scene."""
    player_root: str | None
    """None leaves it as the scene has it."""
    tick_rate: int
    points: list[Point]
    frames: dict[str, int]
    """By clip."""


class OwnScene:
    """The game's scripts are left out: they may be C#, and would start the game."""

    def __init__(self, project: Project, staging: Staging, name: str) -> None:
        self.project, self._home, self._resources = project, staging.home, Files()
        fresh, on_disk = bake_existing(project), read_bake(project.bin)
        self._scale, self.failures = fresh.numbers.visual_scale, list[str]()
        count = min(len(on_disk.points), len(fresh.points))
        if count < (len(fresh.points) if project.manifest.hurtboxes else 1):
            self.failures.append(f"{project.bin.name} has only {count} points. {BUILD}")
        read_m, self._expected_m = fresh.as_read(on_disk), dict[str, Floats]()
        for clip, frames in fresh.bake.tracks.items():
            if clip in read_m and abs(len(read_m[clip]) - len(frames)) <= 1:
                self._expected_m[clip] = read_m[clip][:, :count]
            elif clip != "RESET":
                self.failures.append(
                    f"{project.bin.name} has no track as long as {clip!r}. {BUILD}"
                )

        self._folder = Path(name)
        self._texts, self._copies = dict(_STAND_INS), dict[Path, Path]()
        for path in (project.source, *_side_files(project.source)):
            self._copy(path)
        scene = project.existing_scene
        entry = self._rewrite(self._resources.open(scene)) if scene else self._place(project.source)
        self.files = staging.add_files(self._copies, self._place(project.source))
        for place, text in self._texts.items():
            staging.write(place, text)
        placement, existing = placement_of(project, self._resources), project.manifest.existing
        said_root = existing.player_root if existing else None
        self.plan = OwnPlan(
            name,
            f"res://{entry.as_posix()}",
            placement.path,
            "skeleton" if placement.is_rerooted else said_root,
            project.manifest.tick_rate,
            fresh.points[:count],
            {clip: len(frames) for clip, frames in self._expected_m.items()},
        )

    def worst_gap(self, recorded: Floats) -> Gap | None:
        """None if Godot didn't record all that was planned."""
        stretches = [Stretch("plain", *each) for each in self._expected_m.items()]
        bones = [point.bone for point in self.plan.points]
        gaps = worst_gaps(stretches, recorded * self._scale, bones) if bones else None
        return gaps.worst.get("plain") if gaps and gaps.is_whole else None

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
        self._texts[place], lines = "", read_text(file.path).split("\n")
        for reference in file.outer.values():
            if target := self._stand_in(file, reference):
                attributes = reference.attributes | {"path": f"res://{target.as_posix()}"}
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
        if path.samefile(self.project.source):
            return self._place(self.project.source)
        return _NO_MODEL if kind == "PackedScene" else self._copy(path)


def _side_files(model: Path) -> list[Path]:
    """Its buffers and its textures."""
    document, _ = read_document(model)
    for image in document.items("images"):
        with suppress(InputError):  # Godot will say so
            read_image(document, image.get("uri", "data:"))
    return document.side_files
