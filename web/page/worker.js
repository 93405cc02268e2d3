// Runs glslopt on Pyodide, away from the page's thread.
import { answerer, install } from "../src/python.js";

/** The size of each file that is fetched, which the build fills in. */
const sizes = /** @type {Record<string, number>} */ (/** @type {any} */ (globalThis).FILE_SIZES);
const plainFetch = fetch;
let [loaded, total] = [0, 0];

// Pyodide fetches its own files, and tells nothing of how far it is.
globalThis.fetch = async (resource, options) => {
  const response = await plainFetch(resource, options);
  if (!response.ok || !response.body) throw new Error(`${response.url}: ${response.status}`);
  const counter = new TransformStream({
    transform(bytes, stream) {
      loaded += bytes.length;
      postMessage({ progress: loaded / total });
      stream.enqueue(bytes);
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: response.headers });
};

/** @param {string} name */
const download = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());

async function start() {
  for (const [name, size] of Object.entries(sizes)) if (name !== "numpy.zip") total += size;
  const { loadPyodide } = await import(new URL("pyodide.mjs", import.meta.url).href);
  const [pyodide, archive] = await Promise.all([loadPyodide(), download("glslopt.zip")]);
  install(pyodide, archive);
  return { pyodide, answer: answerer(pyodide) };
}

const started = start();
let hasNumpy = false;

// The page sends the next request only when this one is answered.
addEventListener("message", async ({ data: request }) => {
  try {
    const { pyodide, answer } = await started;
    if (request.options?.verify && !hasNumpy) {
      [loaded, total] = [0, sizes["numpy.zip"]];
      install(pyodide, await download("numpy.zip"));
      hasNumpy = true;
    }
    postMessage({ answer: JSON.parse(answer(JSON.stringify(request))) });
  } catch (error) {
    postMessage({ failure: String(error) });
  }
});
