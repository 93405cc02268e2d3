// A quad in plain WebGL 1 or 2. `scene.values` overrides the made-up inputs, by name.

import { SIZE, numbersFor, originalOf, pixelsOf, texelsFor } from "./inputs.js";

const contexts = {};
const SETTERS = {
  FLOAT: ["1fv", 1], FLOAT_VEC2: ["2fv", 2], FLOAT_VEC3: ["3fv", 3], FLOAT_VEC4: ["4fv", 4],
  INT: ["1iv", 1], BOOL: ["1iv", 1], UNSIGNED_INT: ["1uiv", 1],
  FLOAT_MAT3: ["Matrix3fv", 9], FLOAT_MAT4: ["Matrix4fv", 16],
};

export function draw(scene) {
  const gl = (contexts[scene.api] ??= newContext(scene.api));
  const program = linked(gl, scene);
  gl.useProgram(program);
  setUniforms(gl, program, scene);
  setBlocks(gl, program, scene);
  setAttributes(gl, program, scene);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  return pixelsOf(gl);
}

function newContext(api) {
  const gl = new OffscreenCanvas(SIZE, SIZE).getContext(api, { antialias: false });
  if (!gl) throw new Error(`this browser gives no ${api} context`);
  gl.getExtension("OES_standard_derivatives");
  return gl;
}

function linked(gl, scene) {
  const program = gl.createProgram();
  for (const [stage, text] of [[gl.VERTEX_SHADER, scene.vert], [gl.FRAGMENT_SHADER, scene.frag]]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  return program;
}

function setUniforms(gl, program, scene) {
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
    const { name: written, type, size } = gl.getActiveUniform(program, index);
    const name = originalOf(written, scene), place = gl.getUniformLocation(program, written);
    if (!place) continue; // a member of a block
    if (type === gl.SAMPLER_2D || type === gl.SAMPLER_CUBE) {
      gl.activeTexture(gl.TEXTURE0 + index);
      bindTexture(gl, name, type === gl.SAMPLER_CUBE);
      gl.uniform1i(place, index);
      continue;
    }
    const [suffix, count] = Object.entries(SETTERS).find(([key]) => gl[key] === type)[1];
    if (suffix.startsWith("Matrix")) {
      const step = Math.sqrt(count) + 1;
      const nearIdentity = numbersFor(name, count, -0.05, 0.05).map((x, at) => x + (at % step === 0));
      gl[`uniform${suffix}`](place, false, scene.values[name] ?? nearIdentity);
    } else {
      const range = suffix.endsWith("fv") ? [] : [1, 2];
      gl[`uniform${suffix}`](place, scene.values[name] ?? numbersFor(name, count * size, ...range));
    }
  }
}

function bindTexture(gl, name, isCube) {
  const target = isCube ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
  gl.bindTexture(target, gl.createTexture());
  for (let face = 0; face < (isCube ? 6 : 1); face++) {
    const image = isCube ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
    gl.texImage2D(image, 0, gl.RGBA, 8, 8, 0, gl.RGBA, gl.UNSIGNED_BYTE, texelsFor(name + face));
  }
  gl.generateMipmap(target);
}

function setBlocks(gl, program, scene) {
  const count = gl.ACTIVE_UNIFORM_BLOCKS ? gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS) : 0;
  for (let index = 0; index < count; index++) {
    const name = originalOf(gl.getActiveUniformBlockName(program, index), scene);
    const length = gl.getActiveUniformBlockParameter(program, index, gl.UNIFORM_BLOCK_DATA_SIZE) / 4;
    const repeated = scene.values[name] ?? numbersFor(name, length);
    const data = Float32Array.from({ length }, (_, at) => repeated[at % repeated.length]);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, index, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, data, gl.STATIC_DRAW);
    gl.uniformBlockBinding(program, index, index);
  }
}

function setAttributes(gl, program, scene) {
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_ATTRIBUTES); index++) {
    const { name: written, type } = gl.getActiveAttrib(program, index);
    const name = originalOf(written, scene), place = gl.getAttribLocation(program, written);
    const isWhole = type === gl.UNSIGNED_INT_VEC4;
    const values = scene.values[name] ?? numbersFor(name, 16, 0, isWhole ? 40 : 1);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new (isWhole ? Uint32Array : Float32Array)(values), gl.STATIC_DRAW);
    if (isWhole) gl.vertexAttribIPointer(place, 4, gl.UNSIGNED_INT, 0, 0);
    else gl.vertexAttribPointer(place, values.length / 4, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(place);
  }
}
