// A shader and its options in the fragment of a link, which a browser sends to no server.

const MOST_BYTES = 4_000_000;

/** @typedef {{ source: string, options: Record<string, unknown> }} State */

/**
 * @param {BlobPart} data
 * @param {GenericTransformStream} stream
 */
const through = (data, stream) => new Blob([data]).stream().pipeThrough(stream);

/** @param {string} text */
export const gzipSize = async (text) =>
  (await new Response(through(text, new CompressionStream("gzip"))).blob()).size;

/** @param {State} state */
export async function encode(state) {
  const packed = through(JSON.stringify(state), new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Throws if the link is damaged.
 * @param {string} text
 * @returns {Promise<State>}
 */
export async function decode(text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) =>
    c.charCodeAt(0),
  );
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error("too long");
      stream.enqueue(chunk);
    },
  });
  const state = await new Response(
    through(bytes, new DecompressionStream("deflate")).pipeThrough(limit),
  ).json();
  if (typeof state.source !== "string") throw new Error("no shader");
  return { source: state.source, options: { ...state.options } };
}
