"""What `fit` and `add` write into a manifest's text."""

from collections.abc import Sequence
from typing import Any

import msgspec

from rigtool.manifest.schema import HurtboxTable
from rigtool.manifest.splice import set_top_key

_KEY_ORDER = ("name", "prop", "bone", "offset", "to", "to_offset", "radius")


def with_shapes_for_height(text: str, height_m: float) -> str:
    comment = "at another height, radii and offsets scale to match"
    return set_top_key(text, "shapes_for_height", height_m, comment)


def replace_hurtboxes(text: str, boxes: Sequence[HurtboxTable]) -> str:
    """The new hurtboxes go where the first old one was, or at the end."""
    return set_top_key(text, "hurtboxes", [_entry(box) for box in boxes])


def _entry(box: HurtboxTable) -> dict[str, Any]:
    keys: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(box))
    return {key: keys[key] for key in _KEY_ORDER if key in keys} | keys
