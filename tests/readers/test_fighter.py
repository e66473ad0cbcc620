"""The driver as a game uses it, on Godot's own physics ticks."""

import numpy as np
import pytest
from support.tools import run_gdscript

import rigtool

HELPERS = """
var heard = []

func spawn(z = 0.0, scene = "res://duel/duel_playable.tscn", parent = root):
    var hero = load(scene).instantiate()
    hero.name = "F%d" % parent.get_child_count()
    hero.transform = Transform3D(Basis(Vector3.UP, PI if z else 0.0), Vector3(0, 0, z))
    parent.add_child(hero)
    hero.hurt.connect(func(hit: Dictionary): heard.append(hit))
    return hero

func ticks(count):
    for tick in count:
        await physics_frame

func clear():
    heard = []
    for child in root.get_children():
        child.free()

func hand(hero):
    var skeleton = hero.find_child("Skeleton3D")
    var bone = skeleton.find_bone("mixamorig_LeftHand")
    var p = skeleton.to_global(skeleton.get_bone_global_pose(bone).origin)
    return [p.x, p.y, p.z]

func run():
    await physics_frame
    @warning_ignore("redundant_await")
    var found = await play()
    clear()
    return found
"""


@pytest.fixture(scope="module")
def play(kit_project):
    def run(body, *options):
        found, stderr = run_gdscript(kit_project, HELPERS + body, options=options)
        assert stderr == ""
        return found

    return run


@pytest.fixture(scope="module")
def duel(kit_project):
    return rigtool.BakedCharacter(kit_project.root / "duel/duel.json")


def test_a_hit_has_its_fields_and_its_data_keeps_its_types(play, duel):
    found = play("""
func play():
    var ann: RigtoolFighter = spawn()
    var bob = spawn(0.75)
    var told = []
    ann.struck.connect(func(hit): told.append("struck"))
    ann.state_changed.connect(told.append)
    ann.event.connect(func(e: RigtoolEvent): told.append([e.name, var_to_str(e.data.volume)]))
    ann.play("jab")
    await ticks(40)
    var hit = heard[0]
    return [
        heard.size(), told, [hit.attacker == ann, hit.target == bob, hit.hitbox is RigtoolHitbox],
        hit.hurtbox.fighter == bob and hit.hurtbox.collision_layer == 1 << 30,
        [hit.move, hit.tick, hit.hurtbox.shape.name, hit.tags], hit.data.values().map(var_to_str),
        [hit.point.x, hit.point.y, hit.point.z],
    ]
""")
    arena, ann, bob, hits = rigtool.Arena(), duel.playhead(), duel.playhead(), []
    ann.play("jab")
    while not hits:
        for name, playhead, z in (("ann", ann, 0), ("bob", bob, 0.75)):
            playhead.advance()
            arena.put(name, duel, playhead, (0, 0, z), np.pi * bool(z))
        hits = arena.find_hits()
    assert found[:4] == [1, ["jab", ["whoosh", "-3"], "struck"], [True] * 3, True]
    assert found[4] == ["jab", ann.tick_on("upper"), hits[0].hurtbox.name, ["light"]]
    assert found[5:] == [["12", "2.0"], pytest.approx(hits[0].point, abs=1e-3)]


def test_who_is_hit(play):
    assert play("""
func bout(set_up):
    var ann = spawn()
    var bob = spawn(0.75)
    await ticks(1)
    set_up.call(ann, bob)
    ann.play("jab")
    await ticks(50)
    var targets = heard.map(func(hit): return hit.target.name)
    clear()
    return targets

func trade(ann, bob):
    for each in [ann, bob]:
        each.hurt.connect(func(_hit): each.play("Hit"))
    bob.play("jab")

func set_both(ann, bob, key, value):
    ann.set(key, value)
    bob.set(key, value)

func aim_at_blue(ann, bob):
    ann.target_layer = "blue"
    bob.hurtbox_layer = "blue"

func apart(ann, bob):
    var view = SubViewport.new()
    view.own_world_3d = true
    root.add_child(view)
    bob.reparent(view)

func play():
    ProjectSettings.set_setting("layer_names/3d_physics/layer_4", "blue")
    return {
        slow = await bout(func(ann, _bob): ann.speed = 0.5),
        fast = await bout(func(ann, _bob): ann.speed = 16),
        no_areas = await bout(set_both.bind("areas", false)),
        trade = await bout(trade),
        allies = await bout(set_both.bind("team", 3)),
        other_layer = await bout(func(_ann, bob): bob.hurtbox_layer = "blue"),
        aimed_at_layer = await bout(aim_at_blue),
        invulnerable = await bout(func(_ann, bob): bob.play("Hit")),
        aimed_away = await bout(func(ann, _bob): ann.aim_pitch_rad = 1.5),
        other_world = await bout(apart),
    }
""") == {
        "slow": ["F1"],
        "fast": ["F1"],
        "no_areas": ["F1"],
        "trade": ["F1", "F0"],
        "allies": [],
        "other_layer": [],
        "aimed_at_layer": ["F1"],
        "invulnerable": [],
        "aimed_away": [],
        "other_world": [],
    }


