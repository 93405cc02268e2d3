// The `glslopt serve` process of a build.
import { spawn } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const OWN_COPY = fileURLToPath(new URL("../build/glslopt.zip", import.meta.url));
const ON_PYODIDE = fileURLToPath(new URL("pyodide-serve.js", import.meta.url));

/** @typedef {{ file: string, words: string[] }} Program `file` changes when glslopt does. */

/**
 * The ways to run glslopt, best first.
 * @param {string | false | undefined} command
 * @returns {Program[]}
 */
export function findPrograms(command) {
  const own = { file: OWN_COPY, words: [process.execPath, ON_PYODIDE, OWN_COPY] };
  const file = command === false ? undefined : findExecutable(command ?? "glslopt");
  const programs = file ? [{ file, words: [file, "serve"] }] : [];
  if (!command && existsSync(OWN_COPY)) programs.push(own);
  if (programs.length) return programs;
  throw new Error(
    command
      ? `glslopt: cannot find the command ${command}`
      : "glslopt is not on the PATH, and this package was not packed with its own copy. " +
          "Install glslopt with pip, or run `npm ci && npm run prepack` in the package's folder.",
  );
}

/** @param {string} name */
function findExecutable(name) {
  const folders = /[\\/]/.test(name) ? [""] : (process.env.PATH ?? "").split(delimiter);
  const suffixes = process.platform === "win32" ? [".exe", ""] : [""];
  return folders
    .flatMap((folder) => suffixes.map((suffix) => join(folder, name + suffix)))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
      } catch {
        return false;
      }
    });
}

/**
 * Starts the first program that answers: a glslopt on the PATH may be too old to serve.
 * @param {Program[]} programs
 * @returns {Promise<Server>}
 */
export async function startServer([program, ...others]) {
  const server = new Server(program.words);
  try {
    await server.ask({ command: "version" });
    return server;
  } catch (error) {
    if (!others.length) throw error;
    return startServer(others);
  }
}

export class Server {
  /** @type {{ resolve: (answer: any) => void, reject: (error: Error) => void }[]} */
  #waiting = [];
  /** @type {Error | undefined} */
  failure;
  #child;

  /** @param {string[]} words */
  constructor([file, ...words]) {
    this.#child = spawn(file, words, { windowsHide: true });
    let complaint = "";
    const fail = (/** @type {unknown} */ reason) => {
      this.failure ??= new Error(`glslopt: ${file} stopped (${reason})\n${complaint}`.trim());
      for (const { reject } of this.#waiting.splice(0)) reject(this.failure);
    };
    this.#child.stderr.on("data", (data) => {
      complaint = (complaint + data).slice(-2000);
    });
    this.#child.stdin.on("error", () => {}); // "close" follows, and says more
    this.#child.on("error", fail).on("close", (status, signal) => fail(signal ?? status));
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      try {
        const answer = JSON.parse(line);
        this.#waiting.shift()?.resolve(answer);
      } catch {
        fail(`it wrote ${line.slice(0, 200)}`);
        this.close();
      }
      this.#holdNode();
    });
  }

  /**
   * @param {object} request
   * @returns {Promise<any>}
   */
  ask(request) {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.#waiting.push({ resolve, reject });
      this.#holdNode();
      this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    });
  }

  close() {
    this.#child.stdin.end();
  }

  /** An idle server does not keep Node alive, and ends with it, when its input closes. */
  #holdNode() {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of /** @type {any[]} */ ([this.#child, stdin, stdout, stderr]))
      handle[this.#waiting.length ? "ref" : "unref"]?.();
  }
}
