"""Wording that reports share."""


def counted(count: int, noun: str) -> str:
    """`1 clip`, `2 clips`, `3 hurtboxes`."""
    ending = "es" if noun.endswith("x") else "s"
    return f"1 {noun}" if count == 1 else f"{count} {noun}{ending}"


def tally(**counts: int) -> str:
    """`tally(clip=1, bone=2)` is `1 clip, 2 bones`."""
    return ", ".join(counted(count, noun) for noun, count in counts.items())
