"""The options of Godot's scene importer that can't move a bone. Any other is reported.

The names are those of Godot 4.6. A `*` stands for any text.
"""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct

from rigtool.godot.import_settings import LOOP_MODE, ImportSettings
from rigtool.godot.text import format_value

_SKIP = "import/skip_import"

# By the table that holds them: `[params]` itself, or a kind of thing in `_subresources`.
_HARMLESS = {
    "params": "_subresources nodes/root_name nodes/apply_root_scale nodes/use_node_type_suffixes"
    " meshes/ensure_tangents meshes/generate_lods meshes/create_shadow_meshes meshes/light_baking"
    " meshes/lightmap_texel_size meshes/force_disable_compression skins/use_named_skins"
    " animation/import_rest_as_RESET materials/extract* gltf/naming_version"
    " gltf/embedded_image_handling",
    # Some of these only tune an option that is judged below, and do nothing while it is off.
    "nodes": "generate/physics generate/occluder physics/shape_type physics/layer physics/mask"
    " physics/physics_material_override mesh_instance/* decomposition/* primitive/* occluder/*"
    " optimizer/max_* compression/page_size rest_pose/* retarget/*",
    "meshes": "save_to_file/* generate/shadow_meshes generate/lightmap_uv generate/lods lods/*",
    "materials": "use_external/*",
    "animations": "save_to_file/* slice_*",
}


class _Limited(Struct):
    """An option that is harmless at some values. `harm` is None where only Godot can tell."""

    harmless: tuple[Any, ...]
    harm: str | None = None


_STILL_TYPES = ("", "Node3D", "CharacterBody3D", "StaticBody3D", "AnimatableBody3D", "Area3D")
_LIMITED = {
    "importer": _Limited(("scene",), "doesn't import it as a scene"),
    "nodes/root_type": _Limited(_STILL_TYPES),
    "nodes/root_script": _Limited((None,)),
    "nodes/import_as_skeleton_bones": _Limited((False,), "makes every node a bone"),
    "import_script/path": _Limited(("",)),
    "node/node_type": _Limited(_STILL_TYPES),
    "node/script": _Limited((None,)),
    _SKIP: _Limited((False,), "leaves out bones or clips"),
    "generate/navmesh": _Limited((0, 1)),
    "physics/body_type": _Limited((0, 2), "makes it a rigid body, which falls off its bone"),
    "import_tracks/position": _Limited((0, 1), "drops every position track"),
    "import_tracks/rotation": _Limited((0, 1), "drops every rotation track"),
    "import_tracks/scale": _Limited((0, 1), "drops every scale track"),
    "rest_pose/load_pose": _Limited((0,), "changes the rest pose, which every blend starts from"),
    "retarget/bone_map": _Limited((None,), "renames bones and changes their rest pose"),
    "slices/amount": _Limited((0,), "cuts the clip into others, which have no tracks in the .bin"),
    "save_to_file/keep_custom_tracks": _Limited((False, "")),  # Godot writes "" for off
}


class Option(Struct):
    """One that is set to something not known to be harmless."""

    key: str
    value: Any
    owner: str
    """The node, mesh, material or clip that it is set on; empty for the whole model."""
    harm: str | None

    def __str__(self) -> str:
        owner = f" on {self.owner.removeprefix('PATH:')}" if self.owner else ""
        return f"{self.key}={format_value(self.value)}{owner}"


def doubtful_options(
    settings: ImportSettings, judged: Collection[str], carriers: Collection[str]
) -> Iterator[Option]:
    """`judged` are keys that the caller sees to. `carriers` are the nodes that points hang from."""
    needed = {*carriers, "Skeleton3D", "AnimationPlayer"}
    for kind, owner, table in _tables(settings):
        patterns = _HARMLESS.get(kind, "").split()
        for key, value in table.items():
            if key in judged or key == LOOP_MODE:
                continue
            if key == _SKIP and owner.removeprefix("PATH:").rpartition("/")[2] not in needed:
                continue  # a prop that the game does without
            if limited := _LIMITED.get(key):
                if value not in limited.harmless:
                    yield Option(key, value, owner, limited.harm)
            elif not any(fnmatchcase(str(key), pattern) for pattern in patterns):
                yield Option(str(key), value, owner, None)


def _tables(settings: ImportSettings) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for section in settings.sections:
        if section.tag == "remap" and "importer" in section.properties:
            yield "remap", "", {"importer": section.properties["importer"]}
    yield "params", "", settings.params
    for kind in settings.subresources():
        for owner in settings.subresources(kind):
            yield kind, str(owner), settings.subresources(kind, owner)
