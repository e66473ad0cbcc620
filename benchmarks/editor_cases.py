"""What the editor plugin waits for when a dragged shape is let go."""

from measure import Job
from targets import under_seconds

_SETUP = (
    "$python -c \"open('project.godot', 'w').write('config_version=5')\"",
    "$rigtool add $models --out game",
)
EDITOR_CASES = (
    (
        "save a dragged shape in the editor",
        Job(
            "rigtool serve",
            "$python -I $here/time_drag.py $rigtool game",
            setup=_SETUP,
            between=(),
            self_timed=True,
        ),
        (under_seconds(0.5),),
    ),
)
