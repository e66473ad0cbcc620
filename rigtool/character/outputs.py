"""The bytes of each file of a built character."""

from pathlib import Path

from rigtool.character.assemble import Character
from rigtool.character.constants import csharp_constants, gdscript_constants
from rigtool.character.ownership import MARK
from rigtool.character.runtime import RUNTIME_FOLDER, character_scripts
from rigtool.character.stamps import stamp
from rigtool.formats.sidecar import encode_sidecar
from rigtool.formats.skel import encode_skel
from rigtool.godot.scenes import playable_sections, scene_sections
from rigtool.godot.text import Section, format_sections, uid_of
from rigtool.godot.tree import tree_sections
from rigtool.rig.save import encode_glb


def render_outputs(character: Character) -> dict[Path, bytes]:
    """All but the `.import`, which Godot and the user edit too. The JSON comes first, so that
    after a crash its hashes show the rest to be stale."""
    project, sidecar, model = character.project, character.sidecar, character.model
    driver = f"{RUNTIME_FOLDER}/fighter.gd"
    resources = {
        project.tree: tree_sections(sidecar),
        project.scene: scene_sections(sidecar, model.skeleton, project.glb.name, project.tree.name),
        project.playable_scene: playable_sections(
            sidecar, project.scene.name, project.json.name, driver
        ),
    }
    files = {
        project.glb: encode_glb(model),
        project.bin: encode_skel(character.bake),
        project.joints: encode_skel(character.joints),
        **{path: _resource(path, sections) for path, sections in resources.items()},
        **character_scripts(project),
    }
    for path in project.constants():
        comment, write = (
            ("#", gdscript_constants) if path.suffix == ".gd" else ("//", csharp_constants)
        )
        files[path] = f"{comment} {MARK}\n{write(sidecar)}".encode()
    stamp(project, sidecar, model.document.side_files, files, resources)
    return {project.json: encode_sidecar(sidecar)} | files


def _resource(path: Path, sections: list[Section]) -> bytes:
    """Other scenes know this file by the uid that Godot gave it, so that stays."""
    if uid := uid_of(path, heading=r"\[gd_\w+ "):
        sections[0].attributes["uid"] = uid
    heading, _, body = format_sections(sections).partition("\n")
    return f"{heading}\n; {MARK}\n{body}".encode()
