// Vectors are arrays of three. An affine transform is 12 numbers, row by row; a projection 16.

const add = (a, b) => a.map((value, i) => value + b[i]);
const scaled = (a, factor) => a.map((value) => value * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const range = (count) => Array.from({ length: count }, (_, i) => i);
const affineAt = (transforms, index) => transforms.subarray(index * 12, index * 12 + 12);

/** At most about `most` indices below `count`, evenly spread, with both ends. */
function spread(count, most) {
  const steps = Math.min(count, most) - 1;
  return range(steps + 1).map((i) => Math.round((i * (count - 1)) / (steps || 1)));
}

function transformPoint(m, [x, y, z]) {
  return [0, 4, 8].map((row) => m[row] * x + m[row + 1] * y + m[row + 2] * z + m[row + 3]);
}

function multiplyAffine(a, b, out) {
  for (let row = 0; row < 12; row += 4) {
    for (let column = 0; column < 4; column++) {
      out[row + column] =
        a[row] * b[column] + a[row + 1] * b[4 + column] + a[row + 2] * b[8 + column];
    }
    out[row + 3] += a[row + 3];
  }
}

/** From a translation, an xyzw quaternion of any length, and a scale. */
function compose([tx, ty, tz, x, y, z, w, sx, sy, sz]) {
  const k = 2 / (x * x + y * y + z * z + w * w || 1);
  return [
    (1 - k * (y * y + z * z)) * sx,
    k * (x * y - z * w) * sy,
    k * (x * z + y * w) * sz,
    tx,
    k * (x * y + z * w) * sx,
    (1 - k * (x * x + z * z)) * sy,
    k * (y * z - x * w) * sz,
    ty,
    k * (x * z - y * w) * sx,
    k * (y * z + x * w) * sy,
    (1 - k * (x * x + y * y)) * sz,
    tz,
  ];
}

/** Scale, then turn about Y, then move. */
function placement(offset, yawRad, scale) {
  return compose([
    ...offset,
    0,
    Math.sin(yawRad / 2),
    0,
    Math.cos(yawRad / 2),
    scale,
    scale,
    scale,
  ]);
}
