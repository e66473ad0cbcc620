"""Where Python puts a built character's points, for each pose that Godot is to record."""

import numpy as np

from rigtool.maths.arrays import Floats
from rigtool.playback.playhead import Playhead
from rigtool.playback.reader import BakedCharacter
from rigtool.verification.bare_tree import expected_crossings, expected_runs
from rigtool.verification.compare import Kind, Stretch
from rigtool.verification.fight import Step
from rigtool.verification.plan import LOOK_EVERY, Drive, Plan


def expected_stretches(hero: BakedCharacter, plan: Plan, fight: list[Step]) -> list[Stretch]:
    """In the order of the recording."""
    stretches = [Stretch("fade", *each) for each in expected_crossings(hero, plan.tree)]
    stretches += [Stretch("plain", *each) for each in expected_runs(hero, plan.tree)]
    playhead = hero.playhead()
    for drive in plan.drives:
        kind: Kind = "fade" if drive.is_fade else "blend"
        stretches.append(Stretch(kind, drive.label, _twice(_driven(hero, playhead, drive))))
    if looks := [step.result["points"] for step in fight if step.call == "look"]:
        poses = np.reshape(looks, (len(looks), -1, 3))
        stretches.append(Stretch("fight", "the random fight", _twice(poses), LOOK_EVERY))
    return stretches


def _driven(hero: BakedCharacter, playhead: Playhead, drive: Drive) -> Floats:
    playhead.seek(drive.source, drive.start)
    playhead.blend = drive.at
    recipes = []
    for tick in range(drive.ticks):
        playhead.advance()
        if tick == 0 and drive.to is not None:
            playhead.play(drive.to)
        recipes.append(playhead.recipe())
    return hero.all_points(recipes)


def _twice(poses: Floats) -> Floats:
    """(ticks, 2, points, 3): the driver is recorded by its bones, and by its reader's points."""
    return np.broadcast_to(poses[:, None], (len(poses), 2, *poses.shape[1:]))
