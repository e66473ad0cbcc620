// An orbiting perspective camera, and three flat views.

/** For a character that faces +Z. */
const VIEWS = {
  orbit: { yawRad: -0.85, pitchRad: 0.22 },
  front: { yawRad: 0, pitchRad: 0 },
  side: { yawRad: -Math.PI / 2, pitchRad: 0 },
  top: { yawRad: -Math.PI / 2, pitchRad: Math.PI / 2 },
};
const FACING_YAWS_RAD = { "+Z": 0, "+X": Math.PI / 2, "-Z": Math.PI, "-X": -Math.PI / 2 };
const HALF_VIEW_SLOPE = 0.27;

class Camera {
  /** Points that must be in view, in metres. */
  subject = [];
  /** Where the character has travelled to. */
  follow = [0, 0, 0];
  /** It has left the view's own position, in any way. */
  isMoved = false;
  /** It was zoomed or panned to something, or a link placed it. */
  isPlaced = false;

  constructor() {
    this.setView("orbit");
  }

  setView(view) {
    Object.assign(this, VIEWS[view], { view, zoom: 1, pan: [0, 0, 0], isPlaced: false });
    this.yawRad += FACING_YAWS_RAD[character.facing];
    this.framing = null;
    this.isMoved = false;
  }

  /** All that a link needs to show the same picture: two angles, a target and two half sizes. */
  toNumbers() {
    const { centre, halfWidth, halfHeight } = (this.framing ??= this.frame());
    const halves = [halfWidth / this.zoom, halfHeight / this.zoom];
    const numbers = [this.yawRad, this.pitchRad, ...add(centre, this.pan), ...halves];
    return numbers.map((value) => Number(value.toPrecision(5)));
  }

  /** Numbers that aren't a camera's change nothing. */
  setNumbers(numbers) {
    const [yawRad, pitchRad, x, y, z, halfWidth, halfHeight] = numbers;
    if (numbers.length !== 7 || !numbers.every(Number.isFinite) || halfHeight <= 0) return;
    Object.assign(this, { yawRad, pitchRad, isMoved: true, isPlaced: true });
    this.framing = { centre: [x, y, z], halfWidth, halfHeight };
  }

  /** Right, up, and towards the viewer. */
  axes() {
    const [sy, cy, sp, cp] = [this.yawRad, this.pitchRad].flatMap((t) => [
      Math.sin(t),
      Math.cos(t),
    ]);
    return [
      [cy, 0, -sy],
      [-sp * sy, cp, -sp * cy],
      [cp * sy, sp, cp * cy],
    ];
  }

  /** Hold new points in view, unless it was placed. */
  setSubject(points) {
    this.subject = points;
    if (!this.isPlaced) this.framing = null;
  }

  frame() {
    const middle = (values) => (least(values) + greatest(values)) / 2;
    const centre = range(3).map((axis) => middle(this.subject.map((point) => point[axis])));
    const [right, up, back] = this.axes();
    const slope = this.view === "orbit" ? HALF_VIEW_SLOPE : 0;
    const offsets = this.subject.map((point) => add(point, scaled(centre, -1)));
    const half = (axis) =>
      greatest(offsets.map((p) => Math.abs(dot(p, axis)) + slope * dot(p, back)));
    return {
      centre,
      halfWidth: half(right),
      halfHeight: Math.max(half(up), character.height / 2, 1e-6),
    };
  }

  /** `matrix` takes world metres to clip space; `eye` is homogeneous, so far off in a flat view. */
  lens(aspect) {
    const { centre, halfWidth, halfHeight } = (this.framing ??= this.frame());
    const half = (this.halfM = (1.2 * Math.max(halfHeight, halfWidth / aspect)) / this.zoom);
    const target = add(add(centre, this.pan), this.follow);
    const [right, up, back] = this.axes();
    const row = (axis, factor, shift = 0) => [
      ...scaled(axis, factor),
      shift - factor * dot(axis, target),
    ];
    const across = [...row(right, 1 / (half * aspect)), ...row(up, 1 / half)];
    const depth = 40 * Math.max(half, halfHeight, halfWidth);
    if (this.view !== "orbit") {
      return {
        target,
        eye: [...back, 0],
        matrix: [...across, ...row(back, -1 / depth), 0, 0, 0, 1],
      };
    }
    const distance = half / HALF_VIEW_SLOPE;
    const w = row(back, -1 / distance, 1);
    const z = [...w.slice(0, 3), w[3] - 0.1]; // the near plane is a twentieth of the way; no far one
    return {
      target,
      eye: [...add(target, scaled(back, distance)), 1],
      matrix: [...across, ...z, ...w],
    };
  }

  /** Drags are in heights of the viewport. */
  orbit(dx, dy) {
    this.view = "orbit";
    this.isMoved = true;
    this.yawRad -= dx * 4;
    this.pitchRad = clamp(this.pitchRad + dy * 4, -Math.PI / 2, Math.PI / 2);
  }

  slide(dx, dy) {
    this.isMoved = this.isPlaced = true;
    const [right, up] = this.axes();
    this.pan = add(this.pan, scaled(add(scaled(right, -dx), scaled(up, dy)), 2 * this.halfM));
  }

  magnify(factor) {
    this.isMoved = this.isPlaced = true;
    this.zoom = clamp(this.zoom * factor, 0.05, 50);
  }
}
