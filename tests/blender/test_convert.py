import json
import os
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.oracle import Oracle
from support.tools import FIGHTER

import rigtool
from rigtool.blender import locate, run
from rigtool.blender.headers import read_takes
from rigtool.rig.sampler import scene_positions
from rigtool.sources import Sources

EVALUATE = """
result = {}
for path in PATHS:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path)
    first, last = rig().animation_data.action.frame_range
    step = bpy.context.scene.render.fps / 60
    result[Path(path).name] = heads(np.arange(first, last + 1e-3, step))
"""


def worst_gap_m(model, clip, heads):
    """Against Blender's positions on every tick, by bone."""
    bare = [name.rpartition(":")[2] for name in model.skeleton.names]
    nodes = [bare.index(name.rpartition(":")[2]) for name in heads]
    expected = np.array(list(heads.values())).swapaxes(0, 1)[..., [0, 2, 1]] * [1, 1, -1]
    [found] = scene_positions(model.skeleton, [(clip, np.arange(len(expected)) / 60)], nodes)
    return np.linalg.norm(found - expected, axis=-1).max()


@pytest.fixture
def launches(monkeypatch):
    started, real = [], run._run
    monkeypatch.setattr(run, "_run", lambda *given: started.append(given) or real(*given))
    return started


def test_a_folder_of_downloads_becomes_a_character_with_one_blender(
    blender, cli, tmp_path, monkeypatch, launches
):
    monkeypatch.setenv("RIGTOOL_CACHE", str(tmp_path / "cache"))
    said = cli(
        "add", blender.downloads / "Fighter.fbx", blender.downloads, "--out", tmp_path
    ).output
    assert len(launches) == 1
    assert "a two-frame pose" in said
    tracks = json.loads((tmp_path / "Fighter.json").read_bytes())["tracks"]
    demo, built = Oracle(FIGHTER), Oracle(tmp_path / "Fighter.glb")
    rates = {"idle": 25, "walk_forward": 30, "kick": 24, "run": 60}
    assert tracks.keys() == rates.keys()
    for name, fps in rates.items():
        authored_s = demo.duration(name.split("_")[0]) - 1 / 30
        assert built.duration(name) == pytest.approx(round(authored_s * fps) / fps, abs=1 / 60)
        hips = built.path(name, "mixamorig:Hips")
        assert hips[:, 1] == pytest.approx(0.92, abs=0.15)
        assert np.abs(hips[:, ::2]).max() < 0.3

    first = (tmp_path / "Fighter.glb").read_bytes()
    (tmp_path / "Fighter.glb").unlink()
    cli("build", tmp_path, "--blender", tmp_path / "no such blender")
    assert (tmp_path / "Fighter.glb").read_bytes() == first
    shutil.rmtree(tmp_path / "cache")
    cli("build", tmp_path, "--force")
    assert (tmp_path / "Fighter.glb").read_bytes() == first


def test_own_clips_match_blender_on_every_tick_at_any_frame_rate(blender, tmp_path):
    files = [blender.downloads / f"{name}.fbx" for name in ("Fighter@Walk Forward", "Idle", "Kick")]
    truth = blender.run(f"PATHS = {list(map(str, files))!r}" + EVALUATE, tmp_path)
    model = Sources().load_character(blender.downloads / "Fighter.fbx", files, {})
    for file, clip in zip(files, model.clips, strict=True):
        assert clip.lead_in_s == 0
        assert worst_gap_m(model, clip, truth[file.name]) < 1e-4


def test_takes_and_actions_name_their_clips_and_shape_keys_come_along(blender, tmp_path):
    sources = Sources()
    sources.fetch([blender.folder / "takes.fbx", blender.blend])
    for path in (blender.folder / "takes.fbx", blender.blend):
        model = sources.load(path)
        assert (model.path, sorted(c.name for c in model.clips)) == (path, ["idle", "jab", "walk"])
    jab = next(clip for clip in model.clips if clip.name == "jab")
    [swell] = [curve for (_, path), curve in jab.curves.items() if path == "weights"]
    assert np.interp([0, 5 / 30, 10 / 30], swell.times_s, swell.values[:, 0]) == pytest.approx(
        [0, 0.5, 1], abs=1e-4
    )
    truth = blender.run(
        f"open_blend({str(blender.blend)!r}); result = heads(np.arange(1, 9, 0.5), 'jab')", tmp_path
    )
    assert worst_gap_m(model, jab, truth) < 1e-4


