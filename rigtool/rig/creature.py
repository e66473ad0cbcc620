"""Reading a figure as an animal: a line from tail to head, and the legs and wings along it."""

import numpy as np

from rigtool.maths.arrays import Floats, cross, length, unit
from rigtool.maths.axes import AXES
from rigtool.rig.body_map import ARM, LEG, SIDES, TOES, Anatomy, Confidence, Limb, LimbKind
from rigtool.rig.figure import BoneTree, Figure
from rigtool.rig.limbs import Strand, fit_leg, pick_head, tip_of
from rigtool.rig.symmetry import Symmetry

_UP = AXES["+Y"]
_SHORTEST_LIMB = 0.12
"""Of the figure's size. Ears and fangs are shorter."""
_NEAR_HIPS = 0.15
"""The top of the hierarchy is the hips, if it lies this near to the hind legs."""
_FEWEST_IN_LINE = 4


def find_up(figure: Figure, strands: list[Strand]) -> Floats:
    """Against the way that its long limbs hang, if that is plainly not down the scene's Y."""
    long = [strand.bones for strand in strands if strand.length > 0.6 * strands[0].length]
    both = long + [[figure.twins[bone] for bone in bones] for bones in long]
    rises = [unit(figure.rest[bones[0]] - tip_of(figure, bones)) for bones in both]
    mean: Floats = np.mean(rises or [_UP], axis=0)
    return unit(mean) if length(mean) > 0.8 and unit(mean)[1] < 0.5 else _UP


def standing_legs(figure: Figure, strands: list[Strand], up: Floats) -> list[Strand]:
    """The strands that reach down to the floor."""
    long = [strand for strand in strands if strand.length > _SHORTEST_LIMB * figure.size]
    heights = [np.append(figure.rest[s.bones] @ up, tip_of(figure, s.bones) @ up) for s in long]
    floor = min((each.min() for each in heights), default=0.0)
    return [
        strand
        for strand, each in zip(long, heights, strict=True)
        if each[-2:].min() - floor < 0.3 * (each.max() - floor)
        and each.max() - each[-1] > 0.15 * strand.length
    ]


def has_many_legs(figure: Figure, legs: list[Strand], up: Floats) -> bool:
    """Whether it stands on pairs that are far apart, which a person's legs and cape are not."""
    if len(legs) < 2:
        return False
    shortest = min(leg.length for leg in legs)

    def spread(points: Floats) -> float:
        return float(length(np.ptp(points - np.outer(points @ up, up), axis=0)))

    tops = figure.rest[[leg.bones[0] for leg in legs]]
    feet = figure.rest[[leg.bones[-1] for leg in legs]]
    return spread(tops) > 0.5 * shortest or (len(legs) > 2 and spread(feet) > shortest)


