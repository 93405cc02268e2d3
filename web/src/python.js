// Starting glslopt on Pyodide, in Node and in a browser.

/**
 * @param {import("pyodide").PyodideInterface} pyodide
 * @param {Uint8Array} archive a zip file or a wheel
 */
export function install(pyodide, archive) {
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(archive, "zip", { extractDir });
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}

/**
 * The function that answers a line of JSON, as `glslopt serve` does.
 * @param {import("pyodide").PyodideInterface} pyodide
 * @returns {(request: string) => string}
 */
export function answerer(pyodide) {
  pyodide.runPython("import gc; gc.set_threshold(500_000, 50, 50)");
  return pyodide.runPython("from glslopt.driver.serving.requests import answer; answer");
}
