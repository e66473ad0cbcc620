"""Each rule on a planted fault, and on its nearest innocent twin."""

import re

import pytest
from support.files import replace_once
from support.rigs import open_rig, turn
from support.tools import REPO

import rigtool
from rigtool.checks.findings import RULES

CASES = []
# These are planted in test_timing.py and in fitting/test_scale.py.
ELSEWHERE = {"loop-stall", "wrong-ending", "wrong-height", "off-origin", "shapes-misfit"}


def case(rule, *, measured=None, says="", line=None):
    """Register `function(game, bad)`, which returns findings."""

    def register(function):
        CASES.append(pytest.param(rule, function, measured, says, line, id=function.__name__))

    return register


def jab(start, ticks, radius=0.1, move_ticks=60):
    hit = f"{{ start = {start}, ticks = {ticks}, radius = {radius} }}"
    return f"[moves.jab]\nticks = {move_ticks}\nhits = [{hit}]"


@case("missing-clip", says="Did you mean 'small_hit'?", line=5)
def clip_in_manifest(game, bad):
    game.model(("small_hit", [0, 1, 0]))
    clip = "hit_small" if bad else "small_hit"
    return game.built(
        f"[states.A]\n# '{clip}'\nclip = '{clip}'\n[moves.b]\nclip = '{clip}'", build=not bad
    )


@case("missing-clip", says="no clip 'kick_loop'", line=9)
def clip_in_tree_by_godots_name(game, bad):
    game.model(("kick_loop", [0, 1, 0]))
    findings = game.scene(('&"jab"', '&"kick_loop"' if bad else '&"kick"'))
    return [each for each in findings if each.rule != "clip-renamed"]


@case("missing-bone", says="Did you mean 'Head'?", line=6)
def bone_in_manifest(game, bad):
    bone = "Haed" if bad else "Head"
    return game.built(
        f"[[hurtboxes]]\nbone = 'Hips'\n[[hurtboxes]]\nbone = '{bone}'", build=not bad
    )


@case("missing-bone", says="'Tail'")
def bone_in_bin(game, bad):
    def rename(bake):
        bake.points[10] = "Tail" if bad else "LeftToe_End"

    return game.baked(rename)


@case("clip-renamed", says="'a.b' to 'a_b'")
def renamed(game, bad):
    return game.model(("a.b" if bad else "a b", [0, 1, 0])).alone()


@case("clip-loops", says="'bicycle'")
def loops(game, bad):
    return game.model(("bicycle" if bad else "bicycle_kick", [0, 1, 0])).alone()


@case("clip-collision", says="calls 'jab' 'jab2'")
def collides(game, bad):
    return game.model(("jab" if bad else "Jab", [0, 1, 0])).alone()


@case("scale-mismatch", measured=1.01, says="Set HurtboxBoneScale to 0.02,")
def scales(game, bad):
    def to_centimetres(bake):
        bake.tracks = {name: frames * 100 for name, frames in bake.tracks.items()}

    return game.baked(to_centimetres, visual_scale=2, hurtbox_scale=0.0202 if bad else 0.02)


@case("pose-drift", measured=50, says="every point is a constant 50 mm")
def offset(game, bad):
    def move(bake):
        for frames in bake.tracks.values():
            frames += [0.03, 0.02, 0.04] if bad else [0, 0.02, 0]

    return game.baked(move)


@case("pose-drift", measured=30, says="all of 'jab' is a constant 30 mm")
def one_track_offset(game, bad):
    def lift(bake):
        bake.tracks["jab"] += [0, 0.03 if bad else 0.0005, 0]

    return game.baked(lift)


@case("pose-drift", measured=4, says="'jab' has a wrong pose: LeftHand on tick 7")
def wrong_pose(game, bad):
    def move(bake):
        bake.tracks["jab"][7, 4, 0] += 0.002 if bad else 0.0004

    return game.baked(move, visual_scale=2)


@case("pose-drift", measured=-30, says="31 frames")
def wrong_length(game, bad):
    return game.baked(lambda bake: bake.tracks.update(jab=bake.tracks["jab"][: 31 if bad else 60]))


