// The plugin for esbuild.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { createEsbuildPlugin } from "unplugin";
import { SHADER_FILE } from "./shader-files.js";
import { Rewriter, SCRIPT } from "./unplugin.js";

/** @type {typeof import("../types/esbuild.js").default} */
export default function glslopt(options) {
  const rewriter = new Rewriter(options);
  const transformer = createEsbuildPlugin(() => ({
    name: "glslopt",
    transformInclude: (id) => SHADER_FILE.test(id) || rewriter.planned.has(id),
    transform(source, id) {
      return rewriter.transform(this, source, id);
    },
    esbuild: { onLoadFilter: new RegExp(`${SHADER_FILE.source}|${SCRIPT.source}`) },
  }))();

  return {
    name: "glslopt",
    setup(build) {
      rewriter.session.root = build.initialOptions.absWorkingDir ?? process.cwd();
      build.onStart(async () => {
        /** @type {{ text: string }[]} */
        const warnings = [];
        await rewriter.plan(await survey(build, rewriter), (text) => warnings.push({ text }));
        return { warnings };
      });
      build.onDispose(() => rewriter.session.close());
      return transformer.setup(build);
    },
  };
}

/**
 * The modules of the build, from a trial build that writes nothing.
 * @param {import("esbuild").PluginBuild} build
 * @param {Rewriter} rewriter
 */
async function survey({ esbuild, initialOptions }, rewriter) {
  const ignore = () => {};
  /** @type {import("esbuild").Plugin[]} */
  const plugins = (initialOptions.plugins ?? []).map(({ name, setup }) => ({
    name,
    setup: (trial) =>
      name === "glslopt"
        ? trial.onLoad({ filter: SHADER_FILE }, () => ({ contents: "", loader: "text" }))
        : setup({ ...trial, onEnd: ignore, onDispose: ignore }),
  }));
  const quiet = /** @type {const} */ ({ write: false, metafile: true, logLevel: "silent" });
  // If it fails, so will the real build, which says why.
  const trial = await esbuild.build({ ...initialOptions, ...quiet, plugins }).catch(ignore);
  if (!trial) return [];
  const modules = [];
  let isAllSeen = true;
  for (const name of Object.keys(trial.metafile.inputs)) {
    const id = resolve(rewriter.session.root, name);
    if (/\.(css|json)$/.test(id)) continue;
    try {
      if (!SCRIPT.test(id) && !SHADER_FILE.test(id)) throw new Error("another plugin loads it");
      const source = readFileSync(id, "utf8");
      modules.push({
        id,
        code: await rewriter.toModule(source, id, { watch: ignore, warn: ignore }),
      });
    } catch {
      isAllSeen = false;
    }
  }
  // What other plugins made, of a .vue file for example, may patch shaders too.
  for (const { path, text } of isAllSeen ? [] : trial.outputFiles)
    if (!/\.(css|map)$/.test(path)) modules.push({ id: path, code: text, isFixed: true });
  return modules;
}
