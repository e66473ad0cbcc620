// Building elements. Strings only ever become text nodes, so no name can become markup.

const byId = (id) => document.getElementById(id);
const fill = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));
const metres = (value) => `${value.toFixed(2)} m`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** `kind` is a tag with any classes, as in "p.faint". */
function element(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const text = (kind, ...children) => element(kind, {}, ...children);

function styled(target, variables) {
  for (const [name, value] of Object.entries(variables))
    target.style.setProperty(`--${name}`, value);
  return target;
}

/** A name that may wrap between its words, so that none of it need be cut. */
const wrappable = (name) =>
  name.split(/(?<=[_|:./])/).flatMap((word, i) => (i ? [text("wbr"), word] : [word]));

/** A message of ours, with what it has in backticks set as code. */
const withCode = (message) =>
  message.split(/`([^`]+)`/).map((part, i) => (i % 2 ? text("code", part) : part));

/** Rows that are not [term, value] pairs are left out. */
function definitions(rows) {
  return rows
    .filter(Array.isArray)
    .flatMap(([term, value]) => [text("dt", term), text("dd", value)]);
}

const tableRow = (cells, properties) =>
  element(
    "tr",
    properties,
    cells.map((cell) => text("td", cell)),
  );
const table = (headings, rows) =>
  text(
    "table",
    text(
      "thead",
      text(
        "tr",
        headings.map((h) => text("th", h)),
      ),
    ),
    text("tbody", rows),
  );

/** Tab stops at one button of a group: `chosen`, or else the first. */
function setTabStop(group, chosen) {
  const buttons = group.querySelectorAll("button");
  for (const button of buttons) button.tabIndex = button === (chosen ?? buttons[0]) ? 0 : -1;
}