@case("point-order", measured=2, says="point 0 is Hips, but hurtbox 0 is on Head")
def order(game, bad):
    def swap(bake):
        order = [2, 1, 0, *range(3, 11)]
        bake.points = [bake.points[i] for i in order]
        bake.tracks = {name: frames[:, order] for name, frames in bake.tracks.items()}

    return game.baked(swap, bones=[] if bad else ["Hips", "Spine2", "Head"])


@case("missing-track", says="'jab'")
def track_missing(game, bad):
    game.model(("RESET", [0, 1, 0]))
    return game.baked(lambda bake: bake.tracks.pop("jab" if bad else "RESET"))


@case("extra-track", says="'old'")
def track_extra(game, bad):
    return game.baked(
        lambda bake: bake.tracks.update({"old" if bad else "jab": bake.tracks["jab"]})
    )


@case("damaged-bin", says="cut short")
def cut_bin(game, bad):
    game.manifest()
    path = game.root / "hero_skeleton.bin"
    path.write_bytes(path.read_bytes()[: -1 if bad else None])
    return rigtool.check(game.root).findings


@case("import-settings", says="animation/fps=90", line=2)
def import_rate(game, bad):
    replace_once(game.settings, "fps=60", "fps=90" if bad else "fps=120")
    return game.alone()


@case("import-unknown", says='import_script/path="res://lift.gd"', line=2)
def import_script(game, bad):
    path = "res://lift.gd" if bad else ""
    replace_once(game.settings, "[params]", f'[params]\nimport_script/path="{path}"')
    return game.alone()


@case("tick-rate", says="120 physics ticks", line=2)
def project_rate(game, bad):
    (game.root / "project.godot").write_text("[physics]\ncommon/physics_ticks_per_second=120\n")
    return game.built("" if bad else "tick_rate = 120")


@case("old-godot", says="for Godot 4.4, and rigtool needs 4.5", line=2)
def project_version(game, bad):
    features = f'PackedStringArray("{"4.4" if bad else "4.10"}", "Forward Plus")'
    (game.root / "project.godot").write_text(f"[application]\nconfig/features={features}\n")
    return game.built("")


@case("not-importable", says="requires KHR_materials_specular")
def unknown_extension(game, bad):
    rig = open_rig(game.glb)
    rig.json["extensionsRequired" if bad else "extensionsUsed"] = ["KHR_materials_specular"]
    rig.save(game.glb)
    return game.alone()


@case("not-importable", says="no scene")
def no_scene(game, bad):
    rig = open_rig(game.glb)
    for key in ("scene", "scenes") if bad else ():
        del rig.json[key]
    rig.save(game.glb)
    return game.alone()


@case("unmoved-mesh", says="'Mesh0'")
def lost_skin(game, bad):
    rig = open_rig(game.glb)
    if bad:
        del rig.json["nodes"][rig.index("Mesh0")]["skin"]
    rig.save(game.glb)
    return game.built("[moves.jab]")


@case("not-built")
def unbuilt(game, bad):
    return game.built(build=not bad)


@case("build-fails", says="pin lies outside", line=5)
def pin(game, bad):
    return game.built(
        f"[moves.jab]\nticks = 40\npin = {{ tick = {40 if bad else 20} }}", build=not bad
    )


@case("stale-output", says="hero.rig.toml changed")
def stale(game, bad):
    game.manifest("fade = 0.1")
    return game.built("fade = 0.2" if bad else "# a comment\nfade = 0.10", build=False)


@case("edited-output")
def edited(game, bad):
    game.manifest()
    replace_once(
        game.root / "hero.tscn", "format=3", "format=2" if bad else 'format=3 uid="uid://b1"'
    )
    return rigtool.check(game.root).findings


@case("damaged-file", line=6)
def cut_scene(game, bad):
    game.scene()
    replace_once(game.tscn, '&"idle"', "idle" if bad else '"idle"')
    return rigtool.check(game.root).findings


@case("unknown-waiver", says="Did you mean 'loop-pop'?", line=4)
def waiver(game, bad):
    return game.built(f"[[waive]]\nrule = '{'loop_pops' if bad else 'loop-pop'}'")


@case("not-checked", says="2 clip names")
def binary_model(game, bad):
    (game.root / "models" / "man.fbx").touch()
    return game.scene(("man.glb", "man.fbx" if bad else "man.glb"))


