"""A manifest for the demo fighter that uses every kind of state, blend space and transition."""

ODD_NAME = 'sló "w": [a,b] \\ {x}=.#;'

KIT = rf"""
visual_scale = 1.25
constants = ["Names.cs", "names.gd"]

[states.Idle]
clip = "idle"
loop = true

[states.Gait]
loop = true
in_step = true
blend = [{{ clip = "run" }}, {{ clip = "idle" }}, {{ clip = "walk" }}]

[states.Plane]
loop = true
bounds = [[-2, -2], [2, 2]]
blend = [
    {{ clip = "idle", at = [0, 0] }},
    {{ clip = "run", at = [0, 1] }},
    {{ clip = "walk", at = [1, 0] }},
    {{ clip = "fall", at = [1, 1] }},
    {{ clip = "kick", at = [-1, 0.5] }},
]

[states.Steps]
loop = true
discrete = true
blend = [{{ clip = "walk", at = 2 }}, {{ clip = "run", at = 5 }}, {{ clip = "fall", at = 9 }}]

[states.Aim]
blend = [{{ clip = "jab", at = -3 }}, {{ clip = "cross", at = -2 }}]

[states.Jump]
clip = "jump"

[states.Fall]
clip = "fall"
loop = "pingpong"

[states.Land]
clip = "jump"
start_offset = 0.9
ticks = 12

[states.Hit]
clip = "hit"

[states.Charge]
clip = "charge_loop"
loop = true
ticks = 30
release = "uppercut"

[moves.jab]
ticks = 20
pin = {{ tick = 6 }}
hits = [{{ start = 4, ticks = 5 }}]
combo = "cross"

[moves.cross]
ticks = 31
invulnerable = [{{ start = 2, ticks = 3 }}]

[moves.uppercut]
from = "Charge"
next = false

[moves.'{ODD_NAME}']
clip = "kick"
start = 0.2
end = 0.9
ticks = 3

[[transitions]]
from = "Gait"
to = "jab"
fade = 0.31

[[transitions]]
from = "*"
to = "Hit"
fade = 0

[[transitions]]
from = "Idle"
to = "Charge"
condition = "charging"

[[transitions]]
from = "Charge"
to = "Idle"
expression = "position.y > 5"

[[hurtboxes]]
bone = "Hips"
to = "Head"
radius = 0.2

[[hurtboxes]]
bone = "LeftHand"
offset = [0, 0.3, 0.1]
radius = 0.1

[[hurtboxes]]
bone = "RightLeg"
to = "RightFoot"
to_offset = [0, 0.1, 0]
radius = 0.1
"""
