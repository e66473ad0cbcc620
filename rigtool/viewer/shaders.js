// Each program is a vertex and a fragment shader. Colours leave with their alpha multiplied in.

const PRELUDE = `#version 300 es
precision highp float;
uniform mat4 camera;
uniform vec4 eye;
vec3 toEye(vec3 world) { return normalize(eye.xyz - world * eye.w); }
`;

const SKINNING = `
uniform highp sampler2D palette;
in vec3 position, normal;
in vec2 uv;
in vec4 colour, slots0, weights0, slots1, weights1;
mat3x4 bone(float slot) {
  ivec2 at = ivec2(int(slot) % 256 * 3, int(slot) / 256);
  return mat3x4(texelFetch(palette, at, 0), texelFetch(palette, at + ivec2(1, 0), 0),
                texelFetch(palette, at + ivec2(2, 0), 0));
}
mat3x4 skin() {
  mat3x4 sum = bone(slots0.x) * weights0.x;
  for (int i = 1; i < 4; i++) if (weights0[i] > 0.) sum += bone(slots0[i]) * weights0[i];
  if (weights1.x > 0.) for (int i = 0; i < 4; i++) sum += bone(slots1[i]) * weights1[i];
  return sum / dot(weights0 + weights1, vec4(1));
}`;

const SHADERS = {
  body: [
    `${SKINNING}
    out vec3 world, facing; out vec2 at; out vec4 tint;
    void main() {
      mat3x4 rows = skin();
      vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
      world = vec4(position, 1) * rows;
      facing = normal * mat3(cross(y, z), cross(z, x), cross(x, y)) / max(dot(x, x), 1e-30);
      at = uv; tint = colour;
      gl_Position = camera * vec4(world, 1);
    }`,
    `
    uniform sampler2D image;
    uniform vec4 factor;
    uniform vec3 key;
    uniform float cutoff, blends, lit;
    in vec3 world, facing; in vec2 at; in vec4 tint; out vec4 pixel;
    void main() {
      vec4 base = factor * tint * texture(image, at);
      vec3 face = normalize(cross(normalize(dFdx(world)), normalize(dFdy(world))));
      if (base.a < cutoff) discard;
      vec3 n = dot(facing, facing) > 1e-8 ? normalize(facing) : face, view = toEye(world);
      if (dot(n, face) < 0.) n = -n;
      vec3 sky = mix(vec3(.17, .15, .15), vec3(.42, .46, .54), n.y * .5 + .5);
      vec3 light = sky + vec3(.9, .84, .74) * max(dot(n, key), 0.) + .1 * max(dot(n, view), 0.);
      float gloss = .05 * pow(max(dot(n, normalize(key + view)), 0.), 30.);
      float rim = .07 * pow(1. - clamp(dot(n, view), 0., 1.), 3.);
      vec3 shade = mix(base.rgb, base.rgb * light + gloss + rim, lit);
      pixel = vec4(pow(clamp(shade, 0., 1.), vec3(1. / 2.2)), 1) * mix(1., base.a, blends);
    }`,
  ],

  shadow: [
    `${SKINNING}
    void main() {
      vec3 world = vec4(position, 1) * skin();
      gl_Position = camera * vec4(world.x, 0, world.z, 1);
    }`,
    `
    out vec4 pixel;
    void main() { pixel = vec4(0, 0, 0, .28); }`,
  ],

  // A sheet of squares `cell` wide on the plane that `across` and `along` span.
  grid: [
    `
    uniform vec3 centre, across, along;
    uniform float extent;
    out vec2 metres, fromCentre;
    void main() {
      fromCentre = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2. - 1.;
      metres = vec2(dot(centre, across), dot(centre, along)) + fromCentre * extent;
      gl_Position = camera * vec4(metres.x * across + metres.y * along, 1);
    }`,
    `
    uniform float cell;
    in vec2 metres, fromCentre; out vec4 pixel;
    float lines(float step) {
      vec2 at = metres / step, width = fwidth(at);
      vec2 ink = (1. - min(abs(fract(at + .5) - .5) / width, 1.)) * (1. - smoothstep(.05, .4, width));
      return max(ink.x, ink.y);
    }
    void main() {
      vec2 axes = 1. - min(abs(metres) / fwidth(metres) / 1.2, 1.);
      float ink = max(max(.06 * lines(cell / 10.), .22 * lines(cell)), .42 * max(axes.x, axes.y));
      pixel = vec4(.75, .82, .95, 1) * ink * (1. - smoothstep(.25, 1., length(fromCentre)));
    }`,
  ],

  // A unit sphere cut at its equator; ball.w says which end each half goes to.
  capsule: [
    `
    uniform float pixelsPerM;
    in vec4 ball, start, paint; in vec3 end;
    out vec3 world; out float radiusPixels; flat out vec4 tint, from; flat out vec3 axis;
    void main() {
      vec3 span = end - start.xyz, y = length(span) > 1e-7 ? normalize(span) : vec3(0, 1, 0);
      vec3 x = normalize(cross(y, abs(y.x) < .9 ? vec3(1, 0, 0) : vec3(0, 0, 1)));
      world = start.xyz + span * ball.w + mat3(x, y, cross(x, y)) * ball.xyz * start.w;
      tint = paint; from = start; axis = span;
      gl_Position = camera * vec4(world, 1);
      radiusPixels = start.w * pixelsPerM / gl_Position.w;
    }`,
    `
    uniform float strength, whiteRim;
    in vec3 world; in float radiusPixels; flat in vec4 tint, from; flat in vec3 axis; out vec4 pixel;
    void main() {
      // How near the line of sight passes to the axis: 1 on the outline.
      vec3 view = toEye(world), here = cross(world - from.xyz, view), span = cross(axis, view);
      float side = min(length(here - span * clamp(dot(here, span) / max(dot(span, span), 1e-20), 0., 1.)) / from.w, 1.);
      float edge = 1. - smoothstep(.8, 2.2, (1. - side) * radiusPixels);
      float alpha = max(tint.a + .16 * pow(side, 6.), .9 * edge);
      pixel = vec4(mix(tint.rgb, vec3(1), whiteRim * edge), 1) * min(alpha, 1.) * strength;
    }`,
  ],
};
