"""The lesser bones of a body whose limbs are known: heels, twist bones and a tail."""

from collections.abc import Iterable

from rigtool.maths.arrays import Floats, cross, length, unit
from rigtool.rig.body_map import Limb
from rigtool.rig.figure import BoneTree


def longest_run(tree: BoneTree, top: int) -> list[int]:
    run = [top]
    while below := tree.children[run[-1]]:
        run.append(max(below, key=lambda bone: (tree.counts[bone], tree.reach[bone])))
    return run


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
