// Shortcuts, and where the focus goes. All that a pointer can do, keys can.

const CAMERA_KEYS = { w: [0, -1], a: [-1, 0], s: [0, 1], d: [1, 0] };
const CAMERA_STEP = 0.04; // as a drag, in heights of the viewport
const ZOOM_STEP = 1.2;
const SHORTCUTS = [
  ["Space", "Play or pause, or press the focused button"],
  ["← →", "A tick back or on; ten with Shift. In a row of buttons, the next one"],
  ["Home, End", "First or last tick"],
  [", .", "Previous or next window edge, event or full reach"],
  ["↑ ↓", "Previous or next in the list"],
  ["/", "Filter the list, by name or tag"],
  ["[ ]", "Slower or faster"],
  ["1 2 3 4", "Orbit, front, side or top view"],
  ["W A S D, drag", "Orbit; pan with Shift or the right button"],
  ["+ -, wheel, pinch", "Zoom"],
  ["F", "Frame the character and its root path"],
  ["L", "Copy a link"],
  ...Object.values(LAYERS).map(({ key, label }) => [key.toUpperCase(), label]),
];

function bindKeys(player) {
  const { camera } = player;
  const faster = (by) =>
    player.setSpeed(SPEEDS[clamp(SPEEDS.indexOf(player.speed) + by, 0, SPEEDS.length - 1)]);
  const zoom = (factor) => () => {
    camera.magnify(factor);
    player.redraw();
  };
  const drag = (way) => (event) => {
    camera[event.shiftKey ? "slide" : "orbit"](...scaled(way, CAMERA_STEP));
    player.redraw();
  };
  const sideways = (by) => (event) => {
    const toolbar = event.target.closest("[role=toolbar]");
    if (!toolbar) return player.step(event.shiftKey ? 10 * by : by);
    const buttons = [...toolbar.children];
    buttons.at((buttons.indexOf(event.target) + by) % buttons.length).focus();
  };
  const leaveFilter = () => (byId("list").querySelector("[tabindex='0']") ?? byId("canvas")).focus();
  const whileTyping = {
    arrowup: () => player.selectNeighbour(-1),
    arrowdown: () => player.selectNeighbour(1),
    escape: leaveFilter,
    enter: () => {
      if (!listedEntries().includes(player.entry)) player.selectNeighbour(1);
      leaveFilter();
    },
  };
  const actions = {
    arrowup: whileTyping.arrowup,
    arrowdown: whileTyping.arrowdown,
    arrowleft: sideways(-1),
    arrowright: sideways(1),
    " ": () => player.togglePlay(),
    home: () => player.seek(0),
    end: () => player.seek(Infinity),
    ",": () => player.jump(-1),
    ".": () => player.jump(1),
    "[": () => faster(-1),
    "]": () => faster(1),
    "+": zoom(ZOOM_STEP),
    "=": zoom(ZOOM_STEP),
    "-": zoom(1 / ZOOM_STEP),
    f: () => player.setView(camera.view),
    l: () => player.link.copy(),
    "/": () => byId("filter").select(),
    "?": byId("help").onclick,
    ...Object.fromEntries(Object.entries(CAMERA_KEYS).map(([key, way]) => [key, drag(way)])),
    ...Object.fromEntries(Object.keys(VIEWS).map((view, i) => [i + 1, () => player.setView(view)])),
    ...Object.fromEntries(
      Object.entries(LAYERS).map(([name, { key }]) => [key, () => player.toggleLayer(name)]),
    ),
  };
  fill("keys", definitions(SHORTCUTS));
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const action = (target === byId("filter") ? whileTyping : actions)[key?.toLowerCase()];
    const isForBrowser =
      (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    // Pressing the list's chosen row would do nothing, so there Space plays.
    const isPress =
      key === " " && target.matches("button:not([aria-current=true]), summary, [type=checkbox]");
    if (!action || isForBrowser || isPress || byId("shortcuts").open) return;
    event.preventDefault();
    if (key === " " && target === byId("link")) target.click();
    else action(event);
  });
}

function bindFocus() {
  for (const toolbar of document.querySelectorAll("[role=toolbar]")) {
    setTabStop(toolbar);
    toolbar.addEventListener("focusin", ({ target }) => setTabStop(toolbar, target));
  }
  // A click leaves no focus on a button, so that Space and the arrows go on driving the player.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail && focused.matches(":is(main, aside) :is(button, a, summary)")) focused.blur();
  });
}
