// The lanes under the slider: a ruler, the phases, the windows, the events, and how far out the limb is.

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
function windowLanes(windows, kind, labelOf) {
  const rows = [];
  for (const window of [...windows].sort((a, b) => a.start - b.start)) {
    const row = rows.find((others) => !isOpen(others.at(-1), window.start));
    if (row) row.push(window);
    else rows.push([window]);
  }
  return rows.map((row) =>
    row.map((window) => span(kind, window.start, window.ticks, labelOf(window))),
  );
}

/** Each has a mark on its tick, and its name in the room on the wider side of the mark. */
function cueLane(cues, kind, ticks) {
  const byTick = [...groupedBy(cues, ({ tick }) => [tick])].sort(([a], [b]) => a - b);
  const spans = byTick.map(([tick, own], i) => {
    const [from, to] = [byTick[i - 1]?.[0] ?? -tick, byTick[i + 1]?.[0] ?? ticks];
    const label = own.map(({ name }) => name).join(", ");
    const before = Math.floor((tick - from) / 2);
    const isLate = to === ticks && before > 2 * (to - tick);
    const made = isLate
      ? span(`cue.late.${kind}`, tick + 1 - before, before, label)
      : span(`cue.${kind}`, tick, to - tick, label);
    return Object.assign(made, { title: `${label}: tick ${tick}` });
  });
  return spans.length > 0 && lane(spans);
}

/** `distances` are in metres, one for each tick. */
function curveLane(track, distances, caption, ...marks) {
  const [low, high] = [least(distances), greatest(distances)];
  const ticks = [...spread(track.ticks, MOST_SEGMENTS * 2), distances.indexOf(high)];
  ticks.sort((a, b) => a - b);
  const [svg, line] = ["svg", "polyline"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", `0 -0.15 ${track.ticks} 1.3`);
  svg.setAttribute("preserveAspectRatio", "none");
  line.setAttribute(
    "points",
    ticks
      .map((tick) => `${tick + 0.5},${(high - distances[tick]) / Math.max(high - low, 0.01)}`)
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

/** The reach that the build measured; or, for what travels and doesn't hit, how far it has gone. */
function motionLane({ state: { reach, hits, tracks } }, track) {
  const hasReach = reach?.by_tick.length === track.ticks && track.name === tracks[0];
  if (hasReach && (hits.length || !track.built.root_motion?.mean_speed))
    return curveLane(track, reach.by_tick, "reach", span("reach", reach.tick, 1));
  const offsets = track.built.root_motion?.offsets.slice(0, track.ticks);
  const distances = offsets?.map(([x, , z]) => Math.hypot(x, z));
  return distances?.length === track.ticks && curveLane(track, distances, "root travel");
}

function phaseSpans(entry, track) {
  const row = frameDataOf(entry);
  if (!row?.has_window) return [span("plain", 0, track.ticks, track.name)];
  return [
    row.startup && span("startup", 0, row.startup, "startup"),
    row.recovery && span("recovery", row.ticks - row.recovery, row.recovery, "recovery"),
  ].filter(Boolean);
}

function switchLabel({ off = [], on = [] }) {
  const names = (boxes) => boxes.map((index) => character.hurtboxes[index].name).join(", ");
  return [off.length && `off: ${names(off)}`, on.length && `on: ${names(on)}`]
    .filter(Boolean)
    .join("; ");
}

function showTimeline({ entry, track }) {
  const { hits, invulnerable, cancel, switches, events } = entry.state;
  const lasting = switches.map((each) => ({ ticks: track.ticks - each.start, ...each }));
  const [firstHits = [], ...moreHits] = windowLanes(hits, "hit", ({ name }) => name);
  styled(byId("timeline"), { ticks: track.ticks });
  byId("slider").max = track.ticks - 1;
  fill(
    "lanes",
    ruler(track.ticks),
    lane(phaseSpans(entry, track), firstHits),
    [
      ...moreHits,
      ...windowLanes(invulnerable, "invulnerable", () => "invulnerable"),
      ...windowLanes(cancel, "cancel", ({ into }) => `cancel into ${into.join(", ")}`),
      ...windowLanes(lasting, "switch", switchLabel),
    ].map((spans) => lane(spans)),
    cueLane(events, "event", track.ticks),
    cueLane(track.built.events, "plant", track.ticks),
    motionLane(entry, track),
    element("div", { id: "cursor" }),
  );
}
