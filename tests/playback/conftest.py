"""A tiny humanoid whose answers can be worked out by hand. It runs at 10 ticks a second.

Its left shoulder is at (0.2, 1.5, 0), with the hand 0.6 m further along +X.
"""

import pytest
from support.rigs import humanoid, turn

import rigtool

MANIFEST = """
name = "tiny"
source = "source.glb"
tick_rate = 10
fade = 0.4
ground = "none"
facing = "keep"

[clips.arc]
root_motion = ["horizontal", "yaw"]

[layers.upper]
from = "Spine2"
fade = 0.2

[states]
Idle = { clip = "idle", loop = true, events = [{ tick = 3, name = "breath" }] }
Raised = { clip = "raised", loop = true }
Glide = { clip = "glide", loop = true }
Mix = { loop = true, blend = [{ clip = "idle", at = 0 }, { clip = "glide", at = 2 }] }
Guard = { clip = "raised", loop = true, layer = "upper", hurtboxes = [{ on = "shield" }] }
Corpse = { clip = "idle", hurtboxes = [{ off = "*", start = 2 }] }
Hit = { clip = "raised" }

[states.Burning]
clip = "idle"
loop = true
hits = [{ start = 1, ticks = 2, bone = "Hips", radius = 1 }]

[moves.roll]
clip = "glide"
travel = 3
invulnerable = [{ start = 2, ticks = 3 }]

[moves.arc]

[moves.hop]
clip = "idle"
travel = 0.5

[moves.wave]
clip = "raised"
ticks = 6
layer = "upper"
cancel = [{ into = "roll", start = 3, ticks = 2 }]
events = [{ tick = 0, name = "start" }, { tick = 5, name = "last", data = { loud = true } }]
combo = "poke"

[moves.poke]
clip = "raised"
layer = "upper"
from = "wave"

[moves.swing]  # the left hand goes from +X through +Z to -X, a right angle a tick
ticks = 2
next = false
tags = ["heavy"]
hits = [{ start = 0, ticks = 2, bone = "LeftHand", radius = 0.05, data = { damage = 12 } }]

[[transitions]]
from = "*"
to = "swing"
fade = 0

[[transitions]]
from = "Idle"
to = "Raised"
condition = "alert"

[[transitions]]
from = "arc"
to = "Glide"
condition = "alert"
at_end = true

[[hurtboxes]]
name = "trunk"
bone = "Hips"
to = "Head"
radius = 0.05

[[hurtboxes]]
name = "heart"
bone = "Hips"
offset = [0, 0.5, 0]
radius = 0.05
priority = 1
tags = ["vital"]

[[hurtboxes]]
name = "shield"
bone = "LeftHand"
radius = 0.01
enabled = false

[[hurtboxes]]
name = "foot"
bone = "LeftFoot"
radius = 0.01
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    folder, second, still = tmp_path_factory.mktemp("tiny"), [0, 1], turn("y", 0)
    rig = humanoid().clip("idle", ("Head", "rotation", second, [still, still]))
    rig.clip("raised", ("LeftArm", "rotation", second, [turn("z", 90)] * 2))
    rig.clip("glide", ("Hips", "translation", second, [[0, 1, 0], [0, 1, 2]]))
    rig.clip(
        "arc",
        ("Hips", "translation", second, [[0, 1, 0], [0, 1, 2]]),
        ("Hips", "rotation", second, [still, turn("y", 90)]),
    )
    rig.clip("swing", ("Spine2", "rotation", [0, 0.5, 1], [turn("y", d) for d in (0, -90, -180)]))
    rig.save(folder / "source.glb")
    (folder / "tiny.rig.toml").write_text(MANIFEST, encoding="utf-8")
    rigtool.build(folder)
    return rigtool.BakedCharacter(folder / "tiny.json")


@pytest.fixture
def playhead(tiny):
    """One tick into Idle, so that what is played next fades in."""
    playhead = tiny.playhead()
    playhead.advance()
    return playhead
