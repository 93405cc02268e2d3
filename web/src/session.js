// One plugin's options, server and cache.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Cache, digest } from "./cache.js";
import { findPrograms, startServer } from "./server.js";

/** @typedef {import("../types/index.js").Options} Options */

const FOR_PYTHON = {
  host: "host",
  fastMath: "fast_math",
  keepComments: "keep_comments",
  legalComments: "legal_comments",
};
const OPTIONS = [...Object.keys(FOR_PYTHON), "libraries", "exclude", "cacheDir", "command"];

/** @param {string} id */
export const isLibrary = (id) => /[\\/]node_modules[\\/]/.test(id);

export class Session {
  root = process.cwd();
  /** The files that each shader file was made from. @type {Map<string, string[]>} */
  shaderFiles = new Map();
  /** @type {Cache | undefined} */
  #cache;
  /** @type {Promise<import("./server.js").Server> | undefined} */
  #server;
  #pluginStamp = "";
  #pythonStamp = "";

  /** @param {Options} options */
  constructor(options = {}) {
    const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
    if (unknown)
      throw new Error(`glslopt: unknown option ${unknown}; choose from ${OPTIONS.join(", ")}`);
    this.options = options;
    this.excluded = [options.exclude ?? []].flat();
    if (!this.excluded.every((each) => each instanceof RegExp))
      throw new Error("glslopt: exclude takes regular expressions");
  }

  /** @param {string} id */
  mayChange(id) {
    const path = id.replaceAll("\\", "/");
    if (this.excluded.some((pattern) => path.search(pattern) >= 0)) return false;
    return Boolean(this.options.libraries) || !isLibrary(id);
  }

  /** What a library's shaders are compiled by is not the app's to say. @param {string} id */
  pythonOptions(id) {
    const given = Object.entries({ ...this.options, ...(isLibrary(id) && { host: undefined }) });
    const names = /** @type {Record<string, string>} */ (FOR_PYTHON);
    return Object.fromEntries(given.flatMap(([k, v]) => (names[k] && v ? [[names[k], v]] : [])));
  }

  /**
   * @template T
   * @param {string} question
   * @param {() => T | Promise<T>} compute
   */
  remember(question, compute) {
    this.#cache ??= new Cache(
      this.options.cacheDir ?? join(this.root, "node_modules", ".cache", "glslopt"),
    );
    const here = new URL(".", import.meta.url);
    this.#pluginStamp ||= digest(
      readdirSync(here)
        .map((name) => readFileSync(new URL(name, here), "utf8"))
        .join(),
    );
    return this.#cache.get(this.#pluginStamp + question, compute);
  }

  /**
   * @param {object} request
   * @returns {Promise<any>}
   */
  ask(request) {
    this.#pythonStamp ||= [
      ...findPrograms(this.options.command).map(({ file }) => file),
      ...[this.options.host ?? []].flat().filter(existsSync),
    ]
      .map((file) => `${file} ${statSync(file).mtimeMs} ${statSync(file).size}`)
      .join();
    return this.remember(this.#pythonStamp + JSON.stringify(request), async () => {
      this.#server ??= startServer(findPrograms(this.options.command));
      const started = this.#server;
      const answer = await started
        .then((server) => server.ask(request))
        .catch((error) => {
          // While files are watched, the next build gets another server.
          if (this.#server === started) this.#server = undefined;
          throw error;
        });
      if (answer.kind === "request") throw new Error(`glslopt: ${answer.error}`);
      return answer;
    });
  }

  /** @param {(message: string) => void} warn */
  save(warn) {
    const complaint = this.#cache?.save();
    if (complaint) warn(complaint);
  }

  /** A later request starts another server. */
  async close() {
    const server = this.#server;
    this.#server = undefined;
    this.#pythonStamp = "";
    (await server?.catch(() => undefined))?.close();
  }
}
