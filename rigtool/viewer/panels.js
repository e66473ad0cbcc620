// The list on the left, and the facts on the right.

const HEADINGS = { state: "States", move: "Moves", clip: "Other clips" };
const GAP_LIMIT_M = 0.001;

/** The entries that the filter lets through, in the order of the list. */
function listedEntries() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  return data.entries.filter(({ name }) =>
    words.every((word) => name.toLowerCase().includes(word)),
  );
}

const worstOf = (findings) =>
  findings.some(({ severity }) => severity === "error") ? "error" : "warning";
const listButtons = new Map();
const frameRows = new Map();

function showList() {
  const listed = listedEntries();
  const groups = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const buttons = listed
      .filter((entry) => entry.kind === kind)
      .map((entry) => listButtons.get(entry));
    return buttons.length ? [text("h3", heading), ...buttons] : [];
  });
  fill("list", groups, !listed.length && text("p.faint", "Nothing matches."));
}

function findingCard(finding, select) {
  const entry = data.entries.find((each) => isAbout(finding, each));
  return text(
    `div.finding.${finding.severity}`,
    text("b", `${finding.severity}: ${finding.rule}`),
    entry && element("button", { onclick: () => select(entry) }, entry.name),
    text("p", finding.message),
    text("p.faint", finding.fix),
    text("small", finding.file, finding.line && `:${finding.line}`),
  );
}

function showCoverage() {
  const coverage = data.coverage;
  if (!coverage?.surface_m2)
    return fill(
      "coverage",
      text("p.faint", coverage ? "There is no mesh to measure." : "The built files don't match."),
    );
  fill(
    "coverage",
    element("meter", { value: coverage.surface_share, low: 0.7, high: 0.9, optimum: 1 }),
    text(
      "dl",
      definitions([
        ["Surface inside", percent(coverage.surface_share)],
        ["Volume", `${coverage.volume_m3.toFixed(3)} m³`],
        coverage.worst_part && [
          "Most uncovered",
          `${coverage.worst_part}, ${percent(coverage.worst_share)}`,
        ],
      ]),
    ),
  );
}

/** All that stays the same whichever entry is chosen. */
function showCharacter(select, redraw) {
  fill("about", `${metres(character.height)} · ${character.hurtboxes.length} hurtboxes`);
  fill(
    "notes",
    data.notes.map((note) => text("p", note)),
  );
  for (const entry of data.entries) {
    const findings = findingsOf(entry);
    const onclick = () => select(entry);
    listButtons.set(
      entry,
      element(
        "button",
        { onclick, title: entry.name },
        text("span.label", entry.name),
        findings.length > 0 &&
          element(`span.${worstOf(findings)}`, { title: findings[0].message }, "●"),
        text("small", entry.state.ticks),
      ),
    );
    const row = frameDataOf(entry);
    if (row)
      frameRows.set(
        entry,
        tableRow([row.move, row.startup, row.active, row.recovery, row.reach_m.toFixed(2)], {
          onclick,
        }),
      );
  }
  showList();
  fill("frames", table(["Move", "Start", "Active", "Rec.", "Reach"], [...frameRows.values()]));
  byId("frames-panel").hidden = !frameRows.size;
  fill(
    "finding-count",
    data.findings.length > 0 && text(`span.${worstOf(data.findings)}`, data.findings.length),
  );
  fill(
    "findings",
    data.findings.map((finding) => findingCard(finding, select)),
    !data.findings.length && text("p.good", "None."),
  );
  showCoverage();
  fill(
    "meshes",
    [...new Set(meshes.map(({ name }) => name))].map((name) => {
      const onchange = ({ target }) => {
        for (const mesh of meshes) if (mesh.name === name) mesh.isShown = target.checked;
        redraw();
      };
      const checkbox = element("input", { type: "checkbox", checked: true, onchange });
      for (const mesh of meshes) if (mesh.name === name) mesh.checkbox = checkbox;
      return text("label", checkbox, name);
    }),
  );
  byId("meshes-panel").hidden = !meshes.length;
}

