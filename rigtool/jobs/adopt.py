"""`adopt`: draft a manifest for each character of a game that already exists."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rigtool.checks.bakes import BIN_ENDING, has_standard_points, is_grounded, sidecar_beside
from rigtool.checks.pairing import Namesakes
from rigtool.checks.scenes import check_scene
from rigtool.checks.skips import Skips
from rigtool.checks.stance import OFF_GROUND, feet_height
from rigtool.checks.targets import is_bake
from rigtool.errors import InputError
from rigtool.files import StrPath, read_text, refuse_clashes, relative_path
from rigtool.formats.skel import read_bake
from rigtool.godot.import_settings import effective_import_settings
from rigtool.godot.names import clips_as_imported, imported_nodes
from rigtool.godot.placement import ModelPlacement, find_placement, show_as_placed
from rigtool.godot.project import tick_rate_at
from rigtool.godot.resources import Files
from rigtool.godot.scene_nodes import GLTF_SUFFIXES
from rigtool.manifest.code import COMMENT_BY_SUFFIX, read_code
from rigtool.manifest.draft_uses import UsesDraft, Vocabulary, draft_uses
from rigtool.manifest.load import SUFFIX, load_project
from rigtool.manifest.validate import UNSAFE_IN_FILE_NAME
from rigtool.rig.body import measure_body
from rigtool.rig.clip_uses import idle_clip
from rigtool.rig.load import load_gltf
from rigtool.ticks import DEFAULT_TICK_RATE
from rigtool.writing import write_outputs

_REROOTS = re.compile(r"(?i)root_?node\s*[=(][^=\n]*skel")
_NOT_CODE = ('"rigtool', "by rigtool.", 'type="Animation')
"""The marks of rigtool's own files, and of trees and clips."""
_MOST_CODE_BYTES = 2**20
"""A larger file is a mesh or a level, and not written by hand."""


class Adopted(Struct):
    name: str
    manifest: Path
    model: Path
    scene: Path | None
    bin: Path
    code: list[Path] = []
    """The files that its `[[uses]]` tables read."""
    notes: list[str] = []


class AdoptReport(Struct):
    characters: list[Adopted]
    notes: list[str]
    """What was left out, and why."""


class _Found(Struct):
    adopted: Adopted
    words: Vocabulary
    hurtbox_bones: list[str]
    """Empty for the standard points."""
    is_off_ground: bool
    is_bake_grounded: bool
    """Whether its .bin stands on Y=0 already, as one from `bake` does."""


def adopt(
    project: StrPath = ".", *, out: StrPath | None = None, exclude: str | Iterable[str] = ()
) -> AdoptReport:
    """Write `NAME.rig.toml` into `out`, by default the project's folder `rigs`.

    A model that has a manifest already is left alone, and no file is replaced.
    """
    root = Path(project)
    if not root.is_dir():
        raise InputError(root, "this is not a folder", "Pass the folder that holds the game.")
    files = Skips(exclude).files_in(root)
    report, folder = AdoptReport([], []), root / "rigs" if out is None else Path(out)
    cast = _find_cast(files, folder, report.notes)
    if not cast and not report.notes:
        cause = "it holds no .glb or .gltf with a skeleton and clips"
        raise InputError(root, cause, "For an FBX or a new character, use `rigtool add`.")

    code = _read_code(files, report.notes)
    reroots = [(path, found) for path, text in code.items() if (found := _REROOTS.search(text))]
    drafts, texts = draft_uses([each.words for each in cast], code, root), {}
    for each, draft in zip(cast, drafts, strict=True):
        adopted = each.adopted
        adopted.code = list(
            dict.fromkeys(Path(file) for table in draft.tables for file in table.files)
        )
        if not draft.tables:
            adopted.notes.append("no code that names its clips was found; add [[uses]] by hand")
        for path, match in reroots[:1]:
            line = match.string.count("\n", 0, match.start()) + 1
            adopted.notes.append(f'{path}:{line} re-roots a player, so player_root = "skeleton"')
        texts[adopted.manifest] = _toml(each, draft, is_rerooted=bool(reroots)).encode()
    refuse_clashes(((each.adopted.model, each.adopted.manifest) for each in cast), [])
    if taken := next(filter(Path.exists, texts), None):
        raise InputError(taken, "another model's manifest has this name", "Choose another --out.")
    write_outputs(texts)
    report.characters = [each.adopted for each in cast]
    return report


def _find_cast(files: list[Path], folder: Path, notes: list[str]) -> list[_Found]:
    spoken_for: dict[Path, Path] = {}
    for path in (*files, *folder.glob(f"*{SUFFIX}")):
        if path.name.endswith(SUFFIX):
            with suppress(InputError):
                project = load_project(path)
                spoken_for |= {each.resolve(): path for each in (*project.inputs(), project.glb)}
    models = [path for path in files if path.suffix.lower() in GLTF_SUFFIXES]
    namesakes, bins = Namesakes(models), list(filter(is_bake, files))
    bin_of = {model: bin for bin in bins if (model := namesakes.nearest(bin))}
    notes += [f"no one model has the name of {bin}" for bin in bins if not namesakes.nearest(bin)]
    scenes = {path: _text(path) for path in files if path.suffix.lower() == ".tscn"}
    bake_folder = bins[0].parent if bins else None

    cast: list[_Found] = []
    for path in sorted(models, key=lambda each: each not in bin_of):
        if manifest := spoken_for.get(path.resolve()):
            notes.append(f"{path} has a manifest already, {manifest}")
            continue
        name = UNSAFE_IN_FILE_NAME.sub("_", path.stem)
        if any(each.adopted.name.casefold() == name.casefold() for each in cast):
            name = f"{path.parent.name}_{name}"
        bin = bin_of.get(path) or (bake_folder or path.parent) / f"{name}{BIN_ENDING}"
        adopted = Adopted(name, folder / f"{name}{SUFFIX}", path, None, bin)
        try:
            # A scene that has another model's name holds this one as a weapon or a mount.
            holders = [scene for scene, text in scenes.items() if path.name in text]
            own = [scene for scene in holders if namesakes.nearest(scene) in (None, path)]
            if found := _study(adopted, own, notes):
                cast.append(found)
        except InputError as error:
            notes.append(f"left out: {error}")
    return sorted(cast, key=lambda each: each.adopted.name)


