"""What the editor plugin waits for when a dragged shape is let go."""

import steps
from measure import Job
from targets import Case, under_seconds

_DRAG = Job(
    "rigtool serve",
    "$python -I $here/time_drag.py $rigtool game",
    setup=(steps.make_project, "$rigtool add $models --out game"),
    between=(),
    self_timed=True,
)
EDITOR_CASES = (Case("save a dragged shape in the editor", "Knight", _DRAG, (under_seconds(0.5),)),)
