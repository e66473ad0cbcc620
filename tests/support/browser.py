"""Driving the preview page in Chromium."""

import io
from base64 import b64decode

import numpy as np
from PIL import Image

FLAGS = [
    *("--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
]
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
BODY_ALONE = "hxcgp"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.evaluate(NEXT_FRAME)


def picture(page):
    """(height, width, 4) RGBA of the canvas."""
    page.evaluate(NEXT_FRAME)
    data = page.evaluate("document.querySelector('canvas').toDataURL()").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(b64decode(data))).convert("RGBA")).astype(int)


def pixels_of(page, points):
    return np.array(page.evaluate("all => all.map(rigtool.project)", np.asarray(points).tolist()))
