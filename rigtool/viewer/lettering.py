"""Lines of text on the sheet."""

import io
import unicodedata
from collections.abc import Iterator
from functools import cache

import pymupdf_fonts
from msgspec import Struct
from msgspec.structs import replace
from PIL import ImageDraw, ImageFont

from rigtool.viewer.raster import Colour

_SPACING = 0.8
"""Between phrases, in font sizes."""
_MOST_LETTERS = 400
"""More than any line has room for."""


class Phrase(Struct, frozen=True):
    text: str
    colour: Colour
    size: int = 12


def write(
    pen: ImageDraw.ImageDraw, x: float, baseline: int, phrases: list[Phrase], width: float
) -> None:
    """One line. What doesn't fit in `width` ends in an ellipsis."""
    right = x + width
    for phrase in phrases:
        text, font = spelled(phrase.text)[:_MOST_LETTERS], _font(phrase.size)
        if is_cut := x + font.getlength(text) > right:
            while text and x + font.getlength(text + "…") > right:
                text = text[:-1]
        pen.text((x, baseline), text + "…" * is_cut, phrase.colour, font, anchor="ls")
        if is_cut:
            return
        x += font.getlength(text) + phrase.size * _SPACING


def wrap(phrases: list[Phrase], width: float) -> list[list[Phrase]]:
    """Lines that fit in `width`. A phrase is broken only if it is longer than a line."""
    lines: list[list[Phrase]] = []
    x = width
    for piece in (piece for phrase in phrases for piece in _pieces(phrase, width)):
        size = _font(piece.size).getlength(piece.text)
        if x + size >= width:
            lines.append([])
            x = 0
        lines[-1].append(piece)
        x += size + piece.size * _SPACING
    return lines


def spelled(text: str) -> str:
    """On one line, with `\\u658e` for a letter that the font lacks: boxes would all look alike."""
    line = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(
        letter if _has(letter) else letter.encode("unicode_escape").decode() for letter in line
    )


def _pieces(phrase: Phrase, width: float) -> Iterator[Phrase]:
    line = ""
    for word in spelled(phrase.text).split():
        if line and _font(phrase.size).getlength(f"{line} {word}") > width:
            yield replace(phrase, text=line)
            line = ""
        line = f"{line} {word}".lstrip()
    yield replace(phrase, text=line)


@cache
def _has(letter: str) -> bool:
    font = _font(12)
    return bytes(font.getmask(letter)) != bytes(font.getmask("\uffff"))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """FiraGO, laid out the same way whether or not the machine has libraqm."""
    return ImageFont.truetype(io.BytesIO(_font_file()), size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font_file() -> bytes:
    return bytes(pymupdf_fonts.myfont("figo"))