function blendChoices({ entry, track }, select) {
  const { blend, tracks } = entry.state;
  return [
    text("h3", "Blend points"),
    element(
      "div",
      { id: "blend" },
      tracks.map((name, point) =>
        element(
          "button",
          { ariaPressed: name === track.name, onclick: () => select(entry, name) },
          `${name} (${blend.positions[point].slice(0, blend.dimensions).join(", ")})`,
        ),
      ),
    ),
  ];
}

function showEntry(scene, select) {
  const { entry, track } = scene;
  for (const [each, shown] of [...listButtons, ...frameRows]) shown.ariaCurrent = each === entry;
  const list = byId("list");
  const [chosen, frame] = [listButtons.get(entry), list].map((each) =>
    each.getBoundingClientRect(),
  );
  if (chosen.height)
    list.scrollTop +=
      Math.min(chosen.top - frame.top - 60, 0) + Math.max(chosen.bottom - frame.bottom + 60, 0);

  const row = frameDataOf(entry);
  const { source_clip, source_speed, root_motion, loop } = track.facts;
  const worstGapM = greatest(track.gapsM);
  fill("name", entry.name);
  fill(
    "facts",
    entry.state.blend && blendChoices(scene, select),
    row &&
      text(
        "div.tiles",
        ["startup", "active", "recovery"].map((phase) =>
          text("div", text("b", row[phase]), text("small", phase)),
        ),
      ),
    text(
      "dl",
      definitions([
        [
          "Length",
          `${track.ticks} ${track.ticks === 1 ? "tick" : "ticks"}, ${(track.ticks / character.tick_rate).toFixed(2)} s${loop === "none" ? "" : ", loops"}`,
        ],
        ["Source clip", source_clip],
        source_speed !== 1 && ["Its speed", `${source_speed.toFixed(2)}×`],
        row && ["Limb", row.limb],
        row && ["Reach", `${metres(row.reach_m)} on tick ${row.reach_tick}`],
        row && !row.has_window && ["Hit window", "none"],
        entry.state.next && ["Then", entry.state.next],
        root_motion && ["Root motion", `${root_motion.mean_speed.toFixed(2)} m/s removed`],
        track.gapsM.length > 0 && [
          ".bin to bones",
          text(
            worstGapM > GAP_LIMIT_M ? "span.error" : "span.good",
            `${(worstGapM * 1000).toFixed(1)} mm at worst`,
          ),
        ],
      ]),
    ),
  );
}

function showTick(scene) {
  const { entry, track, tick } = scene;
  const row = frameDataOf(entry);
  const isActive = entry.state.hits.some((hit) => isOpen(hit, tick));
  const phase =
    row && (tick < row.startup ? "startup" : tick >= row.startup + row.active ? "recovery" : "");
  byId("slider").value = tick;
  styled(byId("cursor"), { start: tick });
  fill("tick", "tick ", text("b", tick), ` of ${track.ticks}`);
  fill(
    "status",
    isActive ? text("span.hit", "active") : phase && text("span.faint", phase),
    entry.state.invulnerable.some((window) => isOpen(window, tick)) &&
      text("span.invulnerable", "invulnerable"),
    row?.reach_tick === tick && text("span.good", "full reach"),
    track.gapsM[tick] > GAP_LIMIT_M &&
      text("span.error", `the .bin is ${(track.gapsM[tick] * 1000).toFixed(0)} mm off the bones`),
  );
}

/** The numbers of each shape: one line for a sphere, two for a capsule. */
function showShapes(scene) {
  const numbers = (point) => point.map((value) => value.toFixed(3));
  const rows = serverShapes(scene, scene.tick).flatMap(({ kind, name, a, b, radius }, index) => {
    const lines = [[name, ...numbers(a), radius.toFixed(3)]];
    if (a.some((value, axis) => value !== b[axis])) lines.push(["", ...numbers(b), ""]);
    return lines.map((cells) => tableRow(cells, { className: kind, shapeIndex: index }));
  });
  fill("shapes", table(["Metres", "x", "y", "z", "radius"], rows));
}
