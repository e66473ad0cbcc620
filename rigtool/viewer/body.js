// The skinned meshes. Their bones lie in a texture, so a rig may have any number.

const PALETTE_ROW = 256;
const LANDMARKS = 1000;

const meshes = data.look.meshes.map(({ name, material, streams }, index) => {
  const { triangles, ...attributes } = Object.fromEntries(
    Object.entries(streams).map(([key, ref]) => [key, unpack(ref)]),
  );
  for (const key of ["slots0", "slots1"])
    if (attributes[key]) attributes[key] = new Float32Array(attributes[key]);
  return { name, material, attributes, triangles, prop: data.meshProps[index], isShown: true };
});

/** A prop that starts hidden is drawn in the moves that strike with it. */
function showPropsOf(entry) {
  for (const { name } of character.props.filter((prop) => !prop.shown))
    for (const mesh of meshes.filter(({ prop }) => prop === name)) {
      mesh.isShown = entry.state.hits.some((hit) => hit.prop === name);
      mesh.checkbox.checked = mesh.isShown;
    }
}

const bitmaps = new Map(
  await Promise.all(
    data.look.images.map(async ([index, ref]) => [
      index,
      await createImageBitmap(new Blob([unpack(ref)]), {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
      }),
    ]),
  ),
);

/** A few hundred posed vertices, each by its main bone: enough to aim the camera by. */
function landmarks({ nodes, palette }) {
  const shown = meshes.filter((mesh) => mesh.isShown);
  if (!shown.length) return data.links.map(([, node]) => nodePosition(nodes, node));
  return shown.flatMap(({ attributes: { position, slots0 } }) =>
    spread(position.length / 3, Math.ceil(LANDMARKS / shown.length)).map((vertex) =>
      transformPoint(
        affineAt(palette, slots0[vertex * 4]),
        position.subarray(vertex * 3, vertex * 3 + 3),
      ),
    ),
  );
}

class Body {
  constructor(gl) {
    this.gl = gl;
    this.programs = {
      body: new Program(gl, SHADERS.body),
      shadow: new Program(gl, SHADERS.shadow),
    };
    const textures = new Map([
      [null, this.upload(new ImageData(new Uint8ClampedArray(4).fill(255), 1))],
    ]);
    for (const [index, bitmap] of bitmaps) textures.set(index, this.upload(bitmap));
    const blends = (mesh) => Number(mesh.material.alpha_mode === "BLEND");
    this.parts = [...meshes]
      .sort((a, b) => blends(a) - blends(b))
      .map((mesh) => ({
        mesh,
        blends: blends(mesh),
        geometry: createGeometry(gl, mesh.attributes, mesh.triangles),
        texture: textures.get(mesh.material.image),
        sampler: this.createSampler(mesh.material.sampler),
      }));

    this.paletteRows = Math.ceil(data.look.paletteNodes.length / PALETTE_ROW) || 1;
    this.texels = new Float32Array(this.paletteRows * PALETTE_ROW * 12);
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, PALETTE_ROW * 3, this.paletteRows);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  }

  upload(image) {
    const gl = this.gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    return texture;
  }

  createSampler({ wrapS, wrapT, magFilter }) {
    const gl = this.gl;
    const sampler = gl.createSampler();
    const wrap = (mode) =>
      [gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT].includes(mode) ? mode : gl.REPEAT;
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, wrap(wrapS));
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, wrap(wrapT));
    gl.samplerParameteri(
      sampler,
      gl.TEXTURE_MAG_FILTER,
      magFilter === gl.NEAREST ? gl.NEAREST : gl.LINEAR,
    );
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    return sampler;
  }

  setPose(palette) {
    const gl = this.gl;
    this.texels.set(palette);
    gl.activeTexture(gl.TEXTURE1);
    gl.texSubImage2D(
      gl.TEXTURE_2D,
      0,
      0,
      0,
      PALETTE_ROW * 3,
      this.paletteRows,
      gl.RGBA,
      gl.FLOAT,
      this.texels,
    );
    gl.activeTexture(gl.TEXTURE0);
  }

  /** The meshes flattened onto the ground. The stencil lets each pixel darken once. */
  drawShadow(uniforms) {
    const gl = this.gl;
    this.programs.shadow.use({ ...uniforms, palette: { unit: 1 } });
    gl.enable(gl.STENCIL_TEST);
    gl.stencilFunc(gl.EQUAL, 0, 0xff);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.INCR);
    for (const { mesh, geometry } of this.parts) if (mesh.isShown) drawGeometry(gl, geometry);
    gl.disable(gl.STENCIL_TEST);
  }

  draw(uniforms) {
    const gl = this.gl;
    this.programs.body.use({ ...uniforms, image: { unit: 0 }, palette: { unit: 1 } });
    for (const { mesh, blends, geometry, texture, sampler } of this.parts) {
      if (!mesh.isShown) continue;
      const material = mesh.material;
      gl[material.is_double_sided ? "disable" : "enable"](gl.CULL_FACE);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.bindSampler(0, sampler);
      this.programs.body.use({
        factor: material.colour,
        blends,
        lit: material.is_unlit ? 0 : 1,
        cutoff: material.alpha_mode === "MASK" ? material.alpha_cutoff : blends ? 0.02 : -1,
      });
      drawGeometry(gl, geometry);
    }
  }
}
