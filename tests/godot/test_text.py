import pytest

import rigtool
from rigtool.godot.text import Call, Section, format_sections, parse


def test_text_files_survive_writing_and_reading(tmp_path):
    values = {
        'k "=\n': 'a\\"\n\t\x01é',
        "n": [1, -2.5e-9, None, True],
        "d": {"x": Call("Vector2", (1, 2))},
    }
    [section] = parse(format_sections([Section("node", {"name": "]"}, values)]), tmp_path)
    assert (section.attributes, section.properties) == ({"name": "]"}, values)
    with pytest.raises(rigtool.InputError, match=":3: "):
        parse("[a]\nx = 1\ny = [1 2]", tmp_path)
