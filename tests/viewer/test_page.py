"""The page in real Chromium. Every test also fails on a console message or a request."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import BODY_ALONE, picture, pixels_of, press
from support.oracle import Oracle
from support.rigs import Rig, humanoid, turn
from support.tools import SWORD

import rigtool
from rigtool.formats.skel import encode_skel


def box(xy):
    return np.array([*xy.min(axis=0), *xy.max(axis=0)])


def drawn_box(page):
    return box(np.argwhere(picture(page)[..., 3] > 60)[:, ::-1] + 0.5)


@pytest.mark.parametrize("keys", ["", "root_bone = true\napply_transforms = true\n"])
def test_draws_the_body_where_an_independent_reader_skins_it(show, kicker, keys):
    path = kicker()
    vertices = Oracle(path.with_name("hero.glb")).vertices("kick", 16 / 60) * 1.5
    page = show(kicker(keys), "move=kick&tick=16", BODY_ALONE)
    for view in "1234":
        press(page, view)
        assert drawn_box(page) == pytest.approx(box(pixels_of(page, vertices)), abs=2)


def test_the_slider_moves_the_shapes_to_the_values_of_the_bin(show, kicker):
    path = kicker()
    baked = rigtool.BakedCharacter(path.with_name("hero.json"))
    page, playhead = show(path, "move=kick&view=side", "mcgpx"), baked.playhead()
    page.get_by_text("Shapes on this tick").click()
    for tick, hits in ((0, 0), (14, 0), (15, 1), (19, 1), (20, 0), (39, 0)):
        page.locator("#slider").fill(str(tick))
        playhead.seek("kick", tick)
        hurt, shown = baked.hurtboxes(playhead), page.evaluate("rigtool.shapes()")
        assert len(shown) == 2 + hits
        for shape, wanted in zip(shown, hurt + baked.hitboxes(playhead), strict=True):
            assert [shape["a"], shape["b"]] == [wanted.a.tolist(), wanted.b.tolist()]
            assert shape["radius"] == wanted.radius
        rims = [e + s * c.radius for c in hurt for e in (c.a, c.b) for s in (-1, 1)]
        assert drawn_box(page) == pytest.approx(box(pixels_of(page, rims)), abs=1.5)
        expect(page.locator("#shapes td").nth(2)).to_have_text(f"{hurt[0].a[1]:.3f}")


def test_a_wrong_bin_shows_as_it_is(show, kicker):
    path = kicker()
    bake = rigtool.read_bake(path.with_name("hero_skeleton.bin"))
    bake.tracks["kick"] = bake.tracks["kick"] + np.float32([0, 0.1, 0])
    del bake.tracks["idle"]
    path.with_name("hero_skeleton.bin").write_bytes(encode_skel(bake))
    page = show(path, "move=kick&tick=3")
    assert page.evaluate("rigtool.shapes()[0].a") == pytest.approx(bake.tracks["kick"][3, 0] * 1.5)
    expect(page.locator("#status")).to_contain_text("150 mm off")
    expect(page.locator("#notes")).to_contain_text("hero_skeleton.bin lacks: idle")
    expect(page.locator("#findings .error").first).to_be_visible()
    press(page, "ArrowUp", "ArrowUp")
    expect(page.locator("#name")).to_have_text("Idle")
    assert page.evaluate("rigtool.shapes()") == []


def test_materials(show, swatches):
    path, wanted = swatches
    page = show(path, "view=front", BODY_ALONE)
    drawn, spots = picture(page), pixels_of(page, [middle for middle, _ in wanted]).astype(int)
    for (x, y), (_, colour) in zip(spots, wanted, strict=True):
        assert drawn[y, x] == pytest.approx((*colour, 255) if colour else (0, 0, 0, 0), abs=3)


def test_names_stay_text(show, manifest, tmp_path):
    names = ["</script><b>", "<!--<script>", "__proto__", "$style & 'é' #?="]
    rig = humanoid()
    for name in names:
        rig.clip(name, ("Hips", "rotation", [0, 0.2], [turn("x", 0), turn("x", 20)]))
    rig.json["nodes"][-1]["name"] = "<b>mesh"
    tables = f"[states.Idle]\nclip = '{names[1]}'\n[moves.'<b>move']\nclip = '{names[0]}'\n"
    tables += "hits = [{ start = 0, ticks = 1, name = '</script><b>' }]"
    page = show(manifest(tables, source=rig.save(tmp_path / "odd.glb")), "move=<b>move")
    expect(page.locator(".span.hit")).to_have_text("</script><b>")
    expect(page.locator("#name")).to_have_text("<b>move")
    expect(page.locator("#meshes")).to_have_text("<b>mesh")
    listed = page.locator("#list .label").all_text_contents()
    assert {"<_script><b>", names[2], names[3]} <= set(listed)  # Godot's spelling has no slash
    assert page.locator("script").count() == 3
    assert page.locator("nav b, #name b, #lanes b, #meshes b, dd b, td b").count() == 0
    page.get_by_title(names[3]).click()
    press(page)
    page.goto(page.evaluate("document.getElementById('link').href"))
    page.reload()
    expect(page.locator("#name")).to_have_text(names[3])


def test_keys_timeline_and_links(show, kicker):
    page = show(kicker(), "move=kick&tick=7")
    tick = page.locator("#tick b")
    steps = {"ArrowRight": 8, "Shift+ArrowRight": 18, ",": 16, ".": 19, "End": 39, "Home": 0}
    for key, wanted in steps.items():
        press(page, key)
        expect(tick).to_have_text(str(wanted))
    page.locator(".span.hit").click(force=True)
    expect(tick).to_have_text("17")
    expect(page.locator("#status")).to_have_text("active")
    expect(page).to_have_url(page.url.partition("#")[0] + "#move=kick&tick=17")
    assert page.locator(".tiles b").all_text_contents() == ["15", "5", "20"]
    expect(page.locator("#coverage")).to_contain_text("%")

    press(page, "/", *"MOV", "Enter")
    assert page.locator("#list .label").all_text_contents() == ["Move"]
    walking = page.evaluate("rigtool.shapes()")
    page.get_by_role("button", name="run (4)").click()
    assert page.evaluate("rigtool.shapes()") != walking
    press(page, "t", "ArrowLeft")
    assert page.evaluate("rigtool.shapes()[0].a[2]") == pytest.approx(2.8 * 1.5, abs=0.5)

    page.evaluate("location.hash = 'move=nothing&tick=999999&view=constructor'")
    expect(page.locator("#name")).to_have_text("Idle")
    expect(tick).to_have_text(page.locator("#slider").get_attribute("max"))


def test_plays_orbits_and_draws_only_when_something_changes(show, kicker):
    page = show(kicker(), "view=front")
    press(page, "Space")
    expect(page.locator("#tick b")).not_to_have_text("0")
    press(page, "Space")
    still, count = picture(page), page.get_attribute("body", "data-drawn")
    press(page)
    assert page.get_attribute("body", "data-drawn") == count
    page.locator("canvas").drag_to(page.locator("#views"))
    expect(page.get_by_role("button", name="Orbit")).to_have_attribute("aria-pressed", "true")
    assert (picture(page) != still).any()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("has_mesh", [True, False])
def test_hundreds_of_bones_with_a_mesh_or_without(show, manifest, tmp_path, has_mesh):
    rig, bones = Rig().node("b0"), [f"b{index}" for index in range(600)]
    for index in range(1, 600):
        rig.node(bones[index], bones[index - 1], translation=[0.001, 0.003, 0])
    rig.clip("bend", ("b400", "rotation", [0, 1], [turn("z", 0), turn("z", -45)]))
    rig.skin(*bones).append("materials", {"doubleSided": True})
    rig.json["meshes"][0]["primitives"][0]["material"] = 0
    if not has_mesh:
        rig.json["nodes"][-1] = {}
    source = rig.save(tmp_path / "snake.glb")
    keys = 'facing = "keep"\nground = "none"\nroot_motion = "none"'
    page = show(manifest(keys, source=source), "tick=60&view=top", BODY_ALONE)
    oracle = Oracle(source)
    spots = oracle.vertices("bend", 1) if has_mesh else oracle.transforms("bend", 1)[:, :3, 3]
    assert drawn_box(page) == pytest.approx(box(pixels_of(page, spots)), abs=4)


def test_the_knight_is_small_enough_to_attach(show, corpus, tmp_path):
    rigtool.add(corpus / "knight" / "Knight.glb", out=tmp_path, name="knight")
    page = show(tmp_path / "knight.rig.toml", keys=BODY_ALONE)
    assert (tmp_path / "knight_preview.html").stat().st_size < 15e6
    assert page.locator("#list button").count() >= 76
    assert (picture(page)[..., 3] > 0).mean() > 0.05


@pytest.mark.parametrize("view", ["front", "side"])
def test_a_view_is_the_same_whichever_way_it_faces(show, manifest, view):
    plain = picture(show(manifest(), f"view={view}"))
    turned = picture(show(manifest('facing = "-Z"', name="turned"), f"view={view}"))
    assert np.abs(turned - plain).mean() < 0.3


def test_a_hidden_prop_shows_in_its_own_move_with_its_arc(show, manifest):
    path = manifest(
        f"[props.sword]\nmodel = '{SWORD}'\nbone = 'RightHand'\n"
        "shown = false\n[moves.jab]\n"
        "[moves.slash]\nticks = 48\nhits = [{ start = 16, ticks = 8, prop = 'sword' }]"
    )
    rigtool.build(path)
    expect(show(path, "move=jab").get_by_label("sword", exact=True)).not_to_be_checked()
    page = show(path, "move=slash&tick=40", "2")
    expect(page.get_by_label("sword", exact=True)).to_be_checked()

    hero = rigtool.BakedCharacter(path.with_name("hero.json"))
    [hit] = hero.sidecar.states["slash"].hits
    between_ticks = hero.points([hero.layer("slash", 18.5)])[hit.b]
    x, y = pixels_of(page, [between_ticks])[0].astype(int)
    near = picture(page)[y - 2 : y + 3, x - 2 : x + 3]
    assert (near[..., 0] - near[..., 2]).max() > 60
    reach_m = hero.sidecar.states["slash"].reach.metres
    expect(page.locator("#timeline")).to_contain_text(f"up to {reach_m:.2f} m")