def test_fighters_from_several_copies_of_the_scripts_share_a_fight(play, kit_project):
    assert kit_project.import_errors == ""
    assert play("""
func play():
    var found = []
    var scenes = ["res://duel/duel_playable.tscn", "res://traced/kit_playable.tscn"]
    for order in 2:
        var first = spawn(0.0, scenes[order])
        var second = spawn(0.8, scenes[1 - order])
        first.play("jab")
        second.play("jab")
        await ticks(20)
        var shot = first.ray(Vector3(0, 1.2, 0), Vector3.BACK, 3)
        found.append([heard.size(), shot.target == second])
        second.restore(second.snapshot())
        clear()
    return found
""") == [[2, True], [2, True]]


def test_a_swing_lands_once_through_seeks_hitstop_and_another_peers_snapshot(play):
    assert play("""
func step(fighters):
    for each in fighters:
        each.advance()
    return fighters[0].find_hits().size()

func pair():
    clear()
    var fighters = [spawn(), spawn(0.75)]
    for each in fighters:
        each.automatic = false
    return fighters

func play():
    var fighters = pair()
    var by_seeks = 0
    for half in 44:
        fighters[0].seek("jab", half / 2)
        by_seeks += fighters[0].find_hits().size()

    fighters = pair()
    fighters[0].play("jab")
    var before
    while true:
        before = JSON.stringify(fighters.map(func(each): return each.snapshot()))
        if step(fighters):
            break
    fighters[0].freeze(3)
    var after = JSON.stringify(fighters.map(func(each): return each.snapshot()))
    var found = [by_seeks]
    for saved in [before, after]:
        fighters = pair()
        for index in 2:
            fighters[index].restore(JSON.parse_string(saved)[index])
        found.append(range(8).map(func(_tick): return step(fighters)))
    return found
""") == [1, [1, 0, 0, 0, 0, 0, 0, 0], [0] * 8]


def test_delivering_hits_by_hand_keeps_to_one_arena_tick_a_tick(play):
    assert play("""
func play():
    var fighters = [spawn(), spawn(0.75)]
    for each in fighters:
        each.automatic = false
        each.hurt.connect(func(_hit): each.play("Hit"))
        each.play("jab")
    for tick in 15:
        fighters.map(func(each): each.advance())
        for each in fighters:
            each.find_hits().map(each.deliver)
    return [heard.size(), fighters[0].arena.snapshot().ticks.size() - 1]
""") == [2, 15]


def test_it_takes_calls_before_ready_and_follows_the_time_scale(play):
    assert play("""
func play():
    var hero = load("res://duel/duel_playable.tscn").instantiate()
    hero.play("dodge")
    hero.speed = 2
    hero.blend_position = Vector2(1, 0)
    root.add_child(hero)
    Engine.time_scale = 0.1
    await ticks(30)
    return [hero.playhead.state, hero.playhead.tick]
""") == ["dodge", 6]


