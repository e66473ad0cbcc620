import pytest
from support.builds import build_character
from support.kit import KIT
from support.tools import godot_project, run_gdscript

import rigtool
from rigtool.manifest.load import load_project
from rigtool.manifest.transitions import is_ending, plan_links

STATES = "[states.Idle]\nclip = 'idle'\nloop = true\n[states.Run]\nclip = 'run'\nloop = true\n"


def body(*transitions, jab="", kick=""):
    tables = ", ".join(f"{{ {each} }}" for each in transitions)
    return f"transitions = [{tables}]\n{STATES}[moves.jab]\n{jab}\n[moves.kick]\n{kick}\n"


@pytest.fixture
def links(manifest):
    def run(*transitions, **moves):
        planned = plan_links(load_project(manifest(body(*transitions, **moves))).manifest)
        return {(link.source, link.to): link for link in planned}

    return run


@pytest.mark.parametrize(
    ("transitions", "moves", "ends"),
    [
        (
            ["from = 'jab', to = 'Run', at_end = true", "from = 'kick', to = 'Run', at_end = true"],
            {},
            "jab>Run kick>Run",
        ),
        (["from = '*', to = 'Idle', fade = 0.1"], {}, "jab>Idle kick>Idle"),
        (["from = 'jab', to = 'Run', fade = 0.1"], {"jab": "next = 'Run'"}, "jab>Run kick>Idle"),
        ([], {"jab": "next = 'jab'"}, "jab>jab kick>Idle"),
        (["from = 'jab', to = 'jab', at_end = true"], {}, "jab>jab kick>Idle"),
        ([], {"jab": "from = 'kick'", "kick": "next = 'jab'"}, "jab>Idle kick>jab"),
        (["from = '*', to = 'Run', at_end = true"], {"jab": "next = false"}, "Idle>Run kick>Run"),
        (
            ["from = 'jab', to = 'kick', at_end = true", "from = '*', to = 'Run', at_end = true"],
            {},
            "Idle>Run jab>kick kick>Run",
        ),
        (["from = 'jab', to = 'kick', at_end = true, condition = 'c'"], {}, "jab>Idle kick>Idle"),
        (["from = 'jab', to = 'Idle', at_end = true, condition = 'c'"], {}, "kick>Idle"),
        (["from = 'jab', to = 'Idle', condition = 'c'"], {}, "kick>Idle"),
        (["from = 'jab', to = 'Idle', at_end = false"], {}, "kick>Idle"),
    ],
)
def test_where_each_state_goes_at_its_end(links, transitions, moves, ends):
    planned = links(*transitions, **moves).values()
    assert [f"{link.source}>{link.to}" for link in planned if is_ending(link)] == ends.split()


def test_a_fade_from_all_changes_only_the_fade(links):
    plain, faded = links(), links("from = '*', to = 'Idle', fade = 0.1")
    for (_, target), link in plain.items():
        link.fade = 0.1 if target == "Idle" else link.fade
    assert faded == plain


@pytest.mark.parametrize("order", [1, -1])
def test_a_named_transition_changes_only_its_own_keys_of_a_star(links, order):
    both = [
        "from = 'jab', to = 'Run', fade = 0.3",
        "from = '*', to = 'Run', fade = 0, condition = 'c'",
    ]
    planned = links(*both[::order])
    assert (planned["jab", "Run"].fade, planned["jab", "Run"].condition) == (0.3, "c")
    assert planned["kick", "Run"].fade == 0


