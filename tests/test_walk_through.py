"""docs/walk-through.md, followed to the letter: its commands, its server and its game."""

import shutil
import socket
import subprocess
import sys

from support.pages import blocks, commands
from support.tools import REPO, godot_project, run_gdscript

PAGE = REPO / "docs/walk-through.md"
PLAYER = """
func run():
    var duel = load("res://duel.gd").new()
    root.add_child(duel)
    Input.action_press("ui_accept")
    while duel.health.get("Rival", 100) == 100:
        OS.delay_msec(5)  # these ticks are not in real time, so let the server keep up
        await physics_frame
    var found = [duel.health.Player, duel.health.Rival]
    found += [duel.get_node("Player").playhead.state, duel.get_node("Rival").playhead.state]
    duel.free()
    return found
"""


def test_the_sword_hits_across_the_network(cli, godot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("downloads", "game"):
        (tmp_path / folder).mkdir()
    for name in ("fighter.glb", "sword.glb"):
        shutil.copy(REPO / "fixtures" / name, "downloads")
    (tmp_path / "game/project.godot").write_text("config_version=5\n")
    for _, text in blocks(PAGE, "sh"):
        for _, *arguments in commands(text):
            cli(*arguments)
    assert (tmp_path / "slash.png").stat().st_size > 10_000

    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = str(unused.getsockname()[1])
    server, game = (text.replace("7777", port) for _, text in blocks(PAGE, "python", "gdscript"))
    (tmp_path / "game/duel.gd").write_text(game, encoding="utf-8")
    project = godot_project(godot, tmp_path / "godot", tmp_path / "game")
    with subprocess.Popen([sys.executable, "-c", server], stdout=subprocess.PIPE) as running:
        try:
            assert running.stdout.readline().startswith(b"Waiting")
            assert run_gdscript(project, PLAYER) == ([100, 88, "slash", "hit"], "")
        finally:
            running.kill()
