// One track: the bones' poses from the GLB, and the points from the .bin.

const binds = unpack(data.look.binds);

class Track {
  constructor(name) {
    const packed = data.tracks.find((track) => track.name === name);
    this.name = name;
    this.built = packed.built;
    this.ticks = packed.built.frames;
    this.points = unpack(packed.points);
    this.pointCount = this.points.length / this.ticks / 3;
    this.gapsM = unpack(packed.gaps);
    this.lows = unpack(packed.poses.lows);
    this.steps = unpack(packed.poses.steps);
    this.codes = unpack(packed.poses.changes);
    for (let i = 0; i < this.codes.length; i++)
      if (i % this.ticks) this.codes[i] += this.codes[i - 1];
  }

  /** In game metres from the feet. */
  point(tick, index) {
    const at = (tick * this.pointCount + index) * 3;
    return scaled([...this.points.subarray(at, at + 3)], character.hurtbox_bone_scale);
  }

  /** The removed motion on a tick, as a transform. */
  root(tick, travels, scale = 1) {
    const motion = travels ? this.built.root_motion : null;
    return placement(motion?.offsets[tick] ?? [0, 0, 0], motion?.yaws[tick] ?? 0, scale);
  }

  /** The world transform of each node, and of each entry of the skinning palette. */
  pose(tick, travels) {
    const local = this.lows.slice();
    for (let row = 0, at = tick; row < local.length; row++) {
      if (this.steps[row] === 0) continue;
      local[row] += this.steps[row] * this.codes[at];
      at += this.ticks;
    }
    const root = this.root(tick, travels, character.visual_scale);
    const nodes = new Float32Array(data.parents.length * 12);
    data.parents.forEach((parent, node) => {
      const own = compose(local.subarray(node * 10, node * 10 + 10));
      multiplyAffine(parent < 0 ? root : affineAt(nodes, parent), own, affineAt(nodes, node));
    });
    const palette = new Float32Array(binds.length);
    data.look.paletteNodes.forEach((node, entry) => {
      multiplyAffine(affineAt(nodes, node), affineAt(binds, entry), affineAt(palette, entry));
    });
    return { nodes, palette };
  }
}