def test_a_move_can_be_its_own_combo(links):
    assert [a for a, b in links(jab="combo = 'jab'") if a == b] == ["jab"]


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        (
            body(
                "from = 'jab', to = 'Run', at_end = true",
                "from = 'jab', to = 'kick', at_end = true",
            ),
            ("transitions", 1),
            "both 'Run' and 'kick'",
        ),
        (
            body("from = 'jab', to = 'Run', fade = 1", "from = 'jab', to = 'Run', fade = 2"),
            ("transitions", 1, "fade"),
            "another value",
        ),
        (
            body("from = 'jab', to = 'Run', at_end = true", jab="next = 'kick'"),
            ("transitions", 0),
            "contradicts",
        ),
        (
            body("from = 'jab', to = 'Run', at_end = false", jab="next = 'Run'"),
            ("transitions", 0),
            "contradicts",
        ),
        (body("from = '*', to = 'Idle', condition = 'c'"), ("transitions", 0), "next = false"),
        (body("from = 'jab', to = 'jab', condition = 'c'"), ("transitions", 0), "to itself"),
        ("root_motion = ['none', 'yaw']", ("root_motion",), "beside"),
        (
            "[states.M]\nloop = true\nin_step = true\nstretch = false\nblend = [{ clip = 'run' }]",
            ("states", "M"),
            "stretches",
        ),
        (
            "[states.M]\nblend = [{ clip = 'run' }, { clip = 'walk' }]\ntriangles = [[0, 1, 1]]",
            ("states", "M"),
            "one axis",
        ),
    ],
)
def test_keys_that_cannot_all_hold_are_an_error(manifest, text, key, words):
    with pytest.raises(rigtool.InputError, match=words) as raised:
        rigtool.build(manifest(text))
    assert raised.value.key == key


PLAY = """
func play(state, condition, ticks):
    var hero = load("res://hero.tscn").instantiate()
    root.add_child(hero)
    var tree: AnimationTree = hero.get_node("AnimationTree")
    tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
    tree.set("parameters/conditions/again", condition)
    var skeleton: Skeleton3D = hero.find_children("*", "Skeleton3D")[0]
    var hand = skeleton.find_bone("mixamorig_LeftHand")
    var playback = tree.get("parameters/playback")
    tree.advance(0)
    playback.start(state)
    var seen = []
    for tick in ticks:
        tree.advance(1.0 / 60)
        var at = skeleton.global_transform * skeleton.get_bone_global_pose(hand).origin
        seen.append([playback.get_current_node(), [at.x, at.y, at.z]])
    return seen

func run():
    return {
        "jab": play("jab", false, 65),
        "Wave": play("Wave", false, 35),
        "Run": play("Run", false, 60),
        "kick": play("kick", false, 25),
        "kick again": play("kick", true, 25),
    }
"""


def test_the_bare_tree_ends_each_state_as_the_json_does(godot, manifest, tmp_path):
    text = body(
        "from = 'Run', to = 'Idle', at_end = true",
        "from = 'kick', to = 'Run', at_end = true, condition = 'again'",
        jab="ticks = 20\nnext = 'jab'",
        kick="ticks = 20",
    )
    path = manifest(f"{text}[states.Wave]\nclip = 'jump'\nticks = 9\nnext = 'Wave'")
    character = build_character(path)
    seen, errors = run_gdscript(godot_project(godot, tmp_path / "game", path.parent), PLAY)
    assert errors == ""
    for name in ("jab", "Wave"):
        hand = character.bake.tracks[name][:, 4]
        assert character.sidecar.states[name].next == name
        for tick, (state, at) in enumerate(seen[name]):
            assert (state, at) == (name, pytest.approx(hand[tick % len(hand)], abs=1e-4))
    for run, ticks, target in (
        ("Run", 42, "Idle"),
        ("kick", 20, "Idle"),
        ("kick again", 20, "Run"),
    ):
        assert [state for state, _ in seen[run]].index(target) in (ticks, ticks + 1)


def test_default_and_own_transitions(manifest):
    links = plan_links(
        load_project(manifest(KIT + "[moves.air]\nfrom = ['Jump', 'Fall']")).manifest
    )
    by_pair = {(link.source, link.to): link for link in links}
    ends = {link.source: link.to for link in links if link.at_end}
    assert len(by_pair) == len(links)
    wanted = {"Jump": "Fall", "Land": "Idle", "Hit": "Idle", "jab": "Idle", "air": "Fall"}
    assert wanted.items() <= ends.items()
    assert not ends.keys() & {"uppercut", "Charge", "Idle"}
    assert [source for source, to in by_pair if to == "uppercut"] == ["Charge"]
    assert {("jab", "cross"), ("Fall", "Land"), ("Plane", "Gait")} <= by_pair.keys()
    assert by_pair["Gait", "jab"].fade == 0.31
    assert by_pair["cross", "Hit"].fade == 0
    assert by_pair["Idle", "jab"].fade == 0.15
    bare = load_project(manifest("default_transitions = false\n[states.a]\n[moves.b]")).manifest
    assert plan_links(bare) == []
