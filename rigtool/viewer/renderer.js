// One picture: the grid, the body, then the shapes, which show faintly through it.
// Open hitboxes come last, and nothing hides them.

const PAINTS = {
  hurt: { fill: 0.07 },
  hit: { colour: COLOURS.hitInside, fill: 0.75 },
  picked: { colour: COLOURS.picked, fill: 0.45 },
};
const GRID_CELL_M = 10 ** Math.round(Math.log10(character.height / 1.8 || 1));

class Renderer {
  constructor(gl) {
    this.gl = gl;
    this.body = new Body(gl);
    this.grid = new Program(gl, SHADERS.grid);
    this.capsule = new Program(gl, SHADERS.capsule);
    this.hurtboxes = new CapsuleBatch(gl, 40);
    this.hitboxes = new CapsuleBatch(gl, 40);
    this.lines = new CapsuleBatch(gl, 8);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  draw(scene, camera) {
    const { gl, body } = this;
    const { track, tick, layers } = scene;
    const lens = camera.lens(gl.drawingBufferWidth / gl.drawingBufferHeight);
    const uniforms = { camera: lens.matrix, eye: lens.eye };
    const pose = track.pose(tick, layers.travel);
    body.setPose(pose.palette);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);

    gl.disable(gl.DEPTH_TEST);
    gl.disable(gl.CULL_FACE);
    if (layers.grid) this.drawGrid(uniforms, camera, lens.target);
    if (layers.grid && layers.body && camera.view === "orbit") body.drawShadow(uniforms);

    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    const [right, up, back] = camera.axes();
    const key = add(add(scaled(right, 0.42), scaled(up, 0.62)), scaled(back, 0.66));
    if (layers.body) body.draw({ ...uniforms, key });

    this.loadOverlays(scene, pose);
    gl.depthMask(false);
    gl.enable(gl.CULL_FACE);
    const pixelsPerM = gl.canvas.clientHeight / 2 / camera.halfM;
    for (const [test, strength] of [
      [gl.GREATER, 0.6],
      [gl.LEQUAL, 1],
    ]) {
      gl.depthFunc(test);
      this.capsule.use({ ...uniforms, pixelsPerM, strength, whiteRim: 0 });
      this.lines.draw();
      this.hurtboxes.draw();
    }
    gl.depthFunc(gl.ALWAYS);
    this.capsule.use({ whiteRim: 1 });
    this.hitboxes.draw();
  }

  /** On the ground; from the front or side, where that is a line, upright. */
  drawGrid(uniforms, camera, centre) {
    const isUpright = camera.view === "front" || camera.view === "side";
    const [across, along] = isUpright
      ? [camera.axes()[0].map((value) => Math.abs(Math.round(value))), [0, 1, 0]]
      : [
          [1, 0, 0],
          [0, 0, 1],
        ];
    const extent = Math.max(camera.halfM, character.height / 2) * 4;
    this.grid.use({ ...uniforms, centre, across, along, extent, cell: GRID_CELL_M });
    this.gl.bindVertexArray(null);
    this.gl.drawArrays(this.gl.TRIANGLE_STRIP, 0, 4);
  }

  loadOverlays(scene, pose) {
    const { track, tick, layers, picked } = scene;
    const painted = serverShapes(scene, tick)
      .map((shape, row) => ({ ...shape, ...PAINTS[row === picked ? "picked" : shape.kind] }))
      .filter(({ kind }) => layers[kind]);
    this.hurtboxes.load(painted.filter(({ kind }) => kind === "hurt"));
    this.hitboxes.load(painted.filter(({ kind }) => kind === "hit"));
    this.lines.load([
      ...(layers.capsule ? capsuleLines(track.root(tick, layers.travel)) : []),
      ...(layers.bones ? boneLines(pose.nodes) : []),
      ...(layers.path ? rootPathLines(scene) : []),
      ...(layers.hit ? trailLines(scene) : []),
    ]);
  }
}
