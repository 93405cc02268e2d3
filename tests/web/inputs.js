// Made-up inputs that depend only on a name, so that two versions of a shader get the same ones.

export const SIZE = 48;

export function numbersFor(name, count, low = 0.2, high = 0.9) {
  let state = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65521, 7) + 1;
  return Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return low + ((high - low) * (state % 1000)) / 1000;
  });
}

export const texelsFor = name => new Uint8Array(numbersFor(name, 8 * 8 * 4, 0, 256));

// The name in the source, for one that may have been shortened.
export function originalOf(name, scene) {
  const originals = new Map(Object.entries(scene.names).map(([old, short]) => [short, old]));
  return name.replace(/[A-Za-z_]\w*/g, word => originals.get(word) ?? word);
}

export function pixelsOf(gl) {
  const pixels = new Uint8Array(SIZE * SIZE * 4);
  gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const error = gl.getError();
  if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
  return pixels;
}