def test_root_motion_carries_a_body_slides_on_walls_and_ignores_blends_and_restores(play):
    found = play("""
func body_with_hero():
    var body = CharacterBody3D.new()
    var collider = CollisionShape3D.new()
    collider.shape = SphereShape3D.new()
    body.add_child(collider)
    root.add_child(body)
    var hero = spawn(0.0, "res://duel/duel_playable.tscn", body)
    hero.root_motion_body = body
    return hero

func play():
    var hero = body_with_hero()
    var body = hero.root_motion_body
    hero.seek("Gait", 0)
    for tick in 60:
        hero.blend_position = Vector2(3 + tick % 2 / 100.0, 0)
        hero.restore(hero.snapshot())
        await physics_frame
    var found = [body.position.z]

    var wall = StaticBody3D.new()
    wall.add_child(CollisionShape3D.new())
    wall.get_child(0).shape = WorldBoundaryShape3D.new()
    wall.get_child(0).shape.plane = Plane(Vector3.FORWARD, -1.5)
    root.add_child(wall)
    hero.seek("Idle", 0)
    body.transform = Transform3D(Basis(Vector3.UP, PI / 4))
    hero.play("dodge")
    await ticks(20)
    return found + [body.position.x, body.position.z]
""")
    assert found == pytest.approx([3, 2.5 * 0.5**0.5, 1], abs=0.02)


def test_with_physics_interpolation_every_frame_has_its_own_pose(play, duel):
    frames = play(
        """
class Watcher:
    extends Node
    var look
    func _process(_delta):
        look.call()

func play():
    physics_interpolation = true
    var hero = spawn()
    hero.seek("Gait", 0)
    hero.blend_position = Vector2(4, 0)
    hero.aim_pitch_rad = 0.3
    await ticks(2)
    var found = []
    var watcher = Watcher.new()
    watcher.process_priority = 10
    watcher.look = func():
        var tick = hero.playhead.tick - 1 + Engine.get_physics_interpolation_fraction()
        found.append([tick, hand(hero)])
    root.add_child(watcher)
    await ticks(60)
    return found
""",
        "--fixed-fps",
        "144",
    )
    assert len(frames) == len({tuple(hand) for _, hand in frames}) > 140
    playhead, point = duel.playhead(), duel.sidecar.states["jab"].hits[0].a
    playhead.blend, playhead.aim_pitch_rad = (4, 0), 0.3
    for tick, hand in frames:
        playhead.seek("Gait", tick)
        assert hand == pytest.approx(duel.pose(playhead)[point], abs=1e-4)


def test_areas_sit_on_the_readers_shapes_and_a_projectile_finds_them(play):
    worst_m, found = play("""
func ends(area):
    var capsule = area.get_child(0).shape
    var half = Vector3.UP * (capsule.height / 2 - capsule.radius)
    return [area.to_global(-half), area.to_global(half)]

func play():
    var hero = spawn(2.0)
    var worst_m = 0.0
    var open_ticks = 0
    for tick in 90:
        if tick % 30 == 0:
            hero.play(["Gait", "jab", "Idle"][tick / 30])
        hero.blend_position = Vector2(tick / 20.0, 0)
        hero.aim_pitch_rad = 0.4 * int(tick % 20 < 10)
        var shapes = hero.character.hurtboxes(hero.playhead, hero.position, PI)
        shapes += hero.character.hitboxes(hero.playhead, hero.position, PI)
        var areas = (hero.hurtboxes + hero.hitboxes).filter(func(area): return area.active)
        open_ticks += areas.size() - 2
        for index in shapes.size():
            var at = ends(areas[index])
            var shape = shapes[index]
            worst_m = max(worst_m, at[0].distance_to(shape.a), at[1].distance_to(shape.b))
        await physics_frame
    var query = PhysicsRayQueryParameters3D.create(Vector3(0, 1.1, 0), Vector3(0, 1.1, 4))
    query.collide_with_areas = true
    var space = root.world_3d.direct_space_state
    var area = space.intersect_ray(query).collider
    var found = [open_ticks, area.take_hit({by = "arrow"})]
    hero.play("Hit")
    found += [area.take_hit({}), heard.duplicate()]
    await ticks(2)
    found.append(space.intersect_ray(query))
    hero.play("Idle")
    hero.areas = false
    await ticks(2)
    return [worst_m, found + [space.intersect_ray(query)]]
""")
    assert worst_m < 1e-4
    assert found == [6, True, False, [{"by": "arrow"}], {}, {}]


def test_a_hitbox_that_a_game_sets_to_monitor_reports_overlaps(play):
    assert play("""
func play():
    var hero = spawn()
    var rival = spawn(0.75)
    var touched = []
    for hitbox in hero.hitboxes:
        hitbox.monitoring = true
        hitbox.area_entered.connect(func(area): touched.append(area.fighter))
    hero.play("jab")
    await ticks(15)
    return rival in touched
""")


