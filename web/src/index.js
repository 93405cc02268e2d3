// The plugin for Vite and Rollup. It needs no other package until it makes a source map.
import { applyEdits } from "./edits.js";
import { describe } from "./places.js";
import { plan } from "./plan.js";
import { Session } from "./session.js";
import { isModule, SHADER_FILE, shaderModule } from "./shader-files.js";

/**
 * @param {import("../types/index.js").Options} [options]
 * @returns {import("vite").Plugin}
 */
export default function glslopt(options) {
  const session = new Session(options);
  /** The edits of each chunk, for each output that is being written. */
  const plans = new WeakMap();

  return {
    name: "glslopt",
    enforce: "post", // after any other plugin that loads shader files

    configResolved(config) {
      session.root = config.root;
    },

    transform: {
      filter: { id: SHADER_FILE },
      async handler(source, id) {
        if (!SHADER_FILE.test(id) || isModule(source)) return null;
        const code = await shaderModule(session, source, id, {
          watch: (file) => this.addWatchFile(file),
          resolve: async (name, importer) => (await this.resolve(name, importer))?.id,
          warn: (warning) => this.warn(describe(warning)),
        });
        return { code, map: { mappings: "" }, moduleType: "js" };
      },
    },

    // Literals wait until here, where every module that may patch a shader is known, unused code
    // is gone, and TypeScript or any other language has become JavaScript.
    renderChunk: {
      order: "pre",
      async handler(code, chunk, output, { chunks }) {
        const key = Object.values(chunks)[0];
        if (!plans.has(key)) {
          const modules = Object.values(chunks).flatMap(({ fileName, modules }) =>
            Object.entries(modules).map(([id, { code }]) => ({ id, code: code ?? "", fileName })),
          );
          const parse = (/** @type {string} */ text) => this.parse(text);
          plans.set(
            key,
            plan(session, modules, parse, (warning) => this.warn(describe(warning))),
          );
        }
        const edits = [];
        const taken = new Set();
        for (const [module, own] of await plans.get(key)) {
          if (module.fileName !== chunk.fileName) continue;
          const offset = code.indexOf(module.code);
          if (offset < 0)
            this.warn(`${module.id}: another plugin changed it, so it stays as it is`);
          if (offset < 0 || taken.has(offset)) continue;
          taken.add(offset);
          for (const edit of own)
            edits.push({ ...edit, start: edit.start + offset, end: edit.end + offset });
        }
        return applyEdits(code, edits, Boolean(output.sourcemap));
      },
    },

    generateBundle() {
      session.save((message) => this.warn(message));
    },

    async closeBundle() {
      session.save((message) => this.warn(message));
      if (!this.meta.watchMode) await session.close();
    },

    closeWatcher: () => session.close(),
  };
}
