import os
import time

from rigtool.blender import cache
from rigtool.sources import Sources


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGTOOL_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    names = [f"{age:032x}.glb" for age in range(4)] + ["the user's.glb"]
    for days, name in enumerate(names):
        (tmp_path / name).write_bytes(bytes(100))
        os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
    cache.prune()
    assert sorted(path.name for path in tmp_path.iterdir()) == [*names[:2], names[4]]


def test_a_damaged_cache_is_converted_again(blender, tmp_path, monkeypatch):
    monkeypatch.setenv("RIGTOOL_CACHE", str(tmp_path))
    path = blender.downloads / "Kick.fbx"
    duration_s = Sources().load(path).clips[0].duration_s
    [entry] = tmp_path.glob("*.glb")
    entry.write_bytes(entry.read_bytes()[:500])
    assert Sources().load(path).clips[0].duration_s == duration_s
