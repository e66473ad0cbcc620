"""Print the tables of docs/contacts.md: `python tests/measure_footwork.py [ours|godot]`.

Needs RIGTOOL_CORPUS, Blender for the FBX files, and for `godot`, GODOT.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from support.footwork import SIDES, Actor, find_plants, grip_of, slide_of
from support.retargeted import BODIES, LIMITS, actor_of, measure_body, open_packs, write_glb

from rigtool.rig.anatomy import find_anatomy
from rigtool.rig.spelling import spell_bone, spell_clip
from rigtool.sources import Sources

CORPUS = Path(os.environ["RIGTOOL_CORPUS"])
JOINTS = [s + part for s in SIDES for part in ("Leg", "Foot", "ToeBase", "ForeArm", "Hand")]

_LIMBS = {"Arm": "UpperArm", "ForeArm": "LowerArm", "UpLeg": "UpperLeg", "Leg": "LowerLeg"}
_LIMBS |= {"ToeBase": "Toes", "Shoulder": "Shoulder", "Hand": "Hand", "Foot": "Foot"}
PROFILE = {side + ours: side + theirs for side in SIDES for ours, theirs in _LIMBS.items()}
PROFILE |= {name: name for name in ("Hips", "Neck", "Head")}


def show(label: str, rows: list[tuple[str, dict[str, float]]]) -> None:
    print(f"{label}, {len(rows)} clips")
    for figure in rows[0][1]:
        values = {clip: own[figure] for clip, own in rows if own[figure]}
        over = sorted((c for c in values if values[c] > LIMITS[figure]), key=values.get)[::-1]
        shown = np.array([*values.values()] or [0]) * (1 if figure == "jolt" else 100)
        print(
            f"  {figure}: mean {shown.mean():.2f}, worst {shown.max():.2f}, {len(over)} over",
            *over[:8],
            sep=" | ",
            flush=True,
        )


def measure_ours(folder: Path, packs: list[Path], clips: list) -> None:
    for label, body in BODIES.items():
        show(f"rigtool on {label}", list(measure_body(CORPUS / body, packs, clips, folder)))


class Played:
    """Stands in for an Actor, given the (F, joints, 3) positions that Godot wrote."""

    def __init__(self, actor: Actor) -> None:
        self.height, self.has = actor.height, actor.has

    def path(self, positions: np.ndarray, role: str) -> np.ndarray:
        return positions[:, JOINTS.index(role)] / self.height


def bone_map(path: Path) -> dict[str, str]:
    model = Sources().load(path)
    anatomy, skeleton = find_anatomy(model), model.skeleton
    bones = {PROFILE[role]: node for role, node in anatomy.roles.items() if role in PROFILE}
    spine = [*anatomy.spine[:-1][:2], anatomy.spine[-1]]
    bones |= zip(("Spine", "Chest", "UpperChest"), spine, strict=False)
    if (root := skeleton.parents[bones["Hips"]]) in skeleton.joints:
        bones["Root"] = root
    return {role: spell_bone(skeleton.names[node]) for role, node in bones.items()}


def measure_godot(folder: Path, packs: list[Path], clips: list) -> None:
    bodies = [
        write_glb(CORPUS.joinpath(file), folder / f"{name}.glb") for name, file in BODIES.items()
    ]
    job = {
        "maps": {path.name: bone_map(path) for path in bodies + packs},
        "bodies": [path.name for path in bodies],
        "packs": [path.name for path in packs],
        "joints": [PROFILE[joint] for joint in JOINTS],
    }
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    (folder / "project.godot").write_text("config_version=5\n", encoding="utf-8")
    shutil.copy(Path(__file__).parents[1] / "benchmarks/peers/bone_map.gd", folder)
    godot = [os.environ["GODOT"], "--headless", "--quiet", "--path", str(folder)]
    script, free_ports = ["--script", "bone_map.gd", "--"], ["--lsp-port", "0", "--dap-port", "0"]
    home = {f"XDG_{kind}_HOME": str(folder / ".home") for kind in ("CONFIG", "DATA", "CACHE")}
    for step in ([*script, "map"], ["--import", *free_ports], [*script, "play"]):
        subprocess.run([*godot, *step], check=True, timeout=600, env=os.environ | home)
    for body in bodies:
        paths, rows = json.loads(Path(f"{body}.json").read_text(encoding="utf-8")), []
        actor = Played(actor_of(body))
        for pack, name, source, theirs in clips:
            flat = paths[f"{pack.name}/{spell_clip(name)}"]
            ours = np.reshape(flat, (-1, len(JOINTS), 3))[: theirs.shape[1]]
            slide = slide_of(actor, ours, *find_plants(source, theirs))
            rows.append((name, {"slide": slide, "grip": grip_of(source, theirs, actor, ours)}))
        show(f"Godot on {body.stem}", rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        packs, clips = open_packs(CORPUS, Path(scratch))
        for name, run in (("godot", measure_godot), ("ours", measure_ours)):
            if name in (sys.argv[1:] or [name]):
                run(Path(scratch), packs, clips)


if __name__ == "__main__":
    main()
