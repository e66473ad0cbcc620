import shutil

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw
from support.oracle import Oracle

import rigtool
from rigtool.formats.sidecar import Hitbox, Reach, State
from rigtool.manifest.load import load_project
from rigtool.rig.sampler import pose_matrices
from rigtool.viewer.lettering import Phrase, spelled, write
from rigtool.viewer.meshes import load_look
from rigtool.viewer.raster import Canvas, fragments
from rigtool.viewer.sheet import BANNER
from rigtool.viewer.simplify import SHEET_DETAIL, simplify
from rigtool.viewer.stage import load_stage
from rigtool.viewer.stills import BACKGROUND, HIT, HURT, INVULNERABLE, Stills
from rigtool.viewer.strips import Strip, choose_ticks, plan_sheet


def still(manifest, move, tick, view):
    """One picture, and a function from game metres to its pixels."""
    stage = load_stage(load_project(manifest), None)
    [(entry, _)] = plan_sheet(stage, move, 1)
    stills = Stills(stage, load_look(stage.model, [], []), [Strip(entry, [tick])], view)
    [picture] = stills.draw(Strip(entry, [tick]))
    axes = {"side": [2, 1, 0], "front": [0, 1, 2]}[view]
    camera = stills.cameras[entry.name]
    return np.asarray(picture).astype(int), lambda m: camera.pixels(
        np.asarray(m)[..., axes] * [1, -1, 1]
    )[..., :2]


def test_fragments_are_the_pixel_centres_inside_each_triangle():
    corners = np.random.default_rng(1).uniform(-10, 40, (200, 3, 3))
    centres = np.array([(x + 0.5, y + 0.5, 1) for y in range(20) for x in range(30)])
    [(triangles, pixels, shares)] = fragments(corners, 30, 20)
    for index, triangle in enumerate(corners):
        wanted = np.linalg.solve(np.vstack([triangle.T[:2], np.ones(3)]), centres.T)
        inside = np.flatnonzero((wanted >= 0).all(axis=0))
        assert pixels[triangles == index].tolist() == inside.tolist()
        assert shares[:, triangles == index] == pytest.approx(wanted[:, inside], abs=1e-4)


def test_a_capsule_covers_its_area():
    canvas = Canvas(100, 60, (0, 0, 0))
    canvas.draw_capsule(np.array([30, 30]), np.array([70, 30]), 10, (1, 1, 1), 1)
    canvas.draw_capsule(np.array([-90, 30]), np.array([-70, 30]), 10, (1, 1, 1), 1)
    assert canvas.pixels[..., 0].sum() == pytest.approx(40 * 20 + np.pi * 100, rel=0.005)


def test_materials(swatches):
    path, wanted = swatches
    picture, to_pixels = still(path, None, 0, "front")
    for middle, colour in wanted:
        x, y = to_pixels(middle).astype(int)
        assert picture[y, x] == pytest.approx(colour or BACKGROUND, abs=2)


def test_the_body_and_the_hitbox_are_where_the_files_say(kicker):
    path = kicker()
    picture, to_pixels = still(path, "kick", 16, "side")
    vertices = to_pixels(Oracle(path.with_name("hero.glb")).vertices("kick", 16 / 60) * 1.5)
    x, y = vertices.astype(int).T
    drawn = (picture != BACKGROUND).any(axis=2)
    assert np.any([drawn[y + dy, x + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1)], axis=0).all()
    assert (picture == BACKGROUND).all(axis=2).mean() > 0.6

    baked = rigtool.BakedCharacter(path.with_name("hero.json"))
    (playhead := baked.playhead()).seek("kick", 16)
    [hit] = baked.hitboxes(playhead)
    rim = np.argwhere((picture == HIT).all(axis=2))[:, ::-1] + 0.5
    radius = np.ptp(to_pixels([hit.a, hit.a + np.array([0, hit.radius, 0])])[:, 1])
    assert len(rim) > 5
    assert np.hypot(*(rim - to_pixels(hit.a)).T) == pytest.approx(radius, abs=1)


@pytest.mark.parametrize(("tick", "colours"), [(1, []), (2, [INVULNERABLE]), (19, [HIT]), (20, [])])
def test_windows_colour_their_own_ticks(kicker, tick, colours):
    picture, _ = still(kicker(), "kick", tick, "side")
    assert [c for c in (HIT, INVULNERABLE) if (picture == c).all(axis=2).any()] == colours


def test_ticks_hold_the_reach_and_the_window_and_never_repeat():
    hits, reach = [Hitbox("", 0, 0, 1, 15, 5)], Reach("", 16, 1)
    assert choose_ticks(State([], 42, "none", hits=hits, reach=reach), 6) == [0, 7, 15, 16, 19, 30]
    for frames in range(1, 30):
        for cells in (1, 2, 6, 12, 40):
            ticks = choose_ticks(State([], frames, "none", hits=hits, reach=reach), cells)
            assert ticks == sorted(set(ticks) & set(range(frames)))
            assert len(ticks) == min(frames, cells)