@case("missing-state", says="Did you mean 'Jab'?", line=35)
def state(game, bad):
    return game.scene(
        ('"when")]', f'"when"), "{"Jabs" if bad else "Jab"}", "End", SubResource("go")]')
    )


@case("duplicate-transition", says="from 'Move' to 'Jab'")
def duplicate(game, bad):
    link = '"Move", "Jab"' if bad else '"Jab", "Move"'
    return game.scene(('"when")]', f'"when"), {link}, SubResource("go")]'))


@case("unreachable-state", says="'Jab'", line=33)
def unreachable_in_tree(game, bad):
    return game.scene(('"Move", "Jab"', '"Jab", "Move"' if bad else '"Start", "Jab"'))


@case("unreachable-state", says="'jab'", line=4)
def unreachable_in_manifest(game, bad):
    return game.built(f"[states.idle]\n[moves.jab]\nfrom = {[] if bad else ['idle']}")


@case("unknown-parameter", says="Did you mean 'parameters/Jab/TimeScale/scale'?", line=46)
def parameter(game, bad):
    return game.scene(
        ("Jab/TimeScale/scale", "Jab/Timescale/scale" if bad else "Jab/Clip/backward")
    )


@case("unknown-parameter", says="before tree_root")
def early_parameter(game, bad):
    before = "tree_root" if bad else "anim_player"
    return game.scene((before, f"parameters/Move/closest = 0\n{before}"))


@case("second-tree", says="both drive Model/AnimationPlayer")
def two_trees(game, bad):
    node = f'[node name="Two" type="AnimationTree" parent="."]\nactive = {str(bad).lower()}\n'
    player = 'anim_player = NodePath("../Model/AnimationPlayer")\n'
    return game.scene(("0.3)\n", f"0.3)\n{node}{player}"))


@case("second-tree", says="Tree/Two is nested in another")
def nested_tree(game, bad):
    node = f'[node name="Two" type="{"AnimationTree" if bad else "Node"}" parent="Tree"]\n'
    return game.scene(
        ("0.3)\n", f'0.3)\n{node}anim_player = NodePath("../../Model/AnimationPlayer")')
    )


@case("bad-node-path", says="root_node '../Model/Armour'", line=42)
def root_node(game, bad):
    return game.scene(('"../Model"', '"../Model/Armour"' if bad else '"../Model/Armature"'))


@case("bad-node-path", says="Did you mean '../Model/AnimationPlayer'?", line=44)
def anim_player(game, bad):
    return game.scene(("../Model/Anim", "../Anim" if bad else "./../Model/Anim"))


@case("missing-resource", says="res://gone.gd", line=4)
def script(game, bad):
    (game.root / "here.gd").touch()
    path = "res://gone.gd" if bad else "here.gd"
    return game.scene(('id="1"]', f'id="1"]\n[ext_resource type="Script" path="{path}" id="2"]'))


@case("missing-resource", says="'gone'")
def sub_resource(game, bad):
    return game.scene(
        ('SubResource("go")', 'SubResource("gone")' if bad else 'SubResource("when")')
    )


@case("degenerate-blend", says="on one line", line=18)
def collinear(game, bad):
    return game.scene(("Vector2(0, 1)", "Vector2(-1, 0)" + ("" if bad else "\nblend_mode = 1")))


@case("broken-loop", says="Move/0", line=7)
def custom_timeline(game, bad):
    timeline = "\nuse_custom_timeline = true" + ("" if bad else "\nloop_mode = 1")
    return game.scene(('&"idle"', '&"idle"' + timeline))


@case("dead-pattern", says="finds no name in man.gd", line=5)
def dead_pattern(game, bad):
    (game.root / "man.gd").write_text('start("idle")' if bad else 'travel("idle")')
    return game.built("[[uses]]\nfiles = 'man.gd'\nclips = 'travel.*'")


@case("broken-connection", says="Did you mean 'Clip'?", line=16)
def connection(game, bad):
    return game.scene(('0, &"Clip"', '0, &"Clips"' if bad else '0, "Clip"'))


@case("roster-height", measured=1.6, says="3.2 m tall")
def giant(game, bad):
    game.manifest(name="other")
    game.manifest(f"visual_scale = {1.6 if bad else 1.4}")
    return rigtool.check(game.root).findings


@case("capsule-height", measured=2, line=4)
def capsule(game, bad):
    return game.built(f"[capsule]\nheight = {1 if bad else 1.7}")