def _study(adopted: Adopted, scenes: list[Path], notes: list[str]) -> _Found | None:
    """None for a prop, or a model that rigtool built."""
    model, has_bake = load_gltf(adopted.model), adopted.bin.exists()
    if not model.clips or sidecar_beside(model.path):
        return None
    if not (model.skeleton.joints or has_bake):
        notes.append(
            f"left out {model.path}, which has no skin and no bake, as a door or a chest has none."
            " If it is a character, run `rigtool bake` on it, and adopt again"
        )
        return None
    settings, names = effective_import_settings(model.path), [clip.name for clip in model.clips]
    clips = {*names, *(clip.name for clip in clips_as_imported(names, settings))}
    in_godot = imported_nodes(model.skeleton)
    words = Vocabulary(adopted.name, clips, {in_godot[bone] for bone in model.bones()})
    adopted.scene, placement = _own_scene(adopted, scenes)
    if adopted.scene:
        words.clips |= check_scene(None, adopted.scene, loaded=model).states.keys()

    bones, is_bake_grounded = list[str](), False
    if has_bake:
        try:
            bake = read_bake(adopted.bin)
            bones = [] if has_standard_points(model, bake.points) else bake.points
            is_bake_grounded = is_grounded(bake)
        except InputError as error:
            adopted.notes.append(str(error))
    else:
        adopted.notes.append(f"it has no bake yet; `rigtool build` will write {adopted.bin}")
    show_as_placed(model, settings, placement)
    feet = feet_height(model, idle_clip(model) or model.clips[0])
    is_off_ground = abs(feet) > OFF_GROUND * measure_body(model).height
    return _Found(adopted, words, bones, is_off_ground, is_bake_grounded)


def _own_scene(adopted: Adopted, scenes: list[Path]) -> tuple[Path | None, ModelPlacement]:
    """The scene of its name that instances it; else the only one that has it at its origin."""
    placements = {}
    for path in scenes:
        try:
            if placement := find_placement(Files(), path, adopted.model):
                placements[path] = placement
        except InputError as error:
            adopted.notes.append(str(error))
    centred = [path for path, each in placements.items() if not each.matrix[::2, 3].any()]
    with_trees = [path for path in centred if "AnimationTree" in _text(path)]
    chosen = Namesakes(placements).nearest(adopted.model)
    if chosen is None and len(likely := with_trees or centred) == 1:
        chosen = likely[0]
    if placements and chosen is None:
        adopted.notes.append(f"set `scene` to its own, of: {', '.join(map(str, placements))}")
    return chosen, placements[chosen] if chosen else ModelPlacement()


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""


def _read_code(files: list[Path], notes: list[str]) -> dict[Path, str]:
    """Scenes and trees are left to `check`, which understands them."""
    code = {}
    for path in files:
        if path.suffix.lower() not in COMMENT_BY_SUFFIX or path.name.endswith((SUFFIX, ".tscn")):
            continue
        if path.is_file() and path.stat().st_size <= _MOST_CODE_BYTES:
            try:
                text = read_code(path)
            except InputError as error:
                notes.append(f"left out: {error}")
                continue
            if not any(mark in text for mark in _NOT_CODE):
                code[path] = text
    return code


def _toml(found: _Found, draft: UsesDraft, *, is_rerooted: bool) -> str:
    import tomlkit

    adopted, numbers = found.adopted, draft.numbers

    def near(path: StrPath) -> str:
        return relative_path(Path(path), adopted.manifest.parent)

    def spelt(key: str, value: Any) -> Any:
        if key == "files":
            return tomlkit.item(value).multiline(len(value) > 1)
        return tomlkit.string(value, literal="'" not in value)

    data: dict[str, Any] = {"name": adopted.name, "source": near(adopted.model)}
    if (tick_rate := tick_rate_at(adopted.model)) != DEFAULT_TICK_RATE:
        data["tick_rate"] = tick_rate
    if numbers.get("visual_scale", 0) > 0:
        data["visual_scale"] = numbers["visual_scale"]
    if found.is_off_ground or (found.is_bake_grounded and "model_y_offset" in numbers):
        data["ground"] = "bones"
    data["existing"] = {"bin": near(adopted.bin)}
    if adopted.scene:
        data["existing"]["scene"] = near(adopted.scene)
    if is_rerooted:
        data["existing"]["player_root"] = "skeleton"
    if found.hurtbox_bones:
        data["hurtboxes"] = [{"bone": bone} for bone in found.hurtbox_bones]
    if tables := [replace(each, files=list(map(near, each.files))) for each in draft.tables]:
        data["uses"] = [
            {key: spelt(key, value) for key, value in table.items()}
            for table in msgspec.to_builtins(tables)
        ]
    heading = "# Drafted by `rigtool adopt`, and yours to edit. docs/moving-over.md explains it.\n"
    return heading + tomlkit.dumps(data)
