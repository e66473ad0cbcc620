// What is drawn besides the body. Each thing is a capsule {a, b, radius, colour} in world metres.

const COLOURS = {
  hurt: [0.33, 0.78, 1],
  hit: [1, 0.33, 0.38],
  hitInside: [0.88, 0.06, 0.14],
  invulnerable: [1, 0.84, 0.4],
  path: [0.72, 0.59, 1],
  bone: [0.89, 0.87, 0.82],
  capsule: [0.5, 0.55, 0.64],
  picked: [1, 1, 1],
};
const LINE_RADIUS = character.height / 700;
const MOST_SEGMENTS = 120;

/** Those that are switched on. A later switch overrules. */
function liveHurtboxes({ switches }, tick) {
  const isOn = character.hurtboxes.map((box) => box.enabled ?? true);
  for (const { start, ticks = Infinity, off = [], on = [] } of switches)
    if (isOpen({ start, ticks }, tick)) {
      for (const index of off) isOn[index] = false;
      for (const index of on) isOn[index] = true;
    }
  return character.hurtboxes.filter((_, index) => isOn[index]);
}

/** The hurtboxes and open hitboxes, as the server has them on a tick. */
function serverShapes({ entry, track, layers }, tick) {
  const root = track.root(tick, layers.travel);
  const isSafe = entry.state.invulnerable.some((window) => isOpen(window, tick));
  const place = (kind) => (shape) => ({
    kind,
    name: shape.name,
    tags: shape.tags ?? [],
    data: shape.data ?? {},
    radius: shape.radius,
    a: transformPoint(root, track.point(tick, shape.a)),
    b: transformPoint(root, track.point(tick, shape.b)),
    colour: COLOURS[kind === "hurt" && isSafe ? "invulnerable" : kind],
  });
  const isBaked = (shape) => Math.max(shape.a, shape.b) < track.pointCount;
  return [
    ...liveHurtboxes(entry.state, tick).filter(isBaked).map(place("hurt")),
    ...entry.state.hits.filter((hit) => isBaked(hit) && isOpen(hit, tick)).map(place("hit")),
  ];
}

function polyline(points, colour, radius = LINE_RADIUS) {
  return points.slice(1).map((b, i) => ({ a: points[i], b, radius, colour }));
}

const dotAt = (point, colour, size) => ({ a: point, b: point, radius: LINE_RADIUS * size, colour });
const nodePosition = (nodes, node) => transformPoint(affineAt(nodes, node), [0, 0, 0]);

function boneLines(nodes) {
  return data.links.flatMap((link) => {
    const ends = link.map((node) => nodePosition(nodes, node));
    return [...polyline(ends, COLOURS.bone, LINE_RADIUS * 2.5), dotAt(ends[1], COLOURS.bone, 5)];
  });
}

/** The collision capsule: two upright outlines and two rings. */
function capsuleLines(root) {
  const { height, radius } = character.capsule;
  const low = Math.min(radius, height / 2);
  const arc = (from, to) => range(17).map((i) => from + ((to - from) * i) / 16);
  const outline = [
    ...arc(0, Math.PI).map((t) => [radius * Math.cos(t), height - low + low * Math.sin(t)]),
    ...arc(Math.PI, 2 * Math.PI).map((t) => [radius * Math.cos(t), low + low * Math.sin(t)]),
    [radius, height - low],
  ];
  const ring = (y) =>
    [...arc(0, Math.PI), ...arc(Math.PI, 2 * Math.PI)].map((t) => [
      radius * Math.cos(t),
      y,
      radius * Math.sin(t),
    ]);
  const loops = [
    outline.map(([x, y]) => [x, y, 0]),
    outline.map(([z, y]) => [0, y, z]),
    ring(low),
    ring(height - low),
  ];
  return loops.flatMap((loop) =>
    polyline(
      loop.map((p) => transformPoint(root, p)),
      COLOURS.capsule,
    ),
  );
}

function rootPathLines({ track, tick }) {
  const offsets = track.built.root_motion?.offsets;
  if (!offsets?.[tick]) return [];
  const points = spread(offsets.length, MOST_SEGMENTS).map((key) => offsets[key]);
  return [
    ...polyline(points, COLOURS.path, LINE_RADIUS * 3),
    dotAt(offsets[tick], COLOURS.path, 14),
  ];
}

const arcs = data.arcs.map((arc) => ({ ...arc, ticks: unpack(arc.ticks), ends: unpack(arc.ends) }));

/** The arc that each hitbox sweeps: a line along each end, and a spoke and a dot on each tick. */
function trailLines({ entry, track, layers }) {
  const own = ({ state, track: name }) =>
    entry.kind !== "clip" && state === entry.name && name === track.name;
  return arcs.filter(own).flatMap(({ ticks, ends }) => {
    const place = (tick, point) => transformPoint(track.root(tick, layers.travel), point);
    const [near, far] = [0, 3].map((first) =>
      [...ticks].map((tick, i) => {
        const point = ends.subarray(i * 6 + first, i * 6 + first + 3);
        const [before, after] = [Math.floor(tick), Math.ceil(tick)].map((t) => place(t, point));
        return before.map((value, axis) => value + (after[axis] - value) * (tick % 1));
      }),
    );
    const spokes = range(ticks.length)
      .filter((i) => Number.isInteger(ticks[i]))
      .flatMap((i) => [...polyline([near[i], far[i]], COLOURS.hit), dotAt(far[i], COLOURS.hit, 4)]);
    return [...polyline(near, COLOURS.hit), ...polyline(far, COLOURS.hit), ...spokes];
  });
}
