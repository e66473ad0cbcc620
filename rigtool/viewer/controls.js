// Buttons and pointers. Each calls the player.

const SPEEDS = [0.1, 0.25, 0.5, 1];
const LAYERS = {
  body: { label: "Body", key: "m", colour: COLOURS.bone },
  hurt: { label: "Hurtboxes", key: "h", colour: COLOURS.hurt },
  hit: { label: "Hitboxes", key: "x", colour: COLOURS.hit },
  capsule: { label: "Capsule", key: "c", colour: COLOURS.capsule },
  bones: { label: "Bones", key: "b", colour: COLOURS.bone },
  grid: { label: "Grid", key: "g", colour: COLOURS.capsule },
  path: { label: "Root path", key: "p", colour: COLOURS.path },
  travel: { label: "Travel", key: "t", colour: COLOURS.path },
};
const FIRST_LAYERS = {
  body: true,
  hurt: true,
  hit: true,
  capsule: true,
  bones: !meshes.length,
  grid: true,
  path: true,
  travel: false,
};

/** Returns a function that shows which buttons are on. */
function bindButtons(player) {
  const toggles = [];
  const toggle = (label, title, onclick, isOn) => {
    const button = element("button", { title, onclick }, label);
    toggles.push(() => (button.ariaPressed = isOn()));
    return button;
  };
  fill(
    "views",
    Object.keys(VIEWS).map((view, i) =>
      toggle(
        view[0].toUpperCase() + view.slice(1),
        `Key ${i + 1}`,
        () => player.setView(view),
        () => player.camera.view === view,
      ),
    ),
  );
  fill(
    "speeds",
    SPEEDS.map((speed) =>
      toggle(
        `${speed}×`,
        "Speed ([ and ])",
        () => player.setSpeed(speed),
        () => player.speed === speed,
      ),
    ),
  );
  fill(
    "layers",
    Object.entries(LAYERS).map(([name, { label, key, colour }]) =>
      styled(
        toggle(
          label,
          `Key ${key.toUpperCase()}`,
          () => player.toggleLayer(name),
          () => player.layers[name],
        ),
        { swatch: `rgb(${scaled(colour, 255).join(" ")})` },
      ),
    ),
  );

  byId("play").onclick = () => player.togglePlay();
  byId("back").onclick = () => player.step(-1);
  byId("forward").onclick = () => player.step(1);
  byId("help").onclick = () => byId("shortcuts").showModal();
  byId("slider").oninput = ({ target }) => player.seek(Number(target.value));
  byId("filter").oninput = showList;
  byId("shapes-panel").ontoggle = () => player.redraw();
  for (const type of ["pointerover", "focusin"])
    byId("shapes").addEventListener(type, (e) => player.pick(e.target.closest("tr")?.shapeIndex));
  for (const type of ["pointerleave", "focusout"])
    byId("shapes").addEventListener(type, () => player.pick(undefined));
  byId("link").onclick = (event) => {
    event.preventDefault();
    player.link.copy();
  };
  return () => toggles.forEach((show) => show());
}

function bindPointers(player) {
  const { camera } = player;
  const [canvas, lanes] = [byId("canvas"), byId("lanes")];
  const held = new Map();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, event);
  };
  canvas.onlostpointercapture = (event) => held.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const last = held.get(event.pointerId);
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY].map(
      (d) => d / canvas.clientHeight,
    );
    const other = [...held.values()].find((each) => each !== last);
    if (other) {
      const gap = (from) =>
        Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
      camera.magnify(gap(event) / gap(last));
      camera.slide(dx / 2, dy / 2);
    } else if (event.shiftKey || event.buttons > 1) camera.slide(dx, dy);
    else if (dx || dy) camera.orbit(dx, dy);
    held.set(event.pointerId, event);
    player.redraw();
  };
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      camera.magnify(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
      player.redraw();
    },
    { passive: false },
  );
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.ondblclick = () => player.setView(camera.view);

  const scrub = (event) => {
    const { left, width } = lanes.getBoundingClientRect();
    player.seek(Math.floor(((event.clientX - left) / width) * player.track.ticks));
  };
  lanes.onpointerdown = (event) => {
    lanes.setPointerCapture(event.pointerId);
    scrub(event);
  };
  lanes.onpointermove = (event) => lanes.hasPointerCapture(event.pointerId) && scrub(event);
}
