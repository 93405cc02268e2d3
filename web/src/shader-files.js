// An imported shader file becomes a module that exports its text, with its includes in place.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { lineOf } from "./places.js";

export const SHADER_FILE = /\.(glsl|vert|frag|vs|fs|vsh|fsh)$/;

/** Whether another plugin has made a module of the file already. @param {string} code */
export const isModule = (code) =>
  /^\s*(export|import)\b|\bexport default\b|\bmodule\.exports\b/m.test(code);

/**
 * @typedef {object} Bundler
 * @property {(file: string) => void} watch
 * @property {(name: string, importer: string) => Promise<string | undefined>} [resolve]
 * @property {(warning: import("./places.js").Warning) => void} warn
 */

/**
 * @param {import("./session.js").Session} session
 * @param {string} source
 * @param {string} id
 * @param {Bundler} bundler
 */
export async function shaderModule(session, source, id, bundler) {
  const read = new Set([id]);
  /** @type {(text: string, trail: string[]) => Promise<string>} */
  const expand = async (text, trail) => {
    const file = trail[0];
    const { parts, names, once } = await session.ask({ command: "includes", source: text });
    if (once && read.has(file) && trail.length > 1) return "";
    read.add(file);
    let whole = parts[0];
    for (const [at, name] of names.entries()) {
      const path = await find(name, file, bundler);
      if (path) {
        bundler.watch(path);
        // Only an include guard ends a cycle, and it leaves nothing of the second copy.
        if (!trail.includes(path))
          whole += `${await expand(readFileSync(path, "utf8"), [path, ...trail])}\n`;
      } else {
        // Some engines have chunks of their own by such names.
        whole += `#include "${name}"`;
        bundler.watch(resolve(dirname(file), name));
        const message = `cannot find "${name}", so its #include stays`;
        bundler.warn({ message, file, ...lineOf(text, [`"${name}"`]) });
      }
      whole += parts[at + 1];
    }
    return whole;
  };
  const text = await expand(source, [id]);
  session.shaderFiles.set(id, [...read]);
  return `export default ${JSON.stringify(text)};\n`;
}

/**
 * Beside the file, or else as an import would be found.
 * @param {string} name
 * @param {string} importer
 * @param {Bundler} bundler
 */
async function find(name, importer, bundler) {
  const ways = [
    () => resolve(dirname(importer), name.replaceAll("\\", "/")),
    () => bundler.resolve?.(name, importer),
    () => createRequire(importer).resolve(name),
  ];
  for (const way of ways) {
    try {
      const path = await way();
      if (path && statSync(path).isFile()) return realpathSync(path);
    } catch {
      // It is not there.
    }
  }
}
