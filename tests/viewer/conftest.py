import io
import shutil

import numpy as np
import pytest
from PIL import Image
from support.browser import FLAGS, press
from support.rigs import Rig
from support.tools import FIGHTER, program

import rigtool

KICK = """
visual_scale = 1.5
[states.Idle]
clip = "idle"
loop = true
[states.Move]
loop = true
blend = [{ clip = "walk", at = 1 }, { clip = "run", at = 4 }]
[moves.kick]
ticks = 40
pin = { tick = 16 }
hits = [{ start = 15, ticks = 5, radius = 0.2 }]
invulnerable = [{ start = 2, ticks = 3 }]
[[hurtboxes]]
bone = "Head"
radius = 0.2
[[hurtboxes]]
bone = "RightLeg"
to = "RightFoot"
radius = 0.12
"""
REVIEWED = """
[moves.twice]
clip = "hit"
ticks = 48
layer = "upper"
tags = ["<b>heavy"]
data = { cost = "<b>3" }
hits = [
  { start = 4, ticks = 8, bone = "Spine", radius = 0.07, data = { damage = 12 } },
  { start = 34, ticks = 8, bone = "Spine", radius = 0.07 },
  { start = 36, ticks = 2, bone = "Head" },
]
events = [{ tick = 22, name = "<b>whoosh" }]
cancel = [{ into = "roll", start = 42, ticks = 6 }]
[moves.slash]
hits = [{ start = 16, ticks = 8, bone = "RightHand" }]
[moves.roll]
ticks = 48
travel = 6
invulnerable = [{ start = 10, ticks = 2 }]
[layers.upper]
from = "Spine"
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def show(browser):
    """Open a character's page. A console message or a request fails the test."""
    page, trouble, opened = browser.new_page(viewport={"width": 1100, "height": 640}), [], []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url in opened or trouble.append(request.url))

    def visit(manifest, link="", keys=""):
        opened.append(rigtool.preview(manifest).output.as_uri())
        page.goto(f"{opened[-1]}#{link}")
        page.wait_for_selector("body[data-drawn]")
        press(page, *keys)
        return page

    yield visit
    page.close()
    assert trouble == []


@pytest.fixture(scope="session")
def reviewed(tmp_path_factory):
    """The demo fighter with all that a manifest can say of a move. Copy it to change it."""
    path = tmp_path_factory.mktemp("reviewed") / "hero.rig.toml"
    shutil.copy(FIGHTER, path.parent)
    path.write_text(f'name = "hero"\nsource = "{FIGHTER.name}"\n{KICK}{REVIEWED}', "utf-8")
    rigtool.build(path)
    return path


@pytest.fixture
def kicker(manifest):
    """Build the demo fighter with one move, and with the given keys on top."""

    def build(keys=""):
        path = manifest(keys + KICK, source=FIGHTER)
        rigtool.build(path)
        return path

    return build


@pytest.fixture
def swatches(manifest, tmp_path):
    """A row of 1 m squares that face +Z, each with another kind of material, and the colour
    that each must show at its middle; None where the background must."""
    texels = [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 0, 0)]]
    file = io.BytesIO()
    Image.fromarray(np.array(texels, np.uint8).repeat(8, 0).repeat(8, 1)).save(file, "PNG")
    rig = Rig().node("Root").node("Tip", "Root", translation=[0, 1, 0]).skin("Root", "Tip")
    rig.append("images", {"bufferView": rig.view(file.getvalue()), "mimeType": "image/png"})
    rig.append("textures", {"source": 0})

    def textured(**transform):
        use = {"index": 0, "extensions": {"KHR_texture_transform": transform}}
        return {"pbrMetallicRoughness": {"baseColorTexture": use}}

    def plain(*colour):
        return {"pbrMetallicRoughness": {"baseColorFactor": colour}}

    cases = [
        (textured(), {}, (255, 0, 0)),
        (textured(offset=[0.5, 0]), {}, (0, 255, 0)),
        (textured(rotation=np.pi / 2), {}, (0, 0, 255)),  # (u, v) becomes (v, -u), then wraps
        (textured(scale=[3, 3]), {}, (255, 255, 0)),  # opaque, so its alpha doesn't count
        (textured(scale=[3, 3]) | {"alphaMode": "MASK"}, {}, None),
        (plain(1, 1, 1, 0) | {"alphaMode": "BLEND"}, {}, None),
        (plain(1, 0.218, 1, 1), {"COLOR_0": [[1, 1, 0]] * 4}, (255, 128, 0)),
        (plain(0, 1, 1, 1), {"scale": [-1, 1, 1]}, (0, 255, 255)),
        (plain(1, 0, 1, 1), {"rotation": [0, 1, 0, 0]}, None),
        (plain(1, 0, 1, 1) | {"doubleSided": True}, {"rotation": [0, 1, 0, 0]}, (255, 0, 255)),
    ]
    corners = [[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]]
    wanted = []
    for index, (material, extra, colour) in enumerate(cases):
        values = {"POSITION": corners, "TEXCOORD_0": [[0.25, 0.25]] * 4}
        values |= {"COLOR_0": extra.pop("COLOR_0")} if "COLOR_0" in extra else {}
        primitive = {
            "attributes": {name: rig.accessor(rows, bounded=True) for name, rows in values.items()},
            "indices": rig.accessor([0, 1, 2, 0, 2, 3], "u2"),
            "material": rig.append(
                "materials", material | {"extensions": {"KHR_materials_unlit": {}}}
            ),
        }
        middle = [index % 5 * 1.1 - 2.05, 1.25 + index // 5 * 1.1, 0]
        mesh = rig.append("meshes", {"primitives": [primitive]})
        rig.node(f"Square{index}", "Root", mesh=mesh, translation=middle, **extra)
        wanted.append((middle, colour))
    keys = 'facing = "keep"\nground = "none"\n[[hurtboxes]]\nbone = "Root"\nradius = 0.1'
    return manifest(keys, source=rig.save(tmp_path / "swatches.glb")), wanted