def test_the_scene_dock_warns_of_a_wrong_set_up(play):
    found = play("""
func play():
    var hero = spawn()
    var found = [hero._get_configuration_warnings()]
    hero.scale *= 2
    hero.root_motion_body = CharacterBody3D.new()
    Engine.physics_ticks_per_second = 120
    found.append(hero._get_configuration_warnings())
    hero.root_motion_body.free()
    var bare = RigtoolFighter.new()
    root.add_child(bare)
    return found + [bare._get_configuration_warnings()]
""")
    assert [len(each) for each in found] == [0, 3, 1]


def test_a_fighter_that_is_reparented_in_mid_swing_strikes_and_is_struck_once(play):
    found = play("""
func play():
    var counts = []
    for moved in 2:
        var pair = [spawn(), spawn(0.75)]
        var cart = Node3D.new()
        root.add_child(cart)
        pair[1].hurt.connect(func(_hit): pair[moved].reparent(cart), CONNECT_ONE_SHOT)
        pair[0].play("jab")
        await ticks(30)
        counts.append(heard.size())
        clear()
    return counts
""")
    assert found == [1, 1]


def test_a_disabled_fighter_is_out_of_play_but_remembers_whom_it_struck(play):
    found = play("""
func play():
    var ann = spawn()
    var bob = spawn(0.75)
    var counts = []
    for mode in [Node.PROCESS_MODE_DISABLED, Node.PROCESS_MODE_WHEN_PAUSED]:
        bob.process_mode = mode
        ann.play("jab")
        await ticks(30)
        counts.append([heard.size(), "target" in ann.ray(Vector3(0, 1.2, 0), Vector3.BACK, 5.0)])
    heard = []
    ann.struck.connect(func(_hit): ann.process_mode = Node.PROCESS_MODE_DISABLED, CONNECT_ONE_SHOT)
    ann.play("jab")
    await ticks(15)
    ann.process_mode = Node.PROCESS_MODE_INHERIT
    await ticks(15)
    return counts + [heard.size()]
""")
    assert found == [[0, False], [1, True], 1]


def test_a_fighter_played_outside_the_tree_comes_back_in_that_pose(play):
    found = play("""
func play():
    var pair = [spawn(), spawn()]
    root.remove_child(pair[0])
    for hero in pair:
        hero.seek("dodge", 8)
    root.add_child(pair[0])
    return pair.map(hand)
""")
    assert found[0] == found[1]


@pytest.mark.parametrize("first_line", ["pass", "super(delta)"])
def test_a_script_that_extends_the_driver_runs_after_one_advance(play, first_line):
    found = play(f"""
class Own:
    extends RigtoolFighter
    var seen = []
    func _ready():
        seen.append(playhead.tick)
    func _physics_process(delta):
        {first_line}
        seen.append(playhead.tick)

func play():
    var hero = load("res://duel/duel_playable.tscn").instantiate()
    var data = hero.data
    hero.set_script(Own)
    hero.data = data
    root.add_child(hero)
    await ticks(3)
    return [hero.seen, hero.hurtboxes.is_empty()]
""")
    assert found == [[0, 1, 2, 3], False]


def test_a_clip_that_the_model_lacks_is_named(kit_project):
    body = """
func play():
    var hero = load("res://duel/duel_playable.tscn").instantiate()
    hero.find_child("AnimationPlayer").get_animation_library("").remove_animation("dodge")
    root.add_child(hero)
    hero.play("dodge")
    await ticks(3)
"""
    _, stderr = run_gdscript(kit_project, HELPERS + body)
    assert stderr.count("ERROR") == 1
    assert 'the model has no clip "dodge"' in stderr


def test_changing_a_hits_or_an_events_data_leaves_the_next_alone(play):
    found = play("""
func play():
    var ann = spawn()
    var volumes = []
    spawn(0.75).hurt.connect(func(hit): hit.data.damage *= 2)
    ann.event.connect(func(fired): fired.data.volume *= 2; volumes.append(fired.data.volume))
    for swing in 2:
        ann.play("jab")
        await ticks(30)
    return [heard.map(func(hit): return hit.data.damage), volumes]
""")
    assert found == [[24, 24], [-6, -6]]
