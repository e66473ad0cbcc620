// Thin helpers over WebGL2.

// Each attribute has one location in all programs. `unset` is its value when a mesh lacks it.
const ATTRIBUTES = {
  position: { size: 3 },
  normal: { size: 3, isFraction: true, unset: [0, 0, 0, 0] },
  uv: { size: 2, unset: [0, 0, 0, 0] },
  colour: { size: 4, isFraction: true, unset: [1, 1, 1, 1] },
  slots0: { size: 4 },
  weights0: { size: 4, isFraction: true },
  slots1: { size: 4, unset: [0, 0, 0, 0] },
  weights1: { size: 4, isFraction: true, unset: [0, 0, 0, 0] },
  ball: { size: 4 },
  start: { size: 4 },
  end: { size: 3 },
  paint: { size: 4 },
};
const locationOf = (name) => Object.keys(ATTRIBUTES).indexOf(name);

class Program {
  constructor(gl, sources) {
    this.gl = gl;
    this.handle = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, i) => {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, PRELUDE + sources[i]);
      gl.compileShader(shader);
      gl.attachShader(this.handle, shader);
    });
    for (const name in ATTRIBUTES) gl.bindAttribLocation(this.handle, locationOf(name), name);
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS))
      throw new Error(gl.getProgramInfoLog(this.handle));
    this.locations = {};
  }

  /** Numbers and arrays are floats; `{unit}` is a texture. */
  use(uniforms) {
    const gl = this.gl;
    gl.useProgram(this.handle);
    for (const [name, value] of Object.entries(uniforms)) {
      const location = (this.locations[name] ??= gl.getUniformLocation(this.handle, name));
      if (typeof value === "number") gl.uniform1f(location, value);
      else if ("unit" in value) gl.uniform1i(location, value.unit);
      else if (value.length === 16) gl.uniformMatrix4fv(location, true, value);
      else gl[`uniform${value.length}fv`](location, value);
    }
  }
}

/** Upload the attributes, by name, and the triangles. */
function createGeometry(gl, attributes, triangles) {
  const types = new Map([
    [Float32Array, gl.FLOAT],
    [Uint16Array, gl.UNSIGNED_SHORT],
    [Int8Array, gl.BYTE],
  ]);
  const geometry = { array: gl.createVertexArray(), corners: triangles.length, buffers: {} };
  gl.bindVertexArray(geometry.array);
  for (const [name, values] of Object.entries(attributes)) {
    const { size, isFraction = false } = ATTRIBUTES[name];
    gl.bindBuffer(gl.ARRAY_BUFFER, (geometry.buffers[name] = gl.createBuffer()));
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(locationOf(name));
    gl.vertexAttribPointer(locationOf(name), size, types.get(values.constructor), isFraction, 0, 0);
  }
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, triangles, gl.STATIC_DRAW);
  return geometry;
}

function drawGeometry(gl, geometry, instances = 1) {
  gl.bindVertexArray(geometry.array);
  for (const [name, { unset }] of Object.entries(ATTRIBUTES)) {
    if (unset && !geometry.buffers[name]) gl.vertexAttrib4fv(locationOf(name), unset);
  }
  gl.drawElementsInstanced(gl.TRIANGLES, geometry.corners, gl.UNSIGNED_INT, 0, instances);
}

/** Draws any number of capsules in one call. */
class CapsuleBatch {
  constructor(gl, sides) {
    const quarter = sides / 4;
    const ball = range(2 * quarter + 2).flatMap((ring) => {
      const end = ring > quarter ? 1 : 0;
      const pitch = ((ring - end) / quarter - 1) * (Math.PI / 2);
      return range(sides).flatMap((side) => {
        const yaw = (2 * Math.PI * side) / sides;
        return [
          Math.cos(pitch) * Math.sin(yaw),
          Math.sin(pitch),
          Math.cos(pitch) * Math.cos(yaw),
          end,
        ];
      });
    });
    const triangles = range((2 * quarter + 1) * sides).flatMap((here) => {
      const next = here - (here % sides) + ((here + 1) % sides);
      return [here, next, next + sides, here, next + sides, here + sides];
    });
    const none = new Float32Array();
    this.gl = gl;
    this.geometry = createGeometry(
      gl,
      { ball: new Float32Array(ball), start: none, end: none, paint: none },
      new Uint32Array(triangles),
    );
    for (const name of ["start", "end", "paint"]) gl.vertexAttribDivisor(locationOf(name), 1);
  }

  /** A capsule's `fill` is how opaque it is inside its outline. */
  load(capsules) {
    const gl = this.gl;
    const columns = {
      start: (c) => [...c.a, c.radius],
      end: (c) => c.b,
      paint: (c) => [...c.colour, c.fill ?? 1],
    };
    for (const [name, read] of Object.entries(columns)) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.geometry.buffers[name]);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(capsules.flatMap(read)), gl.DYNAMIC_DRAW);
    }
    this.count = capsules.length;
  }

  draw() {
    if (this.count) drawGeometry(this.gl, this.geometry, this.count);
  }
}
