"""A real Godot editor with the plugin, to ask things of and, under Xvfb, to click in."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from rigtool.jobs.plugin import install_plugin
from support.tools import add_editor_plugin, program

PATIENCE_S = 240
SCREEN = (1600, 1000)
# Any editor says these on a screen with no V-Sync and no Vulkan.
_ABOUT_THE_MACHINE = re.compile("set_use_vsync|drivers/vulkan/")
_SETTINGS = """[gd_resource type="EditorSettings" format=3]
[resource]
network/connection/network_mode = 0
network/connection/check_for_updates = 0
interface/editor/single_window_mode = true
interface/editor/display_scale = 2
interface/editor/vsync_mode = 0
interface/editor/unfocused_low_processor_mode_sleep_usec = 10000
"""


def lay_out_project(folder):
    """A project with the plugin and the remote control enabled."""
    script = Path(__file__).with_name("editor_remote.gd").read_text(encoding="utf-8")
    enabled = add_editor_plugin(folder, "remote", script)
    (folder / "project.godot").write_text(
        f'config_version=5\n[application]\nconfig/name="Brawler"\n{enabled}'
        '[rendering]\nrenderer/rendering_method="gl_compatibility"\n'
        # Or a texture is imported again when it is first drawn, which closes any open menu.
        '[importer_defaults]\ntexture={"detect_3d/compress_to": 0}\n'
    )
    install_plugin(folder)
    return folder


@contextmanager
def virtual_screen():
    """Yields the name of a display of its own."""
    size = "{}x{}x24".format(*SCREEN)
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]
    with subprocess.Popen([*command, size], stdout=subprocess.PIPE) as server:
        try:
            yield ":" + server.stdout.readline().decode().strip()
        finally:
            server.terminate()


class Editor:
    """Headless unless it is given a display. Its home is beside the project."""

    def __init__(self, godot, project, display=None, options=()):
        self.project, self.home = project, project.parent / "home"
        settings = self.home / "godot/editor_settings-4.3.tres"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_SETTINGS)
        homes = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "REMOTE_FOLDER")
        self._environment = os.environ | dict.fromkeys(homes, str(self.home)) | {"GODOT": godot}
        self._environment["TMPDIR"] = str(self.home)  # two exports would share a scratch file
        self._environment["PATH"] += os.pathsep + str(Path(sys.executable).parent)
        self._environment["DISPLAY"] = display or ""
        window = ["--display-driver", "x11", "--audio-driver", "Dummy", "--position", "0,0"]
        window += ["--resolution", "{}x{}".format(*SCREEN)]
        command = [godot, "-e", "--path", project, "--lsp-port", "0", "--dap-port", "0", *options]
        self._command = command + (window if display else ["--headless"])
        self._start()

    def _start(self):
        with (self.home / "log").open("wb") as log:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        if error and self._environment["DISPLAY"] and self._process.poll() is None:
            with suppress(AssertionError):
                self.screenshot(self.home / "failure.png")
        self._process.kill()
        self._process.wait()

    def log(self):
        """Without its progress bars."""
        text = (self.home / "log").read_text(encoding="utf-8", errors="replace")
        return "\n".join(re.findall(r"^[^\[\x1b\n].*", text, re.MULTILINE))

    def complaints(self):
        """The log's errors and warnings, each with its place."""
        found = re.findall(r"^.*(?:ERROR|WARNING).*(?:\n[ \t].*)*", self.log(), re.MULTILINE)
        return [each for each in found if not _ABOUT_THE_MACHINE.search(each)]

    def run(self, body):
        """What a GDScript function with this body returns. `editor_remote.gd` is its base."""
        answer, draft = self.home / "answer", self.home / "draft"
        draft.write_text(textwrap.dedent(body).strip().replace("    ", "\t"), encoding="utf-8")
        draft.replace(self.home / "request")
        deadline = time.monotonic() + PATIENCE_S
        while not answer.exists():
            assert self._process.poll() is None, self.log()
            assert time.monotonic() < deadline, f"no answer to {body}\n{self.log()}"
            time.sleep(0.01)
        result = json.loads(answer.read_text(encoding="utf-8"))
        answer.unlink()
        assert not self.complaints(), self.log()
        return result

    def get(self, expression):
        return self.run(f"return {expression}")

    def wait(self, expression):
        """The expression's value, once it is true."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := self.get(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}\n{self.log()}"
            time.sleep(0.05)
        return value

    def wait_until_loaded(self):
        try:
            self._wait_for_first_scan()
        except AssertionError:
            # Now and then, Godot joins one of its threads twice as it first opens a project.
            if "std::system_error" not in self.log():
                raise
            self._start()
            self._wait_for_first_scan()

    def _wait_for_first_scan(self):
        self.wait("rig != null and not EditorInterface.get_resource_filesystem().is_scanning()")
        self.wait("EditorInterface.get_resource_filesystem().get_filesystem().get_subdir_count()")
        self.wait("not is_loading()")
        if self._environment["DISPLAY"]:  # there is no window manager to do this
            window = self.get("DisplayServer.window_get_native_handle(DisplayServer.WINDOW_HANDLE)")
            self.xdotool("windowfocus", window)

    def quit(self):
        close = "notification.call_deferred(Node.NOTIFICATION_WM_CLOSE_REQUEST)"
        self.run(f"EditorInterface.get_base_control().get_parent().{close}")
        self.wait_for_exit()

    def wait_for_exit(self):
        self._process.wait(PATIENCE_S)

    def xdotool(self, *arguments):
        command = [program("xdotool"), *map(str, arguments)]
        subprocess.run(command, env=self._environment, check=True)
        self.run("for frame in 2:\n    await Engine.get_main_loop().process_frame")

    def click(self, spot, button=1):
        self.xdotool("mousemove", *spot)
        self.xdotool("click", button)

    def press(self, start, end):
        """A drag that is not let go."""
        self.xdotool("mousemove", *start, "mousedown", 1)
        self.xdotool("mousemove", *((a + b) // 2 for a, b in zip(start, end, strict=True)))
        self.xdotool("mousemove", *end)

    def drag(self, start, end):
        self.press(start, end)
        self.xdotool("mouseup", 1)

    def choose(self, text):
        """Click an item of the open menu. A menu doesn't tell where its items are, so the mouse
        looks for it."""
        menu = f"menu_with({json.dumps(text)})"
        self.wait(f"{menu} != null")
        x, top, bottom, wanted = self.run(f"""
            var menu = {menu}
            var wanted = range(menu.item_count).map(menu.get_item_text).find({json.dumps(text)})
            var corner = menu.position + Engine.get_main_loop().root.position
            return [corner.x + menu.size.x / 2, corner.y, corner.y + menu.size.y, wanted]
        """)
        count = self.get(f"{menu}.item_count")
        guess = top + (bottom - top) * (wanted + 0.5) / count
        for y in sorted(range(int(top), int(bottom), 9), key=lambda y: abs(y - guess)):
            self.xdotool("mousemove", int(x), y)
            if self.get(f"{menu}.get_focused_item()") == wanted:
                break
        self.xdotool("click", 1)

    def screenshot(self, path):
        self.run(f"""
            RenderingServer.force_draw()
            RenderingServer.force_draw()  # the first may compile shaders
            Engine.get_main_loop().root.get_texture().get_image().save_png({json.dumps(str(path))})
        """)