def test_a_blend_runs_no_script_and_textures_come_only_from_beside_it(blender, tmp_path):
    home = tmp_path / "game" / "hero"
    home.mkdir(parents=True)
    Image.new("RGB", (2, 2), "red").save(home / "near.png")
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "private.png")
    blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        mesh = rig().children[0].data
        mesh.materials.clear()
        mesh.polygons[0].material_index = 1
        for name in ("game/hero/near.png", "private.png"):
            mesh.materials.append(material := bpy.data.materials.new(name))
            material.use_nodes = True
            tree = material.node_tree
            node = tree.nodes.new("ShaderNodeTexImage")
            node.image = bpy.data.images.load(str(Path(name).resolve()))
            tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
        mesh.uv_layers.new()
        text = bpy.data.texts.new("auto.py")
        text.write(f"open({str(Path('ran').resolve())!r}, 'w')")
        text.use_module = True
        export_fbx(Path("game/hero/a.fbx").resolve(), bake_anim=False, path_mode="ABSOLUTE")
        save("game/hero/b.blend")
        """,
        tmp_path,
    )
    paths = [home / "a.fbx", home / "b.blend"]
    for colour in ("red", "green"):  # an edited texture is converted again
        Image.new("RGB", (2, 2), colour).save(home / "near.png")
        for report in rigtool.fix(paths, tmp_path / "out"):
            glb = report.output.read_bytes()
            assert (home / "near.png").read_bytes() in glb
            assert glb.count(b"\x89PNG") == 1
            assert any("'private.png'" in note for note in report.repairs.notes)
    sought = Sources().load(paths[0]).document.side_files
    assert [path for path in sought if path.exists()] == [home.resolve() / "near.png"]
    assert not (tmp_path / "ran").exists()


def test_a_hidden_rig_plays_and_an_excluded_one_is_left_out(blender, tmp_path):
    truth = blender.run(
        """
        open_blend(Path(SOURCES, "fighter.blend"))
        result = heads(np.arange(1, 9, 0.5), "walk")
        hero, top = rig(), bpy.context.scene.collection
        for name, each in (("rigs", hero), ("old", hero.copy())):
            top.children.link(bpy.data.collections.new(name))
            top.children[name].objects.link(each)
        top.objects.unlink(hero)
        top.children["rigs"].hide_viewport = hero.hide_viewport = True
        bpy.context.view_layer.layer_collection.children["old"].exclude = True
        hero.data.pose_position = "REST"
        save("hidden.blend")
        """,
        tmp_path,
    )
    model = Sources().load(tmp_path / "hidden.blend")
    assert model.skeleton.names.count("mixamorig:Hips") == 1
    assert worst_gap_m(model, next(c for c in model.clips if c.name == "walk"), truth) < 1e-4


def test_bad_files_fail_alone(blender, tmp_path, launches):
    whole = (blender.downloads / "Idle.fbx").read_bytes()
    bad = {
        "empty.fbx": (b"", "empty"),
        "short.fbx": (whole[: len(whole) // 2], "cut short"),
        "pointer.fbx": (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        "page.fbx": (b"<html>Sign in</html>", "not an FBX"),
        "page.blend": (b"<html>Sign in</html>", "not a .blend"),
        "short.blend": (blender.blend.read_bytes()[:900], "Blender"),
    }
    for name, (data, _) in bad.items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "good.FBX").write_bytes(whole + b"\0")
    with pytest.raises(rigtool.BatchError) as caught:
        rigtool.bake(
            [
                tmp_path / name
                for name in ("good.FBX", "empty.fbx", "short.blend", "pointer.fbx", "page.fbx")
            ],
            tmp_path,
        )
    assert [report.output.name for report in caught.value.results] == ["good_skeleton.bin"]
    assert len(launches) == 1
    for name, (_, words) in bad.items():
        with pytest.raises(rigtool.InputError, match=f"{name}: .*{words}"):
            Sources().load(tmp_path / name)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in executable is a script")
def test_an_executable_gets_safe_options_and_a_crash_costs_one_file(blender, tmp_path, monkeypatch):
    executable = tmp_path / "blender"
    launch = shlex.join([str(blender.python), str(tmp_path / "stand_in.py")])
    executable.write_text(f'#!/bin/sh\nexec {launch} "$@"\n', encoding="utf-8")
    (tmp_path / "stand_in.py").write_text(
        "import os, sys\n"
        "options = '--background --factory-startup --disable-autoexec --python-expr'\n"
        "assert sys.argv[1:-1] == options.split()\n"
        "def crash(event, given):\n"
        "    if event == 'open' and str(given[0]).endswith('/0/rest.npy'): os._exit(9)\n"
        "sys.addaudithook(crash)\n"
        "exec(sys.argv[-1])\n"
    )
    executable.chmod(0o755)
    monkeypatch.setenv("RIGTOOL_CACHE", str(tmp_path / "cache"))
    sources = Sources(executable)
    paths = [blender.downloads / "Kick.fbx", blender.downloads / "Run.fbx"]
    sources.fetch(paths)
    with pytest.raises(rigtool.InputError, match=r"Kick\.fbx: Blender stopped on it \(exit code 9"):
        sources.load(paths[0])
    assert sources.load(paths[1]).clips[0].name == "run"


def test_with_no_blender_fbx_says_how_to_get_it_and_glb_works(tmp_path, monkeypatch, cli):
    monkeypatch.delenv("BLENDER", raising=False)
    monkeypatch.setattr(locate, "find_spec", lambda _: None)
    monkeypatch.setattr(locate, "_USUAL_PLACES", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "a.blend").write_bytes(b"BLENDER-v402")
    said = cli("bake", tmp_path / "a.blend", FIGHTER, "--out", tmp_path, code=2).output
    assert "a.blend" in said
    assert "blender.org/download" in said
    assert (tmp_path / "fighter_skeleton.bin").exists()


def test_a_glb_imports_neither_the_converter_nor_the_retargeter():
    code = (
        "import sys, pathlib; from rigtool.sources import Sources;"
        "s = Sources(); p = pathlib.Path(sys.argv[1]);"
        "s.fetch([p]); s.load_character(p, [], {}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, FIGHTER], text=True).split()
    assert "rigtool.rig.load" in loaded
    assert not {"rigtool.blender", "rigtool.retarget", "bpy"} & set(loaded)


def test_takes_are_read_from_text_fbx(tmp_path):
    text = b"""FBXHeaderExtension: { }
    Objects: { AnimationStack: 7, "AnimStack::Run", "" { Properties70: {
        P: "LocalStart", "KTime", "Time", "",23093079000
        P: "LocalStop", "KTime", "Time", "",92372316000
    } } } Connections: { }"""
    assert read_takes(tmp_path / "a.fbx", text) == {"Run": (0.5, 2.0)}
    with pytest.raises(rigtool.InputError, match="cut short"):
        read_takes(tmp_path / "a.fbx", text[:-30])


@pytest.mark.parametrize(
    ("folder", "character", "own"),
    [
        ("ybot-fbx", "Y Bot.fbx", ["Walking.fbx", "Y Bot@Sprinting Forward Roll.fbx"]),
        (
            "kenney-fbx",
            "characterMedium.fbx",
            ["Standing Jump Running.fbx", "Standing Turn Left 90.fbx"],
        ),
    ],
)
def test_real_downloads(blender, corpus, tmp_path, folder, character, own):
    files = sorted(set((corpus / folder).glob("*.fbx")) - {corpus / folder / character})
    model = Sources().load_character(corpus / folder / character, files, {})
    clips = dict(zip(files, model.clips, strict=True))
    for file, clip in clips.items():
        start_s, stop_s = read_takes(file, file.read_bytes())["mixamo.com"]
        assert clip.duration_s == pytest.approx(stop_s - start_s, abs=1e-3)
    truth = blender.run(f"PATHS = {[str(corpus / folder / n) for n in own]!r}" + EVALUATE, tmp_path)
    for name in own:
        assert worst_gap_m(model, clips[corpus / folder / name], truth[name]) < 1e-4


def test_a_run_whose_rest_pose_faces_backwards_runs_forwards(blender, corpus, tmp_path):
    rigtool.add(corpus / "manki-wip/run.fbx", out=tmp_path)
    built = Oracle(tmp_path / "run.glb")
    left, right, head, hips = (
        built.path("run", f"mixamorig:{bone}")
        for bone in ("LeftUpLeg", "RightUpLeg", "Head", "Hips")
    )
    assert (left - right)[:, 0].min() > 0
    assert (head - hips)[:, 2].min() > 0
