// The plugin for webpack 5.
import { promisify } from "node:util";
import { createWebpackPlugin } from "unplugin";
import { SHADER_FILE } from "./shader-files.js";
import { Rewriter } from "./unplugin.js";

/** @type {typeof import("../types/webpack.js").default} */
export default function glslopt(options) {
  const rewriter = new Rewriter(options);
  /** @param {import("webpack").Module} module */
  const isScript = (module) => module.type.startsWith("javascript/");

  return createWebpackPlugin(() => ({
    name: "glslopt",
    enforce: "post",
    transformInclude: (id) => SHADER_FILE.test(id) || rewriter.session.mayChange(id),

    transform(source, id) {
      const { loaderContext } = /** @type {any} */ (this).getNativeBuildContext();
      if (!isScript(loaderContext._module)) return null;
      // A change in another module may undo the plan for this one.
      if (rewriter.planned.has(id)) loaderContext.cacheable(false);
      return rewriter.transform(this, source, id);
    },

    webpack(compiler) {
      rewriter.session.root = compiler.context;
      compiler.hooks.shutdown.tapPromise("glslopt", () => rewriter.session.close());
      if (compiler.options.mode === "development") return;
      compiler.hooks.thisCompilation.tap("glslopt", (compilation) => {
        rewriter.planned.clear();
        // Before webpack reads the modules' exports.
        compilation.hooks.finishModules.tapPromise({ name: "glslopt", stage: -1 }, async (all) => {
          const modules = [...all].filter(isScript).flatMap((module) => {
            const id = /** @type {import("webpack").NormalModule} */ (module).resource;
            const code = module.originalSource()?.source().toString();
            return id && code ? [{ id, code, module }] : [];
          });
          await rewriter.plan(modules, (message) =>
            compilation.warnings.push(new compiler.webpack.WebpackError(`glslopt: ${message}`)),
          );
          const rebuild = promisify(compilation.rebuildModule.bind(compilation));
          const changed = modules.filter(({ id }) => rewriter.planned.has(id));
          await Promise.all(changed.map(({ module }) => rebuild(module)));
        });
      });
    },
  }))();
}
