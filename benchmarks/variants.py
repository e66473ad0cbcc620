"""Derive GLBs from a GLB, without rigtool: other keys; more clips, keys, bones or vertices."""

import copy
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
_FLOAT = 5126
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_DTYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", _FLOAT: "<f4"}


class Glb:
    """A GLB whose accessors are dense, and whose animation keys are floats."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + int.from_bytes(data[12:16], "little")
        self.json: Json = json.loads(data[20:end])
        self.binary = bytearray(data[end + 8 :])
        self.clips: list[Json] = self.json["animations"]

    @property
    def vertices(self) -> int:
        parts = (part for mesh in self.json["meshes"] for part in mesh["primitives"])
        return sum(len(self._keys(part["attributes"]["POSITION"])) for part in parts)

    def write(self, path: Path) -> None:
        self.json["buffers"][0]["byteLength"] = len(self.binary)
        text = json.dumps(self.json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        size = 28 + len(text) + len(self.binary)
        path.unlink(missing_ok=True)  # It may be a hard link to a shared input.
        path.write_bytes(
            struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.binary), b"BIN")
            + self.binary
        )

    def nudge(self, seed: int) -> None:
        """Shift translation and rotation keys a little; still tracks stay still."""
        shift = np.random.default_rng(seed).uniform(-1e-4, 1e-4, 4)
        outputs = {
            clip["samplers"][channel["sampler"]]["output"]
            for clip in self.clips
            for channel in clip["channels"]
            if channel["target"]["path"] in ("translation", "rotation")
        }
        for index in outputs:
            keys = self._keys(index)
            keys *= 1 + shift[: keys.shape[1]]
            if keys.shape[1] == 4:
                keys /= np.linalg.norm(keys, axis=1, keepdims=True)
            for bound in ("min", "max"):
                self.json["accessors"][index].pop(bound, None)

    def repeat_clips(self, times: int) -> None:
        for number, original in enumerate(self.clips * (times - 1)):
            clip = copy.deepcopy(original)
            clip["name"] += f"_copy{number}"
            # Each copy gets its own accessors, as a real clip would.
            copies: dict[int, int] = {}
            for sampler in clip["samplers"]:
                for role in ("input", "output"):
                    if (index := sampler[role]) not in copies:
                        copies[index] = self._append(self._keys(index).copy())
                    sampler[role] = copies[index]
            self.clips.append(clip)

    def lengthen_clip(self, name: str, times: int) -> None:
        """Play it `times` over, so that its keys grow with its length."""
        [clip] = (clip for clip in self.clips if clip["name"] == name)
        inputs = {sampler["input"] for sampler in clip["samplers"]}
        period = max(self._keys(index).max() for index in inputs) + 1 / 30
        starts = np.arange(times).reshape(-1, 1, 1) * period
        longer = {i: self._append((starts + self._keys(i)).reshape(-1, 1)) for i in inputs}
        for sampler in clip["samplers"]:
            sampler["input"] = longer[sampler["input"]]
            sampler["output"] = self._append(np.tile(self._keys(sampler["output"]), (times, 1)))

    def add_bones(self, count: int) -> None:
        """Chains of five hang from the skin's joints, and sway as those do in every clip."""
        nodes, [skin] = self.json["nodes"], self.json["skins"]
        models = {}
        for number in range(count):
            model = skin["joints"][number // 5 % len(skin["joints"])]
            parent = len(nodes) - 1 if number % 5 else model
            nodes[parent].setdefault("children", []).append(len(nodes))
            models[len(nodes)] = model
            nodes.append({"name": f"Strand{number}", "translation": [0, 1, 0]})
        binds = self._keys(skin["inverseBindMatrices"]).copy()
        rows = [skin["joints"].index(model) for model in models.values()]
        skin["inverseBindMatrices"] = self._append(np.concatenate([binds, binds[rows]]))
        skin["joints"] += models
        for clip in self.clips:
            turns = [each for each in clip["channels"] if each["target"]["path"] == "rotation"]
            for node in models:
                sampler = clip["samplers"][turns[node % len(turns)]["sampler"]]
                target = {"node": node, "path": "rotation"}
                clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
                own_keys = self._append(self._keys(sampler["output"]).copy())
                clip["samplers"].append(sampler | {"output": own_keys})

    def repeat_vertices(self, times: int) -> None:
        """Each mesh becomes that many shells, a hair apart."""
        for mesh in self.json["meshes"]:
            for primitive in mesh["primitives"]:
                attributes = primitive["attributes"]
                count = len(self._keys(attributes["POSITION"]))
                for name, index in attributes.items():
                    values = np.tile(self._keys(index), (times, 1))
                    if name == "POSITION":
                        values *= np.random.default_rng(0).uniform(0.999, 1.001, values.shape)
                    attributes[name] = self._append(values)
                starts = count * np.arange(times).reshape(-1, 1, 1)
                corners = (starts + self._keys(primitive["indices"])).reshape(-1, 1)
                primitive["indices"] = self._append(corners.astype("<u4"))

    def _keys(self, index: int) -> NDArray[Any]:
        """A writable view, (keys, width)."""
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        width, dtype = _WIDTHS[accessor["type"]], _DTYPES[accessor["componentType"]]
        flat = np.frombuffer(self.binary, dtype, accessor["count"] * width, offset)
        return flat.reshape(-1, width)

    def _append(self, values: NDArray[Any]) -> int:
        keys = values.astype("<f4") if values.dtype.kind == "f" else values
        self.binary += bytes(-len(self.binary) % 4)
        views, accessors = self.json["bufferViews"], self.json["accessors"]
        views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": keys.nbytes})
        self.binary += keys.tobytes()
        kind = next(name for name, width in _WIDTHS.items() if width == keys.shape[1])
        component = next(code for code, dtype in _DTYPES.items() if dtype == keys.dtype)
        view = len(views) - 1
        accessor: Json = {"bufferView": view, "componentType": component, "count": len(keys)}
        accessor["type"] = kind
        if kind in ("SCALAR", "VEC3"):
            accessor |= {"min": keys.min(0).tolist(), "max": keys.max(0).tolist()}
        accessors.append(accessor)
        return len(accessors) - 1
