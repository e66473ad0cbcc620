// Pin the hips with glTF-Transform: node strip_gltf_transform.mjs OUT MODEL.glb...
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { NodeIO, VertexLayout } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";

function pinHips(root) {
  const joints = root.listSkins()[0].listJoints();
  const hips = joints.find((joint) => /hips?(_\d+)?$/i.test(joint.getName())) ?? joints[0];
  // Up in the keys' own space: under a Mixamo armature that isn't Y.
  const parent = hips.getParentNode()?.getWorldMatrix();
  const row = parent ? [parent[1], parent[5], parent[9]] : [0, 1, 0];
  const up = row.map((value) => value / Math.hypot(...row));
  for (const channel of root.listAnimations().flatMap((clip) => clip.listChannels())) {
    if (channel.getTargetNode() !== hips || channel.getTargetPath() !== "translation") continue;
    const keys = channel.getSampler().getOutput().getArray();
    for (let at = 3; at < keys.length; at += 3) {
      let rise = 0;
      for (let axis = 0; axis < 3; axis++) rise += (keys[at + axis] - keys[axis]) * up[axis];
      for (let axis = 0; axis < 3; axis++) keys[at + axis] = keys[axis] + rise * up[axis];
    }
  }
}

// Interleaving, the default, would rewrite every vertex.
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setVertexLayout(VertexLayout.SEPARATE);
const [out, ...models] = process.argv.slice(2);
mkdirSync(out, { recursive: true });
for (const model of models) {
  const document = await io.read(model);
  pinHips(document.getRoot());
  await io.write(join(out, basename(model)), document);
}
