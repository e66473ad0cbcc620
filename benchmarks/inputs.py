"""The sets of characters that cases run on, each made once a run."""

import json
import shutil
from collections.abc import Callable
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path

from tools import HOME, REPO, JobError, from_environment
from variants import Glb

FOLDER = HOME / "inputs"
FIGHTER = REPO / "fixtures/fighter.glb"
MANKI, BUNNY, KNIGHT = "sloparena/manki.glb", "sloparena/bunny.glb", "knight/Knight.glb"
# Every peer reads these: skinned, animated, uncompressed and in one file.
CAST = (
    MANKI,
    BUNNY,
    KNIGHT,
    "ybot/bot_y.glb",
    "master/master-character.glb",
    "soldier/Soldier.glb",
    "platformer/player.glb",
    "wolf/Wolf.glb",
    "robot/RobotExpressive.glb",
    "cesiumman/CesiumMan.glb",
)


def corpus(name: str) -> Path:
    return Path(from_environment("RIGTOOL_CORPUS"), name).resolve()


def _copy(folder: Path, *models: Path) -> None:
    for model in models:
        shutil.copyfile(model, folder / model.name.lower())


def _crowd(folder: Path, count: int) -> None:
    for number in range(count):
        source = corpus(CAST[number % len(CAST)])
        model = Glb(source)
        model.nudge(seed=number)
        model.write(folder / f"c{number:02}_{source.stem.lower().replace('-', '_')}.glb")


GROWTHS = {"states": 50, "clips": 28, "bones": 50, "ticks": 600, "vertices": 100_000}
"""What the demo fighter is given more of, and about how many it has before the tenfold."""


def _grown(what: str, count: int, folder: Path) -> None:
    model = Glb(FIGHTER)
    if what == "clips":
        model.repeat_clips(count // len(model.clips))
    elif what == "bones":
        model.add_bones(count - len(model.json["skins"][0]["joints"]))
    elif what == "ticks":
        model.lengthen_clip("slash", count // 60)
    elif what == "vertices":
        model.repeat_vertices(count // model.vertices)
    model.write(folder / f"{what}_{count}.glb")


SETS: dict[str, Callable[[Path], None]] = {
    "none": _copy,
    "small": lambda folder: _copy(folder, FIGHTER),
    "Manki": lambda folder: _copy(folder, corpus(MANKI)),
    "Knight": lambda folder: _copy(folder, corpus(KNIGHT)),
    "two": lambda folder: _copy(folder, corpus(MANKI), corpus(BUNNY)),
    "ten": lambda folder: _crowd(folder, 10),
    "twenty": lambda folder: _crowd(folder, 20),
    "fifty": lambda folder: _crowd(folder, 50),
    **{
        f"{count} {what}": partial(_grown, what, count)
        for what, few in GROWTHS.items()
        for count in (few, 10 * few)
    },
}


@cache
def models(name: str) -> list[Path]:
    folder = FOLDER / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        SETS[name](folder)
    except FileNotFoundError as error:
        raise JobError(f"{error.filename} is missing") from error
    return sorted(folder.iterdir())


@cache
def manifest(model: Path) -> str:
    """A manifest for a folder beside `models/`: Manki's own kit, or else a state and a move."""
    clips = [clip["name"] for clip in Glb(model).clips if "name" in clip]
    lines = [f'name = "{model.stem}"', f'source = "../models/{model.name}"']
    what, _, count = model.stem.partition("_")
    if model.stem == "manki":
        lines += _manki_kit(clips)
    elif what in GROWTHS:
        lines += _grown_kit(what, int(count), clips)
    elif clips:
        idle = min(clips, key=lambda clip: ("idle" not in clip.lower(), len(clip)))
        lines += [_state("Rest", idle, loop="idle" in idle.lower()), _move("strike", clips[0], 30)]
    return "\n".join(lines) + "\n"


def _manki_kit(clips: list[str]) -> list[str]:
    kits = json.loads(corpus("sloparena/kits.json").read_text())
    kit = kits["manki"]
    lines = [f"visual_scale = {kit['visual_scale']}"]
    lines += [_state(clip.title(), clip, loop=clip in ("idle", "run")) for clip in kit["base"]]
    for stages in kit["moves"].values():
        for stage in stages:
            # The kit names clips that the GLB lacks; a real attack stands in for them.
            clip = stage["clip"] if stage["clip"] in clips else "spell_lmb_1"
            lines.append(_move(stage["clip"].removeprefix("spell_"), clip, stage["ticks"]))
    for bone, radius in kits["hurtboxes"]:
        lines.append(f'[[hurtboxes]]\nbone = "{bone}"\nradius = {radius}')
    return lines


def _grown_kit(what: str, count: int, clips: list[str]) -> list[str]:
    """Every fourteenth state is a hit state, which all the others have a transition to."""
    ticks = count if what == "ticks" else 60
    lines = [_state("Idle", "idle", loop=True), _move("strike", "slash", ticks)]
    lines += [f'hits = [{{ start = {ticks // 4}, ticks = {ticks // 2}, bone = "RightHand" }}]']
    if what == "states":
        for number, clip in enumerate(islice(cycle(clips), count - 2)):
            lines.append(_state(f"S{number}", clip, loop=clip in ("idle", "run")))
    return lines


def _state(name: str, clip: str, *, loop: bool) -> str:
    return f'[states.{name}]\nclip = "{clip}"\nloop = {json.dumps(loop)}'


def _move(name: str, clip: str, ticks: int) -> str:
    return f'[moves.{name}]\nclip = "{clip}"\nticks = {ticks}'
