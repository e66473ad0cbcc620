"""Sizes past which input is refused at once. Each is far above what a real character needs."""

from os import PathLike

from rigtool.errors import InputError

FILE_BYTES = 1024 * 2**20
TEXT_FILE_BYTES = 64 * 2**20
NODES = 20_000
NODE_DEPTH = 1_000
CLIPS = 5_000
CLIP_SECONDS = 3_600
TICK_RATE = 1_000
FRAMES = 2_000_000
"""In all the tracks of one character."""
KEYS = 60_000_000
"""In all the channels of one file."""
SAMPLES = 20_000_000
"""Frames times points (or animated channels) held at once."""
ACCESSOR_BYTES = 256 * 2**20
VERTICES = 10_000_000
LAYERS = 4
CONDITIONS = 63
"""With the layers, as many as a packed playhead has room for."""


def enforce(file: str | PathLike[str], what: str, size: float, limit: float) -> None:
    """Refuse `file` if `size`, a count of `what`, is past `limit`."""
    if size > limit:
        raise InputError(
            file,
            f"it has {size:,.0f} {what}, and the limit is {limit:,.0f}",
            "Check that this is the right file, or split it.",
        )
