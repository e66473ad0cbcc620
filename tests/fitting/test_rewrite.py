import tomllib

import pytest

from rigtool.fitting.rewrite import replace_hurtboxes
from rigtool.manifest.schema import HurtboxTable

BOXES = [
    HurtboxTable(name="Hips", bone="Hips", radius=0.2),
    HurtboxTable(name="Head", bone="Neck", offset=(0.0, 0.1, 0.0), to="Head", radius=0.1),
]
DATA = [
    {"name": "Hips", "bone": "Hips", "radius": 0.2},
    {"name": "Head", "bone": "Neck", "offset": [0, 0.1, 0], "to": "Head", "radius": 0.1},
]
TABLES = """\
name = 'a'   # one
# two
[[hurtboxes]]  # three
bone = "Head"  # four
offset = [
  0, # five
  0, 0]

# six
[[ "hurtboxes" ]]
bone = "Tail #1"

# seven
[moves.jab]
clip = '''
[[hurtboxes]]
# text'''
[[moves.jab.hits]]
start = 1

[[hurtboxes]]
bone = "Hips" # eight
# nine
[states.hurtboxes]
loop   =   true"""
INLINE = """\
name = "a \\" [" # one
hurtboxes = [ # two
  { bone = "Head" }, # three
  # four
] # five
# six
[states.Idle]
"""


def test_tables_are_replaced_in_place_and_comments_follow_their_bone():
    assert replace_hurtboxes(TABLES, BOXES) == (
        "name = 'a'   # one\n# two\n# six\n# eight\n"
        '[[hurtboxes]]\nname = "Hips"\nbone = "Hips"\nradius = 0.2\n\n'
        "# three\n# four\n# five\n"
        '[[hurtboxes]]\nname = "Head"\nbone = "Neck"\noffset = [0.0, 0.1, 0.0]\n'
        'to = "Head"\nradius = 0.1\n\n'
        "# seven\n[moves.jab]\nclip = '''\n[[hurtboxes]]\n# text'''\n"
        "[[moves.jab.hits]]\nstart = 1\n\n# nine\n[states.hurtboxes]\nloop   =   true"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [TABLES, INLINE, "a = 1", "a = 1 # one", "[b]\nhurtboxes = 1\n", "hurtboxes = []", "a = 1\n\n"],
)
def test_all_else_is_kept(text, newline):
    text = text.replace("\n", newline)
    result = replace_hurtboxes(text, BOXES)
    assert tomllib.loads(result) == tomllib.loads(text) | {"hurtboxes": DATA}
    for word in ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine"):
        assert result.count(f"# {word}") == text.count(f"# {word}")
    assert result.count("\r\n") == (result.count("\n") if "\r\n" in text else 0)
    assert replace_hurtboxes(result, BOXES) == result


def test_an_inline_array_stays_inline():
    assert "[[" not in replace_hurtboxes(INLINE, BOXES)


@pytest.mark.parametrize("text", ["", "hurtboxes = []"])
@pytest.mark.parametrize("name", ['a"b\\', "x\n[y]\r\n# z", "骨 é", "\x1b[31m\x7f"])
def test_names_stay_text(text, name):
    result = replace_hurtboxes(text, [HurtboxTable(name=name, bone=name)])
    assert tomllib.loads(result) == {"hurtboxes": [{"name": name, "bone": name}]}
