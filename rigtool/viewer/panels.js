// The panels on the right that are about the whole character.

const frameRows = new Map();
const findingCards = new Map();

function findingCard(finding, select) {
  const [entry] = entriesAbout(finding);
  return text(
    `div.finding.${finding.severity}`,
    text("b", `${finding.severity}: ${finding.rule}`),
    entry && element("button", { onclick: () => select(entry) }, shortName(entry.name)),
    text("p", finding.message),
    text("p.faint", withCode(finding.fix)),
    text("small", finding.file, finding.line && `:${finding.line}`),
  );
}

function showFindings(select) {
  const findings = data.findings;
  if (!findings)
    return fill(
      "findings",
      text("p.warning", withCode("Not checked: this is an old build. Run `rigtool build`.")),
    );
  fill("finding-count", findings.length > 0 && text(`span.${worstOf(findings)}`, findings.length));
  for (const finding of findings) findingCards.set(finding, findingCard(finding, select));
  if (!findings.length) fill("findings", text("p.good", "None."));
}

/** Those about this entry come first. */
function sortFindings(entry) {
  if (!findingCards.size) return;
  const isOwn = (finding) => Number(entriesAbout(finding).includes(entry));
  const sorted = [...data.findings].sort((a, b) => isOwn(b) - isOwn(a));
  const focused = document.activeElement;
  fill(
    "findings",
    sorted.map((finding) => findingCards.get(finding)),
  );
  byId("findings").scrollTop = 0;
  focused.focus({ preventScroll: true }); // a card that moves loses it
}

function showFrameData(select) {
  for (const entry of data.entries) {
    const row = frameDataOf(entry);
    if (!row) continue;
    const phases = row.has_window ? [row.startup, row.active, row.recovery] : ["", row.active, ""];
    const cells = [shortName(row.move), ...phases, row.reach_m.toFixed(2)];
    frameRows.set(entry, tableRow(cells, { title: row.move, onclick: () => select(entry) }));
  }
  fill("frames", table(["Move", "Start", "Active", "Rec.", "Reach"], [...frameRows.values()]));
  byId("frames-panel").hidden = !frameRows.size;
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
    data.notes.map((note) => text("p", withCode(note))),
  );
  makeList(select);
  showFrameData(select);
  showFindings(select);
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
