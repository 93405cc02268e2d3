// What the plugins for esbuild and webpack share. Neither lets a plugin edit its output with source
// maps, so they first see every module, then make a plan, and then transform the modules.
import { parseSync } from "oxc-parser";
import { applyEdits } from "./edits.js";
import { describe } from "./places.js";
import { plan } from "./plan.js";
import { Session } from "./session.js";
import { isModule, SHADER_FILE, shaderModule } from "./shader-files.js";

export const SCRIPT = /\.[cm]?[jt]sx?$/;

export class Rewriter {
  /** @type {Map<string, { code: string, edits: import("./edits.js").Edit[] }>} */
  planned = new Map();

  /** @param {import("../types/index.js").Options} [options] */
  constructor(options) {
    this.session = new Session(options);
  }

  /**
   * @param {import("./plan.js").Module[]} modules
   * @param {(message: string) => void} warn
   */
  async plan(modules, warn) {
    const edits = await plan(this.session, modules, parse, (warning) => warn(describe(warning)));
    this.planned = new Map([...edits].map(([{ id, code }, edits]) => [id, { code, edits }]));
    this.session.save(warn);
  }

  /**
   * @param {string} source
   * @param {string} id
   * @param {import("./shader-files.js").Bundler} bundler
   */
  async toModule(source, id, bundler) {
    const isText = SHADER_FILE.test(id) && !isModule(source);
    return isText ? shaderModule(this.session, source, id, bundler) : source;
  }

  /**
   * @param {import("unplugin").UnpluginBuildContext & import("unplugin").UnpluginContext} context
   * @param {string} source
   * @param {string} id
   */
  async transform(context, source, id) {
    const code = await this.toModule(source, id, {
      watch: (file) => context.addWatchFile(file),
      warn: (warning) => context.warn(describe(warning)),
    });
    const planned = this.planned.get(id);
    const edits = planned?.code === code ? planned.edits : [];
    if (code === source) return applyEdits(code, edits, true, id);
    return (await applyEdits(code, edits, false))?.code ?? code;
  }
}

/**
 * @param {string} code
 * @param {string} id
 */
function parse(code, id) {
  const lang = /\.[cm]?ts$/.test(id) ? "ts" : id.endsWith(".tsx") ? "tsx" : "jsx";
  const { program, errors } = parseSync(id, code, { lang, preserveParens: false });
  if (errors.length && !program.body.length) throw new Error(errors[0].message);
  return program;
}
