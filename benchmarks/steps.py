"""Untimed steps that put a job's folder in the state that the job starts from."""

import shutil
import time
from pathlib import Path

from variants import Glb

# The editor's two servers take free ports, so that an open Godot doesn't get in the way.
GODOT_IMPORT = "$godot --headless --import --lsp-port 0 --dap-port 0 --path"
# Exact poses, and no time spent loading what a bake doesn't need.
_IMPORT_FOR_BAKING = """[remap]
importer="scene"
importer_version=1
[params]
animation/fps=60
nodes/use_name_suffixes=false
meshes/generate_lods=false
meshes/create_shadow_meshes=false
gltf/embedded_image_handling=0
_subresources={"nodes":{"PATH:AnimationPlayer":{"optimizer/enabled":false}}}
"""


def make_project(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "project.godot").write_text("config_version=5\n")


def delete_outputs(folder: Path) -> None:
    """Keep only the models, the manifests and the FBX cache."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    for path in (folder / "rigs").iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif not path.name.endswith(".rig.toml"):
            path.unlink()


def change_first_model(folder: Path) -> None:
    path = min((folder / "models").glob("*.glb"))
    model = Glb(path)
    model.nudge(seed=time.time_ns())
    model.write(path)


def models_as_plain_project(folder: Path) -> None:
    make_project(folder / "models")


def models_as_project(folder: Path) -> None:
    models_as_plain_project(folder)
    for model in (folder / "models").glob("*.glb"):
        model.with_suffix(".glb.import").write_text(_IMPORT_FOR_BAKING)


def built_glbs_as_project(folder: Path) -> None:
    make_project(folder / "out")
    for path in (folder / "rigs").glob("*.glb*"):
        shutil.copy(path, folder / "out")


def rigs_as_project(folder: Path) -> None:
    make_project(folder / "rigs")
