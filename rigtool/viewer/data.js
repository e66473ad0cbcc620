// The data that page.py and pack.py put in the page.

const data = JSON.parse(document.getElementById("data").textContent);
const character = data.character;
const ARRAY_TYPES = {
  f4: Float32Array,
  u4: Uint32Array,
  u2: Uint16Array,
  u1: Uint8Array,
  i1: Int8Array,
};

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const blob = await inflate(document.getElementById("blob").textContent);

/** An array from the blob, which holds its first bytes, then its second bytes, and so on. */
function unpack([type, start, count]) {
  const values = new ARRAY_TYPES[type](count);
  const bytes = new Uint8Array(values.buffer);
  const size = values.BYTES_PER_ELEMENT;
  for (let plane = 0; plane < size; plane++) {
    const from = start + plane * count;
    for (let i = 0; i < count; i++) bytes[i * size + plane] = blob[from + i];
  }
  return values;
}

/** A map from each key to its items. An item may have several keys. */
function groupedBy(items, keysOf) {
  const groups = new Map();
  for (const item of items)
    for (const key of new Set(keysOf(item))) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  return groups;
}

const isOpen = (window, tick) => tick >= window.start && tick < window.start + window.ticks;
const lastTick = (window) => window.start + window.ticks - 1;
const frameData = new Map(data.frameData.map((row) => [row.move, row]));
const frameDataOf = (entry) => (entry.kind !== "clip" ? frameData.get(entry.name) : undefined);