@case("feet-off-ground", measured=500, says="above", line=3)
def hovering(game, bad):
    return game.model(translation=[0, 0.5, 0]).built(f"ground = '{'none' if bad else 'bones'}'")


@case("feet-off-ground", measured=-400, says="below the ground in 'run'")
def sunken_run(game, bad):
    hips = [0, 0.6 if bad else 0.95, 0]
    return game.model(("run", hips, hips)).built("[states.idle]\n[states.run]")


@case("feet-off-ground", measured=500)
def hovering_bake(game, bad):
    game.model(translation=[0, 0.5, 0])
    rigtool.bake(game.glb, game.root, ground="none" if bad else "bones")
    return game.alone(bin=game.bin)


@case("wrong-facing", measured=180, says="faces -Z", line=3)
def backwards(game, bad):
    return game.model(rotation=turn("y", 180)).built(f"facing = '{'keep' if bad else '-Z'}'")


@case("wrong-facing", measured=90, says="faces +X")
def sideways_model(game, bad):
    return game.model(rotation=turn("y", 90 if bad else 0)).alone()


@case("root-travel", measured=3 * 59 / 60, says="'dash'", line=4)
def travel(game, bad):
    game.model(("dash", [0, 1, 3]))
    return game.built(f"root_motion = '{'none' if bad else 'horizontal'}'\n[moves.dash]")


@case("root-travel", measured=1.5)
def travel_in_model(game, bad):
    return game.model(("dash", [3 if bad else 0.1, 1, 0])).alone(visual_scale=0.5)


@case("foot-slide", measured=120, says="'creep'", line=3)
def slides(game, bad):
    game.model(("creep", [0.12 if bad else 0.02, 1, 0]))
    return game.built("[moves.creep]\n[clips.creep]\nroot_motion = 'none'")


@case("floor-penetration", measured=150, says="'sink'", line=4)
def sinks(game, bad):
    hips = [0, 0.85 if bad else 0.95, 0]
    return game.model(("sink", hips, hips)).built("[states.idle]\n[moves.sink]")


@case("loop-pop", measured=300, says="'crouch'", line=3)
def pop(game, bad):
    game.model(("crouch", [0, 0.7, 0]))
    return game.built(f"[states.crouch]\nloop = '{'linear' if bad else 'pingpong'}'")


@case("move-speed", measured=6, line=3)
def hasty(game, bad):
    return game.built(f"[moves.jab]\nticks = {10 if bad else 20}")


@case("window-outside-move", measured=1, says="ticks 25 to 60", line=5)
def overlong(game, bad):
    return game.built(jab(25, 36 if bad else 35))


@case("window-misses-reach", measured=6, says="closes 6 ticks before")
def early(game, bad):
    return game.built(jab(20, 5 if bad else 11))


@case("hitbox-tunnels", measured=100, says="80 mm wide")
def tunnels(game, bad):
    return game.built(jab(8, 5, radius=0.04 if bad else 0.06, move_ticks=20))


@pytest.mark.parametrize(("rule", "plant", "measured", "says", "line"), CASES)
def test_a_planted_fault_is_found_once(game, rule, plant, measured, says, line):
    findings = plant(game, True)
    [finding] = [each for each in findings if each.rule == rule]
    assert {each.rule for each in findings} <= {rule, "not-built"}
    assert says in f"{finding.message}. {finding.fix}"
    assert finding.fix
    assert finding.severity == RULES[rule]
    assert finding.measured == (measured and pytest.approx(measured, rel=1e-3))
    assert line in (None, finding.line)


@pytest.mark.parametrize(("rule", "plant"), [pytest.param(*c.values[:2], id=c.id) for c in CASES])
def test_its_innocent_twin_passes(game, rule, plant):
    findings = plant(game, False)
    assert [f for f in findings if f.rule == rule or f.severity == "error"] == []


def test_every_rule_has_a_case_and_a_line_in_the_docs():
    page = (REPO / "docs" / "checks.md").read_text(encoding="utf-8")
    assert dict(re.findall(r"^\| `([a-z-]+)` \| (error|warning) \|", page, re.MULTILINE)) == RULES
    assert {each.values[0] for each in CASES} | ELSEWHERE == RULES.keys()