def test_what_a_sheet_shows(kicker, manifest):
    path = kicker()
    assert list(rigtool.preview(path, sheet=True).ticks) == ["kick"]
    report = rigtool.preview(path, sheet="run", cells=2, view="top")
    assert report.output.name == "hero_run_sheet.png"
    assert len(report.ticks["run"]) == 2
    with Image.open(report.output) as image:
        assert image.format == "PNG"
    assert list(rigtool.preview(manifest(name="bare"), sheet=True).ticks) == ["Idle"]


@pytest.mark.parametrize(("tick", "is_raised"), [(4, False), (5, True), (8, False)])
def test_a_hurtbox_is_drawn_only_while_it_is_on(manifest, tick, is_raised):
    path = manifest(
        "[moves.jab]\nhurtboxes = [{ on = 'guard', start = 5, ticks = 3 }]\n"
        "[[hurtboxes]]\nname = 'guard'\nbone = 'Head'\nradius = 0.4\nenabled = false"
    )
    picture, _ = still(path, "jab", tick, "side")
    assert (picture == HURT).all(axis=2).any() == is_raised


def test_each_gait_and_an_invulnerable_tick_are_shown(reviewed, tmp_path):
    def ticks(name, **more):
        return rigtool.preview(reviewed, sheet=name, out=tmp_path, **more).ticks

    assert list(ticks("Move", cells=1)) == ["Move", "Move/run"]
    assert {10, 11} & set(ticks("roll", cells=6)["roll"])
    assert 22 in ticks("twice", cells=9)["twice"]


def test_the_picture_says_that_it_is_stale_or_partial(reviewed, tmp_path, monkeypatch):
    path = shutil.copytree(reviewed.parent, tmp_path / "copy") / reviewed.name

    def has_banner(sheet):
        with Image.open(rigtool.preview(path, sheet=sheet, cells=1).output) as image:
            return image.getpixel((1, 1)) == BANNER

    monkeypatch.setattr("rigtool.viewer.strips.MOST_CELLS", 2)
    assert not has_banner("kick")
    assert has_banner(True)
    path.write_text(path.read_text("utf-8").replace("ticks = 40", "ticks = 41"), "utf-8")
    assert has_banner("kick")


def test_letters_are_drawn_or_spelled_and_never_boxes():
    assert spelled("coupe\u0301 удар\n斬") == "coupé удар \\u65ac"
    drawn = set()
    for letter in "éèжλ斬撃":
        image = Image.new("RGB", (80, 20))
        write(ImageDraw.Draw(image), 0, 15, [Phrase(letter, HIT)], 80)
        drawn.add(image.tobytes())
    assert len(drawn) == 6


def test_a_hitbox_on_the_body_is_plain_to_see(reviewed):
    picture, to_pixels = still(reviewed, "twice", 5, "front")
    hero = rigtool.BakedCharacter(reviewed.with_suffix("").with_suffix(".json"))
    middle = hero.points([hero.layer("twice", 5)])[hero.sidecar.states["twice"].hits[0].a]
    x, y = to_pixels(middle).astype(int)
    assert picture[y, x, 0] > 170
    assert picture[y, x, 1:].max() < 85


def finer(mesh, cuts):
    """The same surface, with each triangle cut into a grid of them."""
    grid = [(i, j) for i in range(cuts + 1) for j in range(cuts + 1 - i)]
    ups = [[(i, j), (i + 1, j), (i, j + 1)] for i, j in grid]
    downs = [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i, j in grid]
    small = [list(map(grid.index, each)) for each in ups + downs if set(each) <= set(grid)]
    shares = np.array([(cuts - i - j, i, j) for i, j in grid], np.float32) / cuts

    def mixed(values):
        return None if values is None else np.concatenate(shares @ values[mesh.triangles])

    part, count = mesh.part, len(mesh.triangles) * len(grid)
    dense = np.zeros((len(part.slots), len(part.bones)), np.float32)
    np.add.at(dense, (np.arange(len(dense))[:, None], part.slots), part.weights)
    slots = np.tile(np.arange(len(part.bones)), (count, 1))
    return replace(
        mesh,
        part=replace(part, positions=mixed(part.positions), slots=slots, weights=mixed(dense)),
        triangles=np.concatenate(np.arange(0, count, len(grid))[:, None, None] + small),
        **{name: mixed(getattr(mesh, name)) for name in ("normals", "uvs", "colours")},
    )


def test_a_simplified_body_looks_the_same(reviewed):
    stage = load_stage(load_project(reviewed), None)
    look, rest = load_look(stage.model, [], []), pose_matrices(stage.model.skeleton)
    assert simplify(look.meshes, rest, SHEET_DETAIL) is look.meshes
    fine = [finer(mesh, 12) for mesh in look.meshes]
    coarse = simplify(fine, rest, SHEET_DETAIL)
    assert sum(len(mesh.triangles) for mesh in coarse) < SHEET_DETAIL.most_triangles
    [strip] = plan_sheet(stage, "kick", 1)
    stills = Stills(stage, look, [strip], "side")
    whole = np.asarray(next(stills.draw(strip))).astype(int)
    look.meshes[:] = coarse  # with the same camera
    merged = np.asarray(next(stills.draw(strip)))
    assert 0 < (np.abs(whole - merged).max(axis=2) > 40).mean() < 0.01
