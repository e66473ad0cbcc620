"""Editing a manifest from a program: only what was asked changes, and all of it can be undone."""

import copy
import json
import random
import tomllib
from pathlib import Path

import pytest

import rigtool
from rigtool.errors import ChangedError, InputError
from rigtool.jobs.edit import edit_manifest, read_manifest
from rigtool.manifest.edits import Edit, ManifestDraft

TEXT = """\
# A hero
name = 'hero'   # its name
source = "hero.glb"
capsule.height = 1.8
hide = [
  "a", # first
  "b" ]
layers = { upper = { from = "Spine1", fade = 0.1 }, low.from = "Hips" }

[[hurtboxes]]  # the head
bone = "Head"
offset = [ 0,   0.1, 0 ]
[hurtboxes.data]
soft = true

# quick
[moves.jab]
ticks   = 22  # tuned
pin.tick = 7
hits = [
    { start = 5, ticks = 5, bone = "LeftHand" },  # the fist
    {start=6,ticks=2}
]

[states.Idle]
  clip = \"\"\"idle\"\"\"

[[moves."a.b é".events]]
tick = 1
name = "# [x]"

# the body
[[hurtboxes]]
bone = "Hips"
"""


def write(folder, text=TEXT, name="hero.rig.toml"):
    (path := folder / name).write_bytes(text.encode())
    return path


