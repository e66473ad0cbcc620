// The lanes under the slider: a ruler, the phases, the windows, and how far out the limb is.

function span(kind, start, length, label = "") {
  const title = label && `${label}: ticks ${start} to ${start + length - 1}`;
  return styled(element(`div.span.${kind}`, { title }, label), { start, length });
}

const lane = (...spans) => text("div.lane", ...spans);

function ruler(ticks) {
  const most = Math.max(byId("lanes").clientWidth / 36, 1);
  const step = range(7).flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power)).find((n) => ticks / n <= most);
  return text("div.lane.ruler", range(Math.ceil(ticks / step)).map((i) => span("mark", i * step, step, String(i * step))));
}

/** Windows share a lane unless they overlap. */
function windowLanes(windows, kind) {
  const rows = [];
  for (const window of [...windows].sort((a, b) => a.start - b.start)) {
    const row = rows.find((others) => !isOpen(others.at(-1), window.start));
    if (row) row.push(window);
    else rows.push([window]);
  }
  return rows.map((row) => row.map((window) => span(kind, window.start, window.ticks, window.name ?? kind)));
}

function curveLane(values, ticks, caption, ...marks) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const height = values.reduce((a, b) => Math.max(a, b)) - low || 1;
  const [svg, line] = ["svg", "polyline"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 -0.15 ${ticks} 1.3`);
  svg.setAttribute("preserveAspectRatio", "none");
  line.setAttribute("points", values.map((value, tick) => `${tick + 0.5},${1 - (value - low) / height}`).join(" "));
  svg.append(line);
  return text("div.lane.curve", ...marks, svg, text("span.caption", caption));
}

/** The striking limb's distance from the character's axis; else the distance travelled. */
function motionLane({ state: { reach, hits } }, track) {
  const alongGround = ([x, , z]) => Math.hypot(x, z);
  if (reach) {
    const point = hits[0]?.b ?? character.points.findIndex(({ bone }) => bone === reach.bone);
    const caption = `reach ${metres(reach.metres)} on tick ${reach.tick}`;
    const mark = span("reach", reach.tick, 1);
    if (point < 0 || point >= track.pointCount) return text("div.lane.curve", mark, text("span.caption", caption));
    return curveLane(range(track.ticks).map((tick) => alongGround(track.point(tick, point))), track.ticks, caption, mark);
  }
  const offsets = track.facts.root_motion?.offsets;
  return offsets?.length && curveLane(offsets.map(alongGround), track.ticks, `root travel ${metres(alongGround(offsets.at(-1)))}`);
}

function showTimeline({ entry, track }) {
  const row = frameDataOf(entry);
  const phases = row
    ? [row.startup && span("startup", 0, row.startup, "startup"), row.recovery && span("recovery", row.startup + row.active, row.recovery, "recovery")]
    : [span("plain", 0, track.ticks, track.name)];
  const [firstHits = [], ...moreHits] = windowLanes(entry.state.hits, "hit");
  styled(byId("timeline"), { ticks: track.ticks });
  byId("slider").max = track.ticks - 1;
  fill(
    "lanes", ruler(track.ticks), lane(phases.filter(Boolean), firstHits),
    [...moreHits, ...windowLanes(entry.state.invulnerable, "invulnerable")].map((spans) => lane(spans)),
    motionLane(entry, track), element("div", { id: "cursor" }),
  );
}