def creature_of(
    figure: Figure, tree: BoneTree, symmetry: Symmetry, strands: list[Strand], up: Floats
) -> Anatomy | None:
    legs = standing_legs(figure, strands, up)
    line = _longest_line(figure, tree)
    if len(line) < (2 if legs else _FEWEST_IN_LINE):
        return None
    lead = _headway(figure, tree, line, legs)
    line = line if lead >= 0 else line[::-1]
    forward = unit(figure.rest[line[-1]] - figure.rest[line[0]])

    def place(strand: Strand) -> int:
        """Where along the line it hangs."""
        above = [bone for bone in tree.lineage(strand.base) if bone in line]
        gaps = length(figure.rest[line] - figure.rest[strand.bones[0]])
        return line.index(above[0]) if above else int(gaps.argmin())

    legs.sort(key=lambda leg: float(figure.rest[leg.bones].mean(axis=0) @ forward))
    start = line.index(_top_of(tree, line))
    if legs and (
        place(legs[0]) < start
        or figure.gap(line[start], legs[0].bones[0]) > _NEAR_HIPS * figure.size
    ):
        start = place(legs[0])
    if not legs and start > 0.7 * len(line):  # it is rigged from the head down
        start = len(line) // 2
    # Beside four legs, only wings count: ears and horns are shorter.
    shortest = legs[0].length if legs[1:] else _SHORTEST_LIMB * figure.size
    others = [s for s in strands if s not in legs and s.length > shortest and s.bones[1:]]
    others = [strand for strand in others if start <= place(strand) < len(line) - 1]
    pairs = legs + others[:1]
    fore = (legs[1:] or others[:1])[-1:]
    end = max(start, place(fore[0])) if fore else start
    roles = {"Hips": line[start]} | ({"Spine2": line[end]} if end > start else {})
    if neck := line[end + 1 :]:
        from_tip = length(figure.rest[neck] - figure.rest[neck[-1]]) / figure.size
        roles["Head"] = pick_head(figure, tree, neck, (6 * from_tip).tolist())
        if not fore:  # the trunk of a snake or a fish runs all the way to its head
            end = max(start, line.index(roles["Head"]) - 1)
            roles |= {"Spine2": line[(start + end + 1) // 2]} if end > start else {}
        elif neck[0] != roles["Head"]:
            roles["Neck"] = neck[0]

    limbs, leftward = [], cross(up, forward)
    for strand in pairs:
        fit, is_leg = fit_leg(figure, strand), strand in legs
        bones = [fit.joints, fit.beyond()[:2] if is_leg else []]
        twins = [[symmetry.twins[bone] for bone in each] for each in bones]
        is_left = (figure.rest[bones[0]] - figure.rest[twins[0]]).sum(axis=0) @ leftward > 0
        kind: LimbKind = "leg"
        if not is_leg:
            kind = "wing" if not legs or strand.length > 0.8 * legs[0].length else "arm"
        names: tuple[str, ...] = ()
        if strand in fore:
            names = ARM
        elif strand is pairs[0]:
            names = (*LEG, *TOES)
        left, right = (bones, twins) if is_left else (twins, bones)
        for side, (joints, toes) in zip(SIDES, (left, right), strict=True):
            limbs.append(Limb(kind, side, joints, toes))
            roles |= {side + name: bone for name, bone in zip(names, joints + toes, strict=False)}
    is_plain = abs(lead) > 1
    evidence = "shape" if is_plain else "shape, with little to tell head from tail"
    spine, tail = line[start + 1 : end + 1], line[:start][::-1]
    confidence: Confidence = ("sure" if legs[1:] else "likely") if is_plain else "unsure"
    return Anatomy("creature", roles, spine, tail, limbs, confidence, evidence)


def _top_of(tree: BoneTree, line: list[int]) -> int:
    return min(line, key=lambda bone: len(tree.lineage(bone)))


def _longest_line(figure: Figure, tree: BoneTree) -> list[int]:
    """The longest way through the middle bones, leaving out the roots that only carry them."""
    middle = [bone for bone in tree.bones if bone not in figure.twins]
    if not middle:
        return []
    top = max(middle, key=tree.counts.__getitem__)
    while len(below := [b for b in tree.children[top] if tree.counts[b] > 1]) == 1:
        is_root = figure.is_bare(top) or length(figure.rest[top]) < 1e-3 * figure.size
        if not is_root or top in figure.flesh or below[0] in figure.twins:
            break
        top = below[0]
    ends = [b for b in tree.below(top) if b not in figure.twins and not _forks_off(figure, tree, b)]

    def furthest(start: int) -> list[int]:
        paths = (tree.path(start, end) for end in ends)
        return max(paths, key=lambda path: length(np.diff(figure.rest[path], axis=0)).sum())

    return furthest(furthest(top)[-1])


def _forks_off(figure: Figure, tree: BoneTree, bone: int) -> bool:
    """Whether it hangs from a limb, as something held does."""
    return any(above in figure.twins for above in tree.lineage(bone))


def _headway(figure: Figure, tree: BoneTree, line: list[int], legs: list[Strand]) -> float:
    """Above 0 if the line runs from tail to head. A head is heavier, and has jaws, eyes or ears."""
    along = np.cumsum([0.0, *length(np.diff(figure.rest[line], axis=0))])
    along /= along[-1] or 1.0
    in_legs = {bone for leg in legs for bone in tree.lineage(leg.bones[-1])}

    def looks(end: list[int]) -> Floats:
        extras = [c for b in end for c in tree.children[b] if c not in line and c not in in_legs]
        extras = [bone for bone in extras if figure.twins.get(bone) not in in_legs]
        own = end + [bone for extra in extras for bone in tree.below(extra)]
        told = max(figure.favour(bone, "Head") for bone in own)
        return np.array([told, len(extras), sum(map(figure.share, own))])

    rear, front = (np.array(line)[part].tolist() for part in (along < 0.3, along > 0.7))
    span = unit(figure.rest[line[-1]] - figure.rest[line[0]])
    lead = np.sign(np.round(looks(front) - looks(rear), 3)) @ [3.0, 1.0, 0.8] + span @ [0, 0.7, 0.7]
    if legs[1:]:  # rigs grow from the hips
        top = along[line.index(_top_of(tree, line))]
        bases = [along[line.index(leg.base)] for leg in legs if leg.base in line]
        lead += 0.8 * np.sign(np.round(np.mean(bases or [top]) - top, 2))
    return float(lead)
