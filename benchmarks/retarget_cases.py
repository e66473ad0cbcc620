"""Retargeting a pack of 32 clips, contacts and all."""

from measure import Job
from targets import Case, under_seconds

_TIME = "$python -I $here/time_retargeting.py"
_PACK = "$corpus/rootpack/character-animations-pack.glb"
_BODIES = {"Y Bot": "ybot/bot_y.glb", "Manki": "sloparena/manki.glb", "Knight": "knight/Knight.glb"}

RETARGET_CASES = tuple(
    Case(
        f"retarget 32 clips onto {name}",
        "none",
        Job("merge_clips", f"{_TIME} $corpus/{body} {_PACK}", self_timed=True),
        (under_seconds(2),),
    )
    for name, body in _BODIES.items()
)
