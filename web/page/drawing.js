// Drawing a fragment shader in WebGL, with made-up values for its uniforms.

const SIZE = 256;

/** @type {WebGL2RenderingContext | null | undefined} */
let context;

function start() {
  const gl = new OffscreenCanvas(SIZE, SIZE).getContext("webgl2", {
    alpha: false,
    antialias: false,
  });
  if (!gl) return null;
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
  const texels = Uint8Array.from({ length: 16 * 16 * 4 }, (_, at) => {
    const [x, y] = [(at >> 2) & 15, at >> 6];
    return [x * 17, y * 17, (x ^ y) & 2 ? 230 : 40, 255][at & 3];
  });
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 16, 16, 0, gl.RGBA, gl.UNSIGNED_BYTE, texels);
  gl.generateMipmap(gl.TEXTURE_2D);
  return gl;
}

/**
 * Gives the pixels. Throws with what WebGL said against the shader.
 * @param {HTMLCanvasElement} canvas
 * @param {string} vertex
 * @param {string} fragment
 */
export function draw(canvas, vertex, fragment) {
  if (!context || context.isContextLost()) context = start();
  const gl = context;
  if (!gl) throw new Error("This browser has no WebGL 2.");
  const program = gl.createProgram();
  try {
    for (const [kind, text] of new Map([
      [gl.VERTEX_SHADER, vertex],
      [gl.FRAGMENT_SHADER, fragment],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      gl.deleteShader(shader); // when the program goes
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
        throw refusal(gl.getShaderInfoLog(shader));
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS))
      throw refusal(gl.getProgramInfoLog(program));
    gl.useProgram(program);
    for (let at = 0; at < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); at++)
      setUniform(gl, program, /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, at)));
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    if (gl.getError()) throw refusal("it needs buffers, textures or outputs that this page lacks.");
  } finally {
    gl.deleteProgram(program);
  }
  const flat = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  flat.drawImage(gl.canvas, 0, 0);
  return flat.getImageData(0, 0, SIZE, SIZE).data;
}

/** @param {string | null} log */
const refusal = (log) => new Error(`WebGL cannot draw it: ${log?.replaceAll("\0", "").trim()}`);

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {WebGLActiveInfo} uniform
 */
function setUniform(gl, program, { name, type, size }) {
  const place = gl.getUniformLocation(program, name);
  const value = /res|size|viewport/i.test(name) ? SIZE : /time/i.test(name) ? 2.5 : 0.6;
  /** @type {number[]} */
  const [vectors, matrices] = [
    [gl.FLOAT, gl.FLOAT_VEC2, gl.FLOAT_VEC3, gl.FLOAT_VEC4].indexOf(/** @type {any} */ (type)) + 1,
    [0, gl.FLOAT_MAT2, gl.FLOAT_MAT3, gl.FLOAT_MAT4].indexOf(type) + 1,
  ];
  const set = /** @type {any} */ (gl);
  if (type === gl.INT) gl.uniform1iv(place, Array(size).fill(3));
  else if (vectors) set[`uniform${vectors}fv`](place, Array(size * vectors).fill(value));
  else if (matrices) {
    const identity = Array.from({ length: matrices ** 2 }, (_, at) => +(at % (matrices + 1) === 0));
    set[`uniformMatrix${matrices}fv`](place, false, Array(size).fill(identity).flat());
  }
}

/**
 * @param {Uint8ClampedArray} before
 * @param {Uint8ClampedArray} after
 */
export function compare(before, after) {
  const most = before.reduce((most, value, at) => Math.max(most, Math.abs(value - after[at])), 0);
  return most ? `Pixels differ by at most ${most} in 255.` : "Every pixel is the same.";
}
