// The player holds what is shown, and draws it only when that changes.

const FRAMING_TICKS = 12;
const REST_S = 0.35; // on the last tick of what doesn't loop, before it plays again

class Player {
  camera = new Camera();
  layers = { ...FIRST_LAYERS };
  link = new Link(this);
  tick = 0;
  speed = 1;
  isPlaying = false;

  constructor() {
    const canvas = byId("canvas");
    this.select = this.select.bind(this);
    showCharacter(this.select, () => this.redraw());
    this.showButtons = bindButtons(this);
    bindKeys(this);
    bindFocus();
    bindPointers(this);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => this.startGraphics());
    this.startGraphics();
    this.link.follow();
    addEventListener("hashchange", () => this.link.follow());
    new ResizeObserver(() => {
      showTimeline(this);
      this.redraw();
    }).observe(canvas);
  }

  startGraphics() {
    const gl = byId("canvas").getContext("webgl2", { stencil: true, preserveDrawingBuffer: true });
    if (gl) this.renderer = new Renderer(gl);
    else
      byId("viewport").append(
        text("p.failure", "This browser has no WebGL2. `rigtool preview --sheet` needs none."),
      );
    this.redraw();
  }

  select(entry, trackName = entry.state.tracks[0]) {
    const track = new Track(trackName);
    this.clock = this.tick = entry === this.entry ? this.tick % track.ticks : 0;
    Object.assign(this, { entry, track });
    showPropsOf(entry);
    this.aimCamera();
    showChosen(entry);
    sortFindings(entry);
    showEntry(this, this.select);
    showTimeline(this);
    this.redraw();
  }

  /** While the root path is shown, the camera holds all of it; else it goes with the body. */
  get isFollowed() {
    return this.layers.travel && !this.layers.path;
  }

  aimCamera() {
    const { entry, track } = this;
    const travel = this.layers.travel && !this.isFollowed;
    const scene = { entry, track, tick: 0, layers: { travel } };
    const corners = ({ a, b, radius }) =>
      [a, b].flatMap((end) => [-radius, radius].map((by) => add(end, [0, by, 0])));
    this.camera.setSubject([
      [0, 0, 0],
      ...[...(this.layers.path ? rootPathLines(scene) : []), ...trailLines(scene)].flatMap(corners),
      ...spread(track.ticks, FRAMING_TICKS).flatMap((tick) => [
        ...landmarks(track.pose(tick, travel)),
        ...serverShapes(scene, tick).flatMap(corners),
      ]),
    ]);
  }

  selectNeighbour(by) {
    const listed = listedEntries();
    if (listed.length)
      this.select(listed[clamp(listed.indexOf(this.entry) + by, 0, listed.length - 1)]);
  }

  seek(tick) {
    this.isPlaying = false;
    this.tick = clamp(tick, 0, this.track.ticks - 1);
    this.redraw();
  }

  step(by) {
    const { ticks, built } = this.track;
    this.seek(
      built.loop === "none" ? this.tick + by : (((this.tick + by) % ticks) + ticks) % ticks,
    );
  }

  /** To the nearest tick in that direction on which something happens. */
  jump(direction) {
    const { hits, invulnerable, cancel, events, reach } = this.entry.state;
    const edges = [...hits, ...invulnerable, ...cancel].flatMap((w) => [w.start, lastTick(w)]);
    const cues = [...events, ...this.track.built.events].map(({ tick }) => tick);
    const ahead = [0, this.track.ticks - 1, reach?.tick ?? 0, ...edges, ...cues]
      .map((tick) => (tick - this.tick) * direction)
      .filter((gap) => gap > 0);
    if (ahead.length) this.seek(this.tick + direction * Math.min(...ahead));
  }

  togglePlay() {
    Object.assign(this, { isPlaying: !this.isPlaying, clock: this.tick, lastMs: null });
    this.redraw();
  }

  setSpeed(speed) {
    this.speed = speed;
    this.redraw();
  }

  setView(view) {
    this.camera.setView(view);
    this.redraw();
  }

  toggleLayer(name) {
    this.layers[name] = !this.layers[name];
    if (name === "path" || name === "travel") this.aimCamera();
    this.redraw();
  }

  pick(shapeIndex) {
    this.picked = shapeIndex;
    this.redraw();
  }

  redraw() {
    this.isStale = true;
    this.request ??= requestAnimationFrame((ms) => this.onFrame(ms));
  }

  onFrame(ms) {
    if (this.isPlaying) this.advance(ms);
    if (this.isStale) this.draw();
    this.request = this.isPlaying ? requestAnimationFrame((next) => this.onFrame(next)) : null;
  }

  /** Whole ticks only, at any speed: a server has no pose between them. */
  advance(ms) {
    const { ticks, built } = this.track;
    const ticksPerS = character.tick_rate * this.speed;
    const elapsedS = Math.min((ms - (this.lastMs ?? ms)) / 1000, 0.25);
    this.lastMs = ms;
    this.clock =
      (this.clock + elapsedS * ticksPerS) %
      (ticks + (built.loop === "none" ? REST_S * ticksPerS : 0));
    const tick = Math.min(Math.floor(this.clock), ticks - 1);
    this.isStale ||= tick !== this.tick;
    this.tick = tick;
  }

  draw() {
    const canvas = byId("canvas");
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (size) => Math.round(size * Math.min(devicePixelRatio, 2)) || 1,
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.isStale = false;
    this.camera.follow = transformPoint(this.track.root(this.tick, this.isFollowed), [0, 0, 0]);
    this.renderer?.draw(this, this.camera);
    fill("play", this.isPlaying ? "Pause" : "Play");
    this.showButtons();
    this.link.show();
    showTick(this);
    const shown = JSON.stringify([this.entry.name, this.track.name, this.tick, this.layers.travel]);
    if (byId("shapes-panel").open && shown !== this.shapesShown) {
      showShapes(this);
      this.shapesShown = shown;
    }
    document.body.dataset.drawn = Number(document.body.dataset.drawn ?? 0) + 1;
  }
}

const player = new Player();

// For scripts, and for the browser's console.
window.rigtool = {
  shapes: () => serverShapes(player, player.tick),
  /** Where a point in game metres is drawn, in pixels of the canvas. */
  project(point) {
    const { width, height } = byId("canvas");
    const { matrix } = player.camera.lens(width / height);
    const [x, y] = transformPoint(matrix, point);
    const w = dot(matrix.slice(12), point) + matrix[15];
    return [((1 + x / w) * width) / 2, ((1 - y / w) * height) / 2];
  },
};