def read(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        ("set|moves.jab.ticks|20", "= 22  #", "= 20  #"),
        ("set|moves.jab.ticks|20.0", "= 22  #", "= 20  #"),
        ("set|hurtboxes[0].offset|[0, 0.2, 0]", "0.1, 0 ]", "0.2, 0 ]"),
        ("set|hurtboxes.0.offset.0|-0.5", "[ 0,", "[ -0.5,"),
        ("set|moves.jab.hits[0].radius|0.1", '"LeftHand" }', '"LeftHand", radius = 0.1 }'),
        ("set|moves.jab.pin.at|reach", "tick = 7\n", 'tick = 7\npin.at = "reach"\n'),
        ("set|states.Idle.loop|true", 'idle"""\n', 'idle"""\n  loop = true\n'),
        ("set|hurtboxes[1].bone|#12", 'bone = "Hips"', 'bone = "#12"'),
        ("add|moves.jab.hits|{start=9,ticks=1}", "=2}\n", "=2},\n    { start = 9, ticks = 1 }\n"),
        ("add|moves.jab.tags|fast", "=2}\n]\n", '=2}\n]\ntags = ["fast"]\n'),
        ("add|moves.kick|{ticks=9}", '[x]"\n', '[x]"\n\n[moves.kick]\nticks = 9\n'),
        ("add|hurtboxes[1]|{bone='A'}", "# the body", '[[hurtboxes]]\nbone = "A"\n\n# the body'),
        ("remove|moves.jab.hits[1]", "    {start=6,ticks=2}\n", ""),
        ("remove|layers.upper.fade", ", fade = 0.1", ""),
        ('set|moves."a.b é".events[0].tick|2', "tick = 1", "tick = 2"),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_that_value_changes(cli, tmp_path, words, old, new, mark, newline):
    path = write(tmp_path, mark + TEXT.replace("\n", newline))
    cli("edit", path, *words.split("|"))
    assert TEXT.count(old) == 1
    assert read(path) == mark + TEXT.replace(old, new).replace("\n", newline)
    assert list(tmp_path.iterdir()) == [path]


def places(data, key=()):
    parts = data.items() if isinstance(data, dict) else enumerate(data)
    for part, value in parts:
        yield (*key, part), data
        if isinstance(value, dict | list):
            yield from places(value, (*key, part))


def filled(data):
    """A table or array of tables that only its entries implied goes with the last of them."""
    if isinstance(data, dict):
        return {k: v for k, v in ((k, filled(v)) for k, v in data.items()) if v not in ({}, [])}
    return list(map(filled, data)) if isinstance(data, list) else data


@pytest.mark.parametrize("seed", range(30))
def test_random_edits_do_what_they_do_to_plain_data_and_undo_to_the_byte(tmp_path, seed):
    rng = random.Random(seed)
    text = TEXT.replace("\n", rng.choice(["\n", "\r\n"])).rstrip(rng.choice(["", "\r\n"]))
    draft, undo = ManifestDraft(path := write(tmp_path, text)), []
    values = [1, 2.5, True, 'a"\\\n#é\x1b', [], {}, [1, 2], {"x y": {"z": 1}}, [{"a": "Head"}] * 2]
    for step in range(12):
        data = tomllib.loads(draft.texts[path])
        key, parent = rng.choice(list(places(data)))
        op, value = rng.choice(["set", "add", "remove"]), copy.deepcopy(rng.choice(values))
        if op == "add" and isinstance(parent, dict):
            key = (*key[:-1], f"new {step}")
        if op == "remove":
            del parent[key[-1]]
        elif op == "add" and isinstance(parent, list):
            parent.insert(key[-1], value)
        else:
            parent[key[-1]] = value
        undo[:0] = draft.apply(Edit(op, key, value))
        assert filled(tomllib.loads(draft.texts[path])) == filled(data), (op, key, value)
        assert "\r\n" not in text or "\n" not in draft.texts[path].replace("\r\n", "")
    for edit in undo:
        draft.apply(edit)
    assert draft.texts[path] == text


def test_undo_and_redo_through_json(cli, tmp_path):
    path, batch = write(tmp_path), tmp_path / "edits.json"

    def run(edits):
        batch.write_text(json.dumps(edits), encoding="utf-8-sig")
        return json.loads(cli("edit", path, "--edits", batch, "--json").stdout)["undo"]

    undo = run([{"op": "remove", "key": "moves.jab"}, {"op": "remove", "key": ["hurtboxes", 0.0]}])
    edited = read(path)
    assert "jab" not in edited
    redo = run(undo)
    assert read(path) == TEXT
    undo = run(redo)
    assert read(path) == edited
    write(tmp_path, "# typed since\n" + edited)
    run(undo)
    assert tomllib.loads(read(path)) == tomllib.loads(TEXT)
    assert read(path).startswith("# typed since")


@pytest.mark.parametrize(
    ("edit", "key", "line"),
    [
        (Edit("set", "moves.jab.ticks", 0), ("moves", "jab", "ticks"), 18),
        (Edit("set", "moves.jab.ticks"), ("moves", "jab", "ticks"), 18),
        (Edit("remove", "moves.jab.end"), ("moves", "jab", "end"), 17),
        (Edit("add", "moves.jab.ticks", 3), ("moves", "jab", "ticks"), 18),
        (Edit("set", "moves.jab.hits[5].start", 3), ("moves", "jab", "hits", 5), 20),
        (Edit("set", "moves.jab.ticks.x", 3), ("moves", "jab", "ticks", "x"), 18),
    ],
)
def test_one_bad_edit_stops_the_batch(tmp_path, edit, key, line):
    with pytest.raises(InputError) as caught:
        edit_manifest(path := write(tmp_path), [Edit("set", "capsule.height", 2), edit])
    assert (caught.value.key, caught.value.line) == (key, line)
    assert read(path) == TEXT


def test_a_change_on_disk_is_never_overwritten(tmp_path):
    path, edits = write(tmp_path), [Edit("set", "fade", 0.2)]
    version = edit_manifest(path, edits, if_version=read_manifest(path).version).version
    assert version == read_manifest(path).version
    write(tmp_path, theirs := read(path) + "# theirs\n")
    with pytest.raises(ChangedError):
        edit_manifest(path, [Edit("set", "fade", 0.3)], if_version=version)

    def saved_meanwhile():
        write(tmp_path, TEXT)
        yield Edit("set", "fade", 0.4)

    assert read(path) == theirs
    with pytest.raises(ChangedError):
        edit_manifest(path, saved_meanwhile())
    assert read(path) == TEXT


def test_an_edit_that_does_not_build_is_refused(cli, manifest):
    path = manifest("[moves.jab]\nhits = [{ start = 1, ticks = 2, bone = 'Head' }]\n")
    before = read(path)
    result = cli("edit", path, "set", "moves.jab.hits[0].bone", "Hed", "--build", "--json", code=2)
    error = json.loads(result.stdout)["error"]
    assert (error["key"], error["line"]) == (["moves", "jab", "hits", 0, "bone"], 4)
    assert read(path) == before
    cli("edit", path, "set", "moves.jab.ticks", "31", "--build")
    assert json.loads(read(path.with_name("hero.json")))["states"]["jab"]["ticks"] == 31
    assert json.loads(cli("build", path, "--json").stdout)["characters"][0]["written"] == []


SHARED = """\
[moves.jab]
ticks = 9
hits = [{ start = 1, ticks = 2 }]
[moves.kick]
[[transitions]]
from = "jab"
to = "kick"
fade = 0.3
"""
OWN = "name = 'hero'\nsource = 'a.glb'\ninclude = 'set.toml'\n"


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (Edit("set", "moves.jab.ticks", 12), 2),
        (Edit("set", "moves.jab.hits[0].radius", 0.2), 3),
        (Edit("add", "moves.jab.hits", {"start": 4, "ticks": 1}), 3),
        (Edit("set", "transitions[0].fade", 0.1), 8),
    ],
)
def test_an_included_value_says_so_and_changes_here_or_there(tmp_path, edit, line):
    path, shared = write(tmp_path, OWN), write(tmp_path, SHARED, "set.toml")
    before, results = read_manifest(path), []
    with pytest.raises(InputError) as caught:
        edit_manifest(path, [edit])
    assert (Path(caught.value.file), caught.value.line) == (shared, line)
    for included, changed in (("override", path), ("edit", shared)):
        report = edit_manifest(path, [edit], included=included)
        assert report.written == [changed]
        results.append(read_manifest(path).values)
        edit_manifest(path, report.undo)
        assert (read(path), read(shared)) == (OWN, SHARED)
    assert results[0] == results[1] != before.values


def test_values_come_with_their_places(cli, tmp_path):
    path = write(tmp_path, OWN + "[moves.jab]\nticks = 5\n")
    write(tmp_path, SHARED, "set.toml")
    report = json.loads(cli("values", path, "--json").stdout)
    found = {
        tuple(each["key"]): (each["value"], Path(each["file"]).name, each["line"])
        for each in report["places"]
    }
    assert found["moves", "jab", "ticks"] == (5, "hero.rig.toml", 5)
    assert found["moves", "jab", "hits", 0, "start"] == (1, "set.toml", 3)
    assert report["values"]["moves"]["kick"] == {}


def test_a_fit_overrides_included_hurtboxes_and_can_be_undone(manifest):
    path = manifest("include = 'set.toml'  # shared\n")
    shared = write(path.parent, "[[hurtboxes]]\nbone = 'Head'\n", "set.toml")
    before = read(path), read(shared)
    with pytest.raises(ChangedError):
        rigtool.fit(path, if_version="other")
    report = rigtool.fit(path, count=2, spheres=True)
    assert len(read_manifest(path).values["hurtboxes"]) == 2
    edit_manifest(path, report.undo, if_version=report.version)
    assert (read(path), read(shared)) == before
