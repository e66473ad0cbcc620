// The address, which ends like `#move=jab&tick=5&view=side`, and follows what is shown.

class Link {
  /** The link of what stands in for a thing that the address names and the page lacks. */
  standIn = null;

  constructor(player) {
    this.player = player;
  }

  follow() {
    const { player } = this;
    const link = new URLSearchParams(location.hash.slice(1));
    const kind = Object.keys(HEADINGS).find((each) => link.has(each));
    const named = data.entries.filter(({ name }) => name === link.get(kind));
    const entry =
      named.find((each) => each.kind === kind) ??
      named[0] ??
      data.entries.find(({ name }) => name === character.first_state);
    const track = entry.state.tracks.find((name) => name === link.get("track"));
    const tick = parseInt(link.get("tick"), 10) || 0;
    const listed = (key) => link.get(key)?.split(",") ?? [];

    for (const [name, isOn] of Object.entries(FIRST_LAYERS))
      player.layers[name] = isOn ? !listed("off").includes(name) : listed("on").includes(name);
    player.camera.setView(Object.hasOwn(VIEWS, link.get("view")) ? link.get("view") : "orbit");
    player.select(entry, track);
    player.camera.setNumbers(listed("camera").map(Number));
    player.seek(tick);

    const missing = [
      kind && !named.length && `the ${kind} “${link.get(kind)}”`,
      link.has("track") && !track && `the blend point “${link.get("track")}”`,
      tick !== player.tick && `tick ${tick}`,
    ].find(Boolean);
    clearTimeout(this.timer);
    this.standIn = missing ? this.hash() : null;
    fill(
      "lost",
      missing && `The link is to ${missing}, which this build doesn't have. `,
      missing && `This is ${entry.name}, on tick ${player.tick}.`,
    );
  }

  hash() {
    const { entry, track, tick, camera, layers } = this.player;
    const link = new URLSearchParams({ [entry.kind]: entry.name, tick });
    if (entry.state.blend) link.set("track", track.name);
    if (camera.view !== "orbit") link.set("view", camera.view);
    const changed = Object.keys(layers).filter((name) => layers[name] !== FIRST_LAYERS[name]);
    for (const [key, names] of groupedBy(changed, (name) => [layers[name] ? "on" : "off"]))
      link.set(key, names);
    if (camera.isMoved) link.set("camera", camera.toNumbers());
    return `#${link}`.replaceAll("%2C", ",");
  }

  /** An address that couldn't be followed stays as it is, until the user moves on. */
  show() {
    const hash = (byId("link").href = this.hash());
    if (hash !== this.standIn) this.standIn = null;
    byId("lost").hidden = !this.standIn;
    // Browsers limit how often the address may change, so it waits for a pause.
    clearTimeout(this.timer);
    if (!this.player.isPlaying && !this.standIn)
      this.timer = setTimeout(() => history.replaceState(null, "", hash), 200);
  }

  async copy() {
    const said = await navigator.clipboard?.writeText(byId("link").href).then(
      () => "Copied",
      () => null,
    );
    fill("link", said ?? "Copy the address bar");
    setTimeout(() => fill("link", "Copy link"), 1500);
  }
}
