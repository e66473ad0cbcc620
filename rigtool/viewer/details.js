// What the page says about the chosen entry, and about its tick.

const GAP_LIMIT_M = 0.001;

const pairsOf = (values = {}) =>
  Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)]);
/** The tags and data of a shape or an event, on one line. */
const labelsOf = ({ tags = [], data: values }) =>
  [...tags, ...pairsOf(values).map((pair) => pair.join(" = "))].join(", ");

function section(heading, rows) {
  const cells = definitions(rows);
  return cells.length > 0 && [text("h3", heading), text("dl", cells)];
}

function blendChoices({ entry, track }, select) {
  const { blend, tracks } = entry.state;
  const choose = (name, point) => {
    const hadFocus = byId("blend").contains(document.activeElement);
    select(entry, name); // which makes these buttons anew
    if (hadFocus) byId("blend").children[point].focus();
  };
  return [
    text("h3", "Blend points"),
    element(
      "div",
      { id: "blend" },
      tracks.map((name, point) =>
        element(
          "button",
          { ariaPressed: name === track.name, onclick: () => choose(name, point) },
          `${name} (${blend.positions[point].slice(0, blend.dimensions).join(", ")})`,
        ),
      ),
    ),
  ];
}

function worstOn(distanceM, tick) {
  const mm = Math.round(distanceM * 1000);
  return mm ? `${mm} mm on tick ${tick}` : "none";
}

function basicRows({ entry, track }) {
  const [row, { layer, tags, next }] = [frameDataOf(entry), entry.state];
  const { source_clip, source_speed, root_motion, loop, footwork } = track.built;
  const seconds = (track.ticks / character.tick_rate).toFixed(2);
  const length = `${track.ticks} ${track.ticks === 1 ? "tick" : "ticks"}, ${seconds} s`;
  const worstGapM = greatest(track.gapsM);
  return [
    ["Length", loop === "none" ? length : `${length}, loops`],
    ["Source clip", wrappable(source_clip)],
    source_speed !== 1 && ["Its speed", `${source_speed.toFixed(2)}×`],
    layer && ["Layer", layer],
    tags.length > 0 && ["Tags", tags.join(", ")],
    row && ["Limb", row.limb],
    row && ["Reach", `${metres(row.reach_m)} on tick ${row.reach_tick}`],
    row && !row.has_window && ["Hit window", "none"],
    next && ["Then", wrappable(next)],
    root_motion && ["Root motion", `${root_motion.mean_speed.toFixed(2)} m/s removed`],
    footwork && ["Foot slide", worstOn(footwork.slide, footwork.slide_tick)],
    footwork && ["Into the floor", worstOn(footwork.sunk, footwork.sunk_tick)],
    track.gapsM.length > 0 && [
      ".bin to bones",
      text(
        worstGapM > GAP_LIMIT_M ? "span.error" : "span.good",
        `${(worstGapM * 1000).toFixed(1)} mm at worst`,
      ),
    ],
  ];
}

function timedRows({ hits, invulnerable, cancel, events }) {
  const row = (kind, name, when, more) => [text(`span.${kind}`, name), [when, text("small", more)]];
  const during = (window) => `ticks ${window.start} to ${lastTick(window)}`;
  return [
    ...hits.map((hit) => row("hit", hit.name, during(hit), labelsOf(hit))),
    ...invulnerable.map((window) => row("invulnerable", "invulnerable", during(window))),
    ...cancel.map((each) => row("cancel", "cancel", during(each), `into ${each.into.join(", ")}`)),
    ...events.map((event) => row("event", event.name, `tick ${event.tick}`, labelsOf(event))),
  ];
}

function showEntry(scene, select) {
  const { name, state } = scene.entry;
  const row = frameDataOf(scene.entry);
  const tile = (phase) => text("div", text("b", row[phase]), text("small", phase));
  fill("name", wrappable(name));
  fill(
    "details",
    state.blend && blendChoices(scene, select),
    row?.has_window && text("div.tiles", ["startup", "active", "recovery"].map(tile)),
    text("dl", definitions(basicRows(scene))),
    section("Windows and events", timedRows(state)),
    section("Data", pairsOf(state.data)),
  );
}

function phaseOn(row, tick) {
  if (!row?.has_window) return "";
  if (tick < row.startup) return "startup";
  return tick < row.ticks - row.recovery ? "between windows" : "recovery";
}

function showTick({ entry, track, tick }) {
  const { hits, invulnerable, cancel, events, reach, tracks } = entry.state;
  const isAnyOpen = (windows) => windows.some((window) => isOpen(window, tick));
  const named = (cues, kind) =>
    cues.filter((cue) => cue.tick === tick).map(({ name }) => text(`span.${kind}`, name));
  const phase = phaseOn(frameDataOf(entry), tick);
  byId("slider").value = tick;
  styled(byId("cursor"), { start: tick });
  fill("tick", "tick ", text("b", tick), ` of ${track.ticks}`);
  fill(
    "status",
    isAnyOpen(hits) ? text("span.hit", "active") : phase && text("span.faint", phase),
    isAnyOpen(invulnerable) && text("span.invulnerable", "invulnerable"),
    isAnyOpen(cancel) && text("span.cancel", "cancel"),
    reach?.tick === tick && track.name === tracks[0] && text("span.good", "full reach"),
    named(events, "event"),
    named(track.built.events, "plant"),
    track.gapsM[tick] > GAP_LIMIT_M &&
      text("span.error", `the .bin is ${(track.gapsM[tick] * 1000).toFixed(0)} mm off the bones`),
  );
}

/** The numbers of each shape: one line for a sphere, two for a capsule. */
function showShapes(scene) {
  const numbers = (point) => point.map((value) => value.toFixed(3));
  const rows = serverShapes(scene, scene.tick).flatMap((shape, shapeIndex) => {
    const { kind, name, a, b, radius } = shape;
    const labels = labelsOf(shape);
    const first = [wrappable(name), labels && text("small", ` ${labels}`)].flat();
    const lines = [[first, ...numbers(a), radius.toFixed(3)]];
    if (a.some((value, axis) => value !== b[axis])) lines.push(["", ...numbers(b), ""]);
    return lines.map((cells, line) =>
      tableRow(cells, { className: kind, shapeIndex, tabIndex: line ? -1 : 0 }),
    );
  });
  fill("shapes", table(["Metres", "x", "y", "z", "radius"], rows));
}
