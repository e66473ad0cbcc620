// The list of states, moves and clips.

const HEADINGS = { state: "States", move: "Moves", clip: "Other clips" };
const listButtons = new Map();

const entriesByName = groupedBy(data.entries, ({ name, state }) => [name, ...state.tracks]);
const entriesAbout = (finding) => entriesByName.get(finding.clip) ?? [];
const worstOf = (findings) =>
  findings.some(({ severity }) => severity === "error") ? "error" : "warning";

/** Exporters put "Armature|" before every clip's name. It is "" if names differ in it. */
const SHARED_START = (() => {
  const starts = new Set(data.entries.flatMap(({ name }) => name.match(/^[^|]+(?=\|.)/) ?? []));
  return starts.size === 1 ? `${[...starts][0]}|` : "";
})();

const shortName = (name) =>
  wrappable(
    SHARED_START && name.startsWith(SHARED_START) ? `…${name.slice(SHARED_START.length)}` : name,
  );

/** The entries that the filter lets through, in the order of the list. */
function listedEntries() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const matches = ({ name, state }) => {
    const known = [name, ...state.tags].join(" ").toLowerCase();
    return words.every((word) => known.includes(word));
  };
  return Object.keys(HEADINGS).flatMap((kind) =>
    data.entries.filter((entry) => entry.kind === kind && matches(entry)),
  );
}

function makeList(select) {
  const findingsOf = groupedBy(data.findings ?? [], entriesAbout);
  for (const entry of data.entries) {
    const findings = findingsOf.get(entry);
    const button = element(
      "button",
      { onclick: () => select(entry), title: entry.name },
      text("span.label", shortName(entry.name)),
      findings && element(`span.${worstOf(findings)}`, { title: findings[0].message }, "●"),
      text("small", entry.state.ticks),
    );
    listButtons.set(entry, button);
  }
  showList();
}

function showList() {
  const groups = [...groupedBy(listedEntries(), ({ kind }) => [kind])].flatMap(([kind, own]) => [
    text("h3", HEADINGS[kind]),
    ...own.map((entry) => listButtons.get(entry)),
  ]);
  fill("list", groups, !groups.length && text("p.faint", "Nothing matches."));
  setTabStop(byId("list"), byId("list").querySelector("[aria-current=true]"));
}

/** Mark it, bring it into view, and take the focus along if the list has it. */
function showChosen(entry) {
  for (const [each, shown] of [...listButtons, ...frameRows]) shown.ariaCurrent = each === entry;
  const [list, button] = [byId("list"), listButtons.get(entry)];
  if (!button.isConnected) return;
  setTabStop(list, button);
  if (list.contains(document.activeElement)) button.focus({ preventScroll: true });
  const [chosen, frame] = [button, list].map((each) => each.getBoundingClientRect());
  list.scrollTop +=
    Math.min(chosen.top - frame.top - 60, 0) + Math.max(chosen.bottom - frame.bottom + 60, 0);
}
