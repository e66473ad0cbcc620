// The lanes under the slider: a ruler, the phases, the windows, and how far out the limb is.

function span(kind, start, length, label = "") {
  const title = label && `${label}: ticks ${start} to ${start + length - 1}`;
  return styled(element(`div.span.${kind}`, { title }, label), { start, length });
}

const lane = (...spans) => text("div.lane", ...spans);

function ruler(ticks) {
  const most = Math.max(byId("lanes").clientWidth / 36, 1);
  const step = range(7)
    .flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power))
    .find((n) => ticks / n <= most);
  return text(
    "div.lane.ruler",
    range(Math.ceil(ticks / step)).map((i) => span("mark", i * step, step, String(i * step))),
  );
}

/** Windows share a lane unless they overlap. */
function windowLanes(windows, kind) {
  const rows = [];
  for (const window of [...windows].sort((a, b) => a.start - b.start)) {
    const row = rows.find((others) => !isOpen(others.at(-1), window.start));
    if (row) row.push(window);
    else rows.push([window]);
  }
  return rows.map((row) =>
    row.map((window) => span(kind, window.start, window.ticks, window.name ?? kind)),
  );
}

/** `pointOn(tick)` is drawn as its distance along the ground from the origin. */
function curveLane(track, pointOn, caption, ...marks) {
  const ticks = spread(track.ticks, MOST_SEGMENTS * 2);
  const distances = ticks.map(pointOn).map(([x, , z]) => Math.hypot(x, z));
  const [low, high] = [least(distances), greatest(distances)];
  const [svg, line] = ["svg", "polyline"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", `0 -0.15 ${track.ticks} 1.3`);
  svg.setAttribute("preserveAspectRatio", "none");
  line.setAttribute(
    "points",
    ticks
      .map((tick, i) => `${tick + 0.5},${(high - distances[i]) / Math.max(high - low, 0.01)}`)
      .join(" "),
  );
  svg.append(line);
  return text(
    "div.lane.curve",
    ...marks,
    svg,
    text("span.caption", `${caption}, up to ${metres(high)}`),
  );
}

/** A hitbox's far end; for a weapon, its tip, which lies a radius beyond. */
function reachPoint(track, tick, { a, b, radius, prop }) {
  const [near, far] = [a, b].map((point) => [...track.point(tick, point)]);
  const along = far.map((value, axis) => value - near[axis]);
  const size = Math.hypot(...along);
  return prop && size ? far.map((value, axis) => value + (along[axis] * radius) / size) : far;
}

/** How far out the first hitbox or the striking limb is; else how far the root has gone. */
function motionLane({ state: { reach, hits } }, track) {
  const offsets = track.facts.root_motion?.offsets;
  if (!reach)
    return (
      offsets?.length >= track.ticks && curveLane(track, (tick) => offsets[tick], "root travel")
    );
  const [point, node] = [hits[0]?.b, data.nodeNames.indexOf(reach.bone)];
  const mark = span("reach", reach.tick, 1);
  if (point < track.pointCount)
    return curveLane(track, (tick) => reachPoint(track, tick, hits[0]), "reach", mark);
  return (
    node >= 0 &&
    curveLane(track, (tick) => nodePosition(track.pose(tick, false).nodes, node), "reach", mark)
  );
}

function showTimeline({ entry, track }) {
  const row = frameDataOf(entry);
  const phases = row
    ? [
        row.startup && span("startup", 0, row.startup, "startup"),
        row.recovery && span("recovery", row.startup + row.active, row.recovery, "recovery"),
      ]
    : [span("plain", 0, track.ticks, track.name)];
  const [firstHits = [], ...moreHits] = windowLanes(entry.state.hits, "hit");
  styled(byId("timeline"), { ticks: track.ticks });
  byId("slider").max = track.ticks - 1;
  fill(
    "lanes",
    ruler(track.ticks),
    lane(phases.filter(Boolean), firstHits),
    [...moreHits, ...windowLanes(entry.state.invulnerable, "invulnerable")].map((spans) =>
      lane(spans),
    ),
    motionLane(entry, track),
    element("div", { id: "cursor" }),
  );
}
