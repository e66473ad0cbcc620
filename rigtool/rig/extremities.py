"""The lesser bones of a body whose limbs are known: fingers, heels, twist bones and a tail."""

from collections.abc import Iterable

from rigtool.maths.arrays import Floats, cross, length, unit
from rigtool.rig.body_map import Limb
from rigtool.rig.figure import BoneTree

_AFTER_THUMB = ("Index", "Middle", "Ring", "Pinky")


def longest_run(tree: BoneTree, top: int) -> list[int]:
    run = [top]
    while below := tree.children[run[-1]]:
        run.append(max(below, key=lambda bone: (tree.counts[bone], tree.reach[bone])))
    return run


def find_fingers(tree: BoneTree, positions: Floats, hand: int) -> dict[str, int]:
    """By the ends of their standard names, such as `Index1`. The thumb is the furthest back."""

    def from_wrist(bone: int) -> float:
        return float(length(positions[bone] - positions[hand]))

    def runs(top: int) -> list[list[int]]:
        forks = [child for child in tree.children[top] if tree.children[child]]
        if forks[1:]:  # a palm bone that carries several
            return [run for child in forks for run in runs(child)]
        return [longest_run(tree, top)]

    def knuckles(run: list[int]) -> list[int]:
        """Without a bone that lies in the palm."""
        is_in_palm = run[2:] and from_wrist(run[0]) < 0.55 * from_wrist(run[1])
        return run[1:] if is_in_palm else run

    found = [run for child in tree.children[hand] for run in runs(child)]
    found = [run for run in found if run[1:]] or (found if found[2:] else [])
    if not 2 <= len(found) <= 6:
        return {}
    seconds = positions[[run[:2][-1] for run in found]] - positions[hand]
    thumb = found[int((seconds @ seconds.mean(axis=0)).argmin())]
    others = [knuckles(run) for run in found if run is not thumb]
    # The index finger is at the thumb's end of the row of knuckles.
    row = positions[[run[0] for run in others]]
    ahead = unit(row.mean(axis=0) - positions[hand])
    aside = positions[thumb[:2]].mean(axis=0) - row.mean(axis=0)
    others.sort(key=lambda run: -float(positions[run[0]] @ (aside - ahead * (aside @ ahead))))
    named = zip(("Thumb", *_AFTER_THUMB), (thumb, *others), strict=False)
    return {f"{name}{n}": bone for name, run in named for n, bone in enumerate(run[:4], 1)}


def find_twists(positions: Floats, limb: Limb, candidates: Iterable[int]) -> dict[int, int]:
    """Those of the candidates that lie along the limb's upper or middle bone."""
    bones, twists = list(candidates), dict[int, int]()
    if not bones:
        return twists
    for start, end in zip(limb.joints, limb.joints[1:], strict=False):
        span = positions[end] - positions[start]
        offsets = (positions[bones] - positions[start]) / (length(span) or 1.0)
        along, aside = offsets @ unit(span), length(cross(offsets, unit(span)))
        is_on = (along > -0.05) & (along < 1.02) & (aside < 0.15)
        twists |= {bone: start for bone, on in zip(bones, is_on, strict=True) if on}
    return twists


def find_heel(tree: BoneTree, positions: Floats, leg: Limb) -> int | None:
    """A bone on the foot that lies further from the toes than the ankle does."""
    if not leg.toes or leg.joints[-1] not in tree.parents:
        return None
    knee, ankle, toe = positions[[*leg.joints[-2:], leg.toes[0]]]
    down = unit(ankle - knee)
    ahead = toe - ankle - down * ((toe - ankle) @ down)
    below = tree.children[leg.joints[-1]]
    return next((bone for bone in below if (positions[bone] - ankle) @ ahead < 0), None)


def find_tail(tree: BoneTree, hips: int, taken: set[int]) -> list[int]:
    """The longest run from the hips that is not one of a pair, and carries none of `taken`."""
    tops = [b for b in tree.children.get(hips, []) if taken.isdisjoint(tree.below(b))]
    runs = [longest_run(tree, top) for top in tops if tree.children[top]]

    def has_twin(run: list[int]) -> bool:
        reach = tree.reach[run[0]]
        return sum(abs(tree.reach[other[0]] - reach) < 0.05 * reach for other in runs) > 1

    return max((r for r in runs if not has_twin(r)), key=lambda r: tree.reach[r[0]], default=[])
