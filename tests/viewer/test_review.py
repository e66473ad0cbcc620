"""What a reviewer needs of the page, in real Chromium. The tests share one build."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from support.browser import BODY_ALONE, picture, pixels_of, press
from support.rigs import humanoid, turn

import rigtool
from rigtool.formats.sidecar import Footwork, encode_sidecar, read_sidecar


def focused(page):
    return page.evaluate("document.activeElement.title || document.activeElement.id")


def test_long_names_can_be_told_apart(show, manifest, tmp_path):
    rig, long = humanoid(), "Dualwield_Melee_Attack_Slice_Horizontal_"
    for name in ("Idle", "Eating", long + "A", long + "B"):
        rig.clip(f"AnimalArmature|{name}", ("Hips", "rotation", [0, 0.1], [turn("x", 0)] * 2))
    moves = "".join(f"[moves.'AnimalArmature|{long}{end}']\n" for end in "AB")
    page = show(manifest(moves, source=rig.save(tmp_path / "wolf.glb")))
    assert {"…Eating", f"…{long}B"} <= set(page.locator("#list .label").all_text_contents())
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.locator("#list .label, #frames, #frames td").evaluate_all(cut) == 0


def test_the_keyboard_is_enough(show, reviewed):
    page, spots = show(reviewed, "move=kick"), [[0, 0, 0], [0, 1, 0], [0, 0, 1]]

    def after(key):
        before = pixels_of(page, spots)
        press(page, key)
        return before, pixels_of(page, spots)

    before, now = after("+")
    assert np.ptp(now[:2, 1]) == pytest.approx(1.2 * np.ptp(before[:2, 1]), rel=0.1)
    before, now = after("Shift+D")
    assert (now[:, 0] > before[:, 0] + 5).all()
    before, now = after("d")
    assert abs(np.ptp(now[:, 0]) - np.ptp(before[:, 0])) > 5

    press(page, "Tab", "Tab")
    assert focused(page) == "kick"
    press(page, "ArrowDown")
    assert focused(page) == page.inner_text("#name") == "twice"
    press(page, "Tab", "Tab", "ArrowRight", "Space")
    expect(page.get_by_role("button", name="Front")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#play")).to_have_text("Play")
    press(page, *["Tab"] * 6)
    assert page.evaluate("document.activeElement.id") == "link"

    page.get_by_role("button", name="Side").click()  # after a click, Space still plays
    press(page, "Space")
    expect(page.locator("#play")).to_have_text("Pause")


def test_links(show, reviewed):
    page = show(reviewed, "move=old kick&tick=3")
    expect(page.get_by_role("alert")).to_contain_text("the move “old kick”")
    page.wait_for_timeout(350)
    assert "old" in page.url
    page.get_by_title("kick", exact=True).first.click()
    expect(page.get_by_role("alert")).to_be_hidden()

    page.locator("canvas").drag_to(page.locator("#views"))
    press(page, "+", "Shift+W", "g", "b")
    spots = np.eye(3)
    seen, link = pixels_of(page, spots), page.evaluate("document.getElementById('link').href")
    page.goto(link)
    page.reload()
    page.wait_for_selector("body[data-drawn]")
    assert pixels_of(page, spots) == pytest.approx(seen, abs=0.2)
    expect(page.get_by_role("button", name="Grid")).to_have_attribute("aria-pressed", "false")


def test_windows_events_and_reach(show, reviewed):
    page = show(reviewed, "move=twice&tick=20")
    assert page.locator(".tiles b").all_text_contents() == ["4", "8 and 8", "6"]
    expect(page.locator("#status")).to_contain_text("between windows")
    expect(page.locator(".span.cancel")).to_have_text("cancel into roll")
    expect(page.locator(".span.event")).to_have_text("<b>whoosh")
    for words in ("Layerupper", "Tags<b>heavy", 'cost"<b>3"', "damage = 12"):
        expect(page.locator("#details")).to_contain_text(words)
    assert page.locator("#details dd b, #lanes b").count() == 0
    press(page, ".")
    expect(page.locator("#status")).to_contain_text("<b>whoosh")

    page.get_by_title("slash", exact=True).first.click()
    row = next(row for row in rigtool.frame_data(reviewed) if row.move == "slash")
    points = page.get_attribute("#lanes polyline", "points").split()
    peak = min((point.split(",") for point in points), key=lambda xy: float(xy[1]))
    assert float(peak[0]) == row.reach_tick + 0.5
    expect(page.locator("#lanes")).to_contain_text(f"up to {row.reach_m:.2f} m")
    expect(page.locator("#details")).to_contain_text(
        f"{row.reach_m:.2f} m on tick {row.reach_tick}"
    )

    page.get_by_title("roll", exact=True).first.click()
    assert page.locator(".tiles, .span.startup").count() == 0
    expect(page.locator("#frames tr[aria-current=true]")).to_contain_text("none")
    page.get_by_title("Move", exact=True).click()
    assert page.locator(".span.plant").count() == 2


@pytest.mark.parametrize("keys", ["f", "tf"])
def test_the_root_path_is_framed(show, reviewed, keys):
    page = show(reviewed, "move=roll&view=side", keys)
    ends = pixels_of(page, [[0, 0, 0], [0, 0, 6]])
    assert ((ends > 0) & (ends < picture(page).shape[1::-1])).all()


def test_a_hitbox_inside_the_body_is_plain_to_see(show, reviewed):
    page = show(reviewed, "move=twice&tick=5&view=front", BODY_ALONE.replace("x", ""))
    x, y = pixels_of(page, [page.evaluate("rigtool.shapes().at(-1).a")])[0].astype(int)
    red, green, blue, _ = picture(page)[y + 4, x + 4]
    assert red > 160
    assert max(green, blue) < 100


def test_footwork_is_shown_as_the_build_recorded_it(show, reviewed, tmp_path):
    path = shutil.copytree(reviewed.parent, tmp_path / "copy") / reviewed.name
    sidecar = read_sidecar(path.with_name("hero.json"))
    sidecar.tracks["kick"].footwork = Footwork(slide=0.042, slide_tick=7, sunk=0, sunk_tick=0)
    path.with_name("hero.json").write_bytes(encode_sidecar(sidecar))
    details = show(path, "move=kick").locator("#details")
    expect(details).to_contain_text("Foot slide42 mm on tick 7Into the floornone")


def test_a_stale_page_holds_nothing_of_the_new_manifest(show, reviewed, tmp_path):
    path = shutil.copytree(reviewed.parent, tmp_path / "copy") / reviewed.name
    coverage = show(reviewed).inner_text("#coverage")
    edited = path.read_text("utf-8").replace("start = 15", "start = 39")
    path.write_text(edited.replace("visual_scale = 1.5", "visual_scale = 3"), "utf-8")
    assert "window-outside-move" in {each.rule for each in rigtool.check(path).findings}
    page = show(path, "move=kick")
    expect(page.locator("#notes")).to_contain_text("Changed since the build")
    expect(page.locator("#findings")).to_contain_text("Not checked")
    assert page.locator(".finding").count() == 0
    assert page.inner_text("#coverage") == coverage
