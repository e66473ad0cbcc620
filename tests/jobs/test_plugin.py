"""`rigtool plugin`, and which copies of the scripts carry the plugin."""

import pytest

import rigtool
from rigtool.godot.project import GodotProject

PLUGIN = "res://addons/rigtool/plugin.cfg"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("plugins", "others"),
    [
        ("", ()),
        ("[editor_plugins]\n", ()),
        ("[editor_plugins]\n\nenabled=PackedStringArray()\n", ()),
        (
            '[editor_plugins]\n\nenabled=PackedStringArray("res://é (2).cfg")\n',
            ("res://é (2).cfg",),
        ),
    ],
)
def test_it_enables_the_plugin_and_keeps_the_rest(cli, tmp_path, plugins, others, newline):
    text = f'; mine\nconfig_version=5\n{plugins}[gui]\ntheme="x"\n'.replace("\n", newline)
    (file := tmp_path / "project.godot").write_bytes(text.encode())
    (tmp_path / "art").mkdir()
    assert "now enabled" in cli("plugin", tmp_path / "art").output
    assert GodotProject(tmp_path).settings("editor_plugins")["enabled"].args == (PLUGIN, *others)
    lines = file.read_bytes().decode().split(newline)
    assert {line for line in text.split(newline) if "enabled" not in line} <= set(lines)
    assert (tmp_path / "addons/rigtool/editor/plugin.gd").exists()
    assert "already enabled" in cli("plugin", tmp_path).output


def test_it_needs_a_project(cli, tmp_path):
    assert "no project.godot" in cli("plugin", tmp_path, code=2).output
    assert not any(tmp_path.iterdir())


def test_only_a_projects_addon_has_the_plugin(manifest, tmp_path):
    rigtool.build(path := manifest())
    rigtool.copy_readers(tmp_path / "readers", "gdscript")
    assert not [*tmp_path.rglob("plugin.*")]
    (settings := path.with_name("project.godot")).write_text("config_version=5\n")
    rigtool.build(path)
    assert (path.parent / "addons/rigtool/plugin.cfg").exists()
    assert settings.read_text() == "config_version=5\n"
