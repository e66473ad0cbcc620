"""Coverage, measured from the built files with none of the fit's code."""

import json

import numpy as np

from rigtool.formats.skel import read_bake
from support.oracle import Oracle


def oracle_faces(oracle):
    faces, start = [], 0
    for node in oracle.gltf.nodes:
        for primitive in oracle.gltf.meshes[node.mesh].primitives if node.mesh is not None else ():
            count = len(oracle.array(primitive.attributes.POSITION))
            own = np.arange(count) if primitive.indices is None else oracle.array(primitive.indices)
            faces.append(own.astype(int).reshape(-1, 3) + start)
            start += count
    return np.concatenate(faces)


def is_inside(points, capsules):
    inside = np.zeros(len(points), bool)
    for a, b, radius in capsules:
        along = np.clip((points - a) @ (b - a) / max((b - a) @ (b - a), 1e-12), 0, 1)
        inside |= np.linalg.norm(points - a - along[:, None] * (b - a), axis=1) <= radius
    return inside


def built_poses(manifest, tracks, each):
    """Yield the triangles and the capsules of some frames, in metres."""
    stem = str(manifest).removesuffix(".rig.toml")
    oracle, bake = Oracle(stem + ".glb"), read_bake(stem + "_skeleton.bin")
    sidecar = json.loads(
        manifest.with_name(manifest.name.replace(".rig.toml", ".json")).read_bytes()
    )
    faces, scale = oracle_faces(oracle), sidecar["visual_scale"]
    for track in tracks:
        for frame in np.linspace(0, len(bake.tracks[track]) - 1, each).astype(int):
            points = bake.tracks[track][frame] * scale
            capsules = [(points[h["a"]], points[h["b"]], h["radius"]) for h in sidecar["hurtboxes"]]
            yield oracle.vertices(track, frame / sidecar["tick_rate"])[faces] * scale, capsules


def measure_built(manifest, tracks, each=5):
    """The mean share of the surface held, and the mean volume of the union."""
    random, found = np.random.default_rng(7), []
    for corners, capsules in built_poses(manifest, tracks, each):
        edges = corners[:, 1:] - corners[:, :1]
        areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)
        picked = corners[random.choice(len(areas), 3000, p=areas / areas.sum())]
        surface = np.einsum("si,sij->sj", random.dirichlet([1, 1, 1], 3000), picked)
        low = np.min([np.minimum(a, b) - radius for a, b, radius in capsules], axis=0)
        high = np.max([np.maximum(a, b) + radius for a, b, radius in capsules], axis=0)
        filled = is_inside(random.uniform(low, high, (15_000, 3)), capsules).mean()
        found.append((is_inside(surface, capsules).mean(), filled * np.prod(high - low)))
    return tuple(np.mean(found, axis=0))
