// Bake SKEL files with three.js: node bake_three.mjs OUT MODEL.glb...
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { AnimationMixer, LoopOnce } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const RATE = 60;
const POINTS = [
  "Head", "Spine2", "Hips", "RightHand", "LeftHand", "RightFoot", "LeftFoot",
  "RightToeBase", "LeftToeBase", "RightToe_End", "LeftToe_End",
];

const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const text = (value) => Buffer.concat([u32(Buffer.byteLength(value)), Buffer.from(value)]);

function pickPoints({ nodes, skins }) {
  const { joints } = skins[0];
  const found = POINTS.map((name) => joints.find((i) => nodes[i].name?.split(":").pop() === name));
  return found.includes(undefined) ? joints.slice(0, POINTS.length) : found;
}

// Spare the loader every mesh, texture and channel that can't move a point.
function prune(json, points) {
  const parents = [];
  json.nodes.forEach((node, i) => {
    node.children?.forEach((child) => (parents[child] = i));
    delete node.mesh;
    delete node.skin;
  });
  const needed = new Set();
  for (let i of points) for (; i !== undefined; i = parents[i]) needed.add(i);
  for (const clip of json.animations) {
    clip.seconds = Math.max(...clip.samplers.map(({ input }) => json.accessors[input].max[0]));
    clip.channels = clip.channels.filter(({ target }) => needed.has(target.node));
  }
}

async function bake(path) {
  let points;
  const loader = new GLTFLoader().register(({ json }) => ({
    name: "prune",
    beforeRoot: () => prune(json, (points = pickPoints(json))),
  }));
  const file = readFileSync(path);
  const bytes = file.buffer.slice(file.byteOffset, file.byteOffset + file.length);
  const { scene, animations, parser } = await loader.parseAsync(bytes, "");
  const bones = await Promise.all(points.map((i) => parser.getDependency("node", i)));

  // Parents first, and each once: cheaper than updating the whole scene.
  const lineage = (node) => (node === scene ? [] : [...lineage(node.parent), node]);
  const chain = [...new Set(bones.flatMap(lineage))];

  const parts = [Buffer.from("SKEL"), u32(1, bones.length, animations.length)];
  parts.push(...points.map((i) => text(parser.json.nodes[i].name.replaceAll(":", "_"))));
  const mixer = new AnimationMixer(scene);
  animations.forEach((clip, index) => {
    const frames = Math.ceil(parser.json.animations[index].seconds * RATE - 0.001) + 1;
    const positions = new Float32Array(frames * bones.length * 3);
    const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
    action.clampWhenFinished = true;
    for (let frame = 0, at = 0; frame < frames; frame++) {
      mixer.update(frame && 1 / RATE);
      for (const node of chain) {
        node.updateMatrix();
        node.matrixWorld.multiplyMatrices(node.parent.matrixWorld, node.matrix);
      }
      for (const { matrixWorld } of bones) {
        for (let axis = 12; axis < 15; axis++) positions[at++] = matrixWorld.elements[axis];
      }
    }
    action.stop();
    parts.push(text(clip.name), u32(frames), Buffer.from(positions.buffer));
  });
  return Buffer.concat(parts);
}

const [out, ...models] = process.argv.slice(2);
mkdirSync(out, { recursive: true });
for (const model of models) {
  writeFileSync(join(out, `${basename(model, ".glb")}_skeleton.bin`), await bake(model));
}
