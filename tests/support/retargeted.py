"""The corpus's clip packs on its bodies, measured by `footwork`."""

from pathlib import Path

import numpy as np

import rigtool
from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.save import encode_glb
from rigtool.sources import Sources
from support.footwork import USUAL, Actor, measure, roughness

BODIES = {
    "Y Bot": "ybot/bot_y.glb",
    "Manki": "sloparena/manki.glb",
    "Knight": "knight/Knight.glb",
    "platformer": "platformer/player.glb",
}
PACKS = ("rootpack/character-animations-pack.glb", "ual/AnimationLibrary_Godot_Standard.gltf")
MESHLESS_HEIGHT = 1.8
LIMITS = {"slide": 0.01, "floor": 0.005, "grip": 0.02, "jolt": 1.5}
LEAST_JOLT = 1e-4


def write_glb(source: Path, path: Path) -> Path:
    path.write_bytes(encode_glb(Sources().load(source)))
    return path


def actor_of(path: Path) -> Actor:
    model = Sources().load(path)
    names = {role: model.skeleton.names[n] for role, n in find_anatomy(model).roles.items()}
    return Actor(path, names, height=None if model.document.items("meshes") else MESHLESS_HEIGHT)


def retargeted(body: Path, packs: list[Path], contacts: str, path: Path) -> Actor:
    """With the body's idle first, and then the clips of the packs."""
    own = len(Sources().load(body).clips)
    model = Sources(repairs=rigtool.Repairs(contacts=contacts)).load_character(body, packs, {})
    model.clips[:own] = [clip for clip in model.clips[:own] if clip.name.lower() == "idle"]
    path.write_bytes(encode_glb(model))
    actor = actor_of(path)
    actor.floor = actor.lowest(actor.play(0, 1), "LeftFoot", "RightFoot")[0] * actor.height
    return actor


def open_packs(corpus: Path, folder: Path) -> tuple[list[Path], list]:
    """As GLBs, and (pack, name, actor, played) for each of their clips. FBX needs Blender."""
    fbx = sorted(corpus.joinpath("ybot-fbx").glob("*.fbx"))
    files = [*map(corpus.joinpath, PACKS), *(path for path in fbx if path.stem != "Y Bot")]
    Sources().fetch(files)
    packs = [write_glb(file, folder / f"pack{n}.glb") for n, file in enumerate(files)]
    clips = [
        (pack, name, source, source.play(index).astype(np.float32))
        for pack in packs
        for source in [actor_of(pack)]
        for index, name in enumerate(source.oracle.clips)
    ]
    return packs, clips


def measure_body(body: Path, packs: list[Path], clips: list, folder: Path, definitions=(USUAL,)):
    """For each clip, its name and a figure for each of `LIMITS`."""
    plain, held = (
        retargeted(body, packs, contacts, folder / f"{contacts}.glb")
        for contacts in ("none", "all")
    )
    joints = list(held.names)
    for index, (_, name, source, theirs) in enumerate(clips, 1):
        before, after = (each.play(index, theirs.shape[1]) for each in (plain, held))
        own = () if name.startswith("Swim") else definitions  # a swimmer has no floor
        found = measure(source, theirs, held, after, own, whole_skin=False)
        jolts = roughness(held, after, joints) / roughness(plain, before, joints).clip(LEAST_JOLT)
        figures = found.slide, found.off_floor, found.grip, jolts.max()
        yield name, dict(zip(LIMITS, figures, strict=True))
