import numpy as np
import pytest
from support.figures import BONES, MOVE, Figure
from support.rigs import turn

import rigtool
from rigtool.maths import quat
from rigtool.sources import Sources


def bvh_text(order="ZXY", size=100.0, z_up=False, sticks=False):
    """MOVE as mocap. With `sticks`, every bone lies along its own X when its angles are zero."""
    world = quat.to_matrix(np.array(turn("x", 90 * z_up)))
    figure, lines, rows = Figure(), ["HIERARCHY"], [[], []]
    for bone in BONES if sticks else ():
        child = next((offset for parent, offset in BONES.values() if parent == bone), (1, 0, 0))
        figure.axes[bone] = quat.swing(np.array([1.0, 0, 0]), np.array(child, float))

    def write(bone):
        is_root, offset = bone == "Hips", np.array(figure.locals({})[bone][0]) * size
        channels = [f"{a}position" for a in "XYZ" * is_root] + [f"{a}rotation" for a in order]
        lines.append(f"{'ROOT' if is_root else 'JOINT'} joint {len(lines)}\n{{")
        lines.append("\tOFFSET\t" + "\t".join(map(str, offset * (not is_root))))
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        for row, pose in zip(rows, MOVE, strict=True):
            place, rotation = figure.locals(*pose)[bone]
            m = (world if is_root else np.eye(3)) @ quat.to_matrix(np.array(rotation))
            i, j, k = ("XYZ".index(axis) for axis in order)
            sign = 1 if (j - i) % 3 == 1 else -1
            first = np.arctan2(-sign * m[j, k], m[k, k])
            second = np.arctan2(sign * m[i, k], np.hypot(m[j, k], m[k, k]))
            left = quat.to_matrix(np.array(turn(order[0].lower(), -np.degrees(first)))) @ m
            third = np.arctan2(sign * left[j, i], left[j, j])
            row += [*(world @ place * size if is_root else ()), *np.degrees([first, second, third])]
        for child in (children := [b for b, (parent, _) in BONES.items() if parent == bone]):
            write(child)
        lines.append("}" if children else "End Site { OFFSET 0 0 0 }\n}")

    write("Hips")
    motion = ["MOTION", "Frames:\t2", "Frame Time: 1.0", *(" ".join(map(str, r)) for r in rows)]
    return "\r\n".join([*lines, *motion, ""])


@pytest.mark.parametrize(
    "style",
    [{}, {"order": "XYZ", "size": 0.4}, {"order": "ZYX", "z_up": True}, {"sticks": True}],
    ids=str,
)
def test_nameless_bvh_is_a_clip_file_like_any_other(style, tmp_path):
    (mocap := tmp_path / "Big Move.BVH").write_bytes(bvh_text(**style).encode())
    target = Figure("unreal", seed=3)
    sources = Sources(repairs=rigtool.Repairs(contacts="none"))
    model = sources.load_character(target.skinned().save(tmp_path / "hero.glb"), [mocap], {})
    assert [(clip.name, clip.duration_s) for clip in model.clips] == [("big_move", 1)]
    for time_s, pose in enumerate(MOVE):
        found, wanted = target.read(model, time_s), target.pose(*pose)
        for bone in ("Head", "LeftHand", "RightHand", "RightFoot", "LeftToeBase"):
            assert found[bone][:3, 3] == pytest.approx(wanted[bone][:3, 3], abs=0.02), bone


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ("Zrotation", "Wrotation", "CHANNELS needs", 5),
        ("OFFSET\t0.0", "OFFSET\t0,5", "'0,5' is not a number", 4),
        ("OFFSET\t0.0", "OFFSET\tnan", "NaN", 4),
        ("Frames:\t2", "Frames: 900", "ends after 2 of 900", None),
        ("Time: 1.0", "Time: 1e9", "the limit is 3,600", None),
    ],
)
def test_a_damaged_bvh_file_is_refused_at_its_line(old, new, cause, line, tmp_path):
    (mocap := tmp_path / "a.bvh").write_bytes(bvh_text().replace(old, new, 1).encode())
    with pytest.raises(rigtool.InputError, match=cause) as raised:
        Sources().load(mocap)
    assert line in (None, raised.value.line)
