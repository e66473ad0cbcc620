"""Copying built characters into a scratch project."""

import shutil
from pathlib import Path

from rigtool.character.runtime import RUNTIME_FOLDER
from rigtool.errors import InputError
from rigtool.files import read_bytes
from rigtool.godot.import_settings import import_path, read_import_settings, with_settings
from rigtool.manifest.load import Project

# These take most of an import's time, and none can move a bone.
_QUICK_IMPORT = {
    "gltf/embedded_image_handling": 0,
    "meshes/generate_lods": False,
    "meshes/create_shadow_meshes": False,
    "meshes/ensure_tangents": False,
}


def stage(project: Project, root: Path, spare_name: str) -> str:
    """Copy the files under `root`, and return the `res://` path of their folder."""
    # A scene that Godot has saved refers to its files by their place in the user's project.
    out = project.out.resolve()
    home = next((p for p in (out, *out.parents) if (p / "project.godot").is_file()), None)
    place = out.relative_to(home) if home else Path(spare_name)
    if (root / place / project.json.name).exists():
        place = Path(spare_name)
    folder = root / place

    scripts = sorted((project.out / RUNTIME_FOLDER).glob("*.gd*"))
    own = [path for path in project.own_outputs() if path not in project.constants()]
    for path in (*own, *scripts):
        copy = folder / path.relative_to(project.out)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(read_bytes(path))
    staged_import = import_path(folder / project.glb.name)
    try:
        staged_import.write_bytes(
            with_settings(read_import_settings(project.glb), _QUICK_IMPORT).encode()
        )
    except InputError:  # let Godot make of it what it would
        shutil.copyfile(import_path(project.glb), staged_import)
    return "res://" + "".join(f"{part}/" for part in place.parts)
