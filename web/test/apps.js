// Small apps on disk, built with each bundler and then run.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { runInNewContext } from "node:vm";

const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "glslopt-")));
after(() => fs.rmSync(home, { recursive: true, force: true }));

export const WHOLE = `precision mediump float;
uniform float time;
float twice(float amount) { return amount * 2.0; } // why not
void main() {
  vec4 tint = vec4( twice( time ) );
  gl_FragColor = tint;
}`;

/** A literal. */
export const quoted = JSON.stringify;

export function makeApp(files, root = fs.mkdtempSync(join(home, "app-"))) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), text);
  }
  return root;
}

/** What the code passes to `report`. */
export function run(code) {
  let reported;
  runInNewContext(code, { report: (value) => (reported = JSON.parse(JSON.stringify(value))) });
  return reported;
}

export const node = (cwd, words, env = process.env) =>
  execFileSync(process.execPath, words, { cwd, env, encoding: "utf8" });

/** Each gives the bundle's code, its source map and the warnings. */
export const BUNDLERS = {
  async rollup(root, options, entry = "main.js") {
    const [{ rollup }, { default: glslopt }] = [await import("rollup"), await import("glslopt")];
    const warnings = [];
    const bundle = await rollup({
      input: join(root, entry),
      plugins: [glslopt({ cacheDir: join(root, "cache"), ...options })],
      onwarn: ({ message }) => warnings.push(message),
    });
    const [{ code, map }] = (await bundle.generate({ format: "iife", sourcemap: true })).output;
    await bundle.close();
    return { code, map, warnings };
  },

  async vite(root, options, entry = "main.js") {
    const [{ build }, { default: glslopt }] = [await import("vite"), await import("glslopt")];
    const warnings = [];
    const { output } = await build({
      root,
      configFile: false,
      logLevel: "silent",
      plugins: [glslopt(options)],
      build: {
        write: false,
        sourcemap: true,
        rolldownOptions: {
          input: join(root, entry),
          onwarn: ({ message, plugin }) => plugin === "glslopt" && warnings.push(message),
        },
      },
    });
    return { code: output[0].code, map: output[0].map, warnings };
  },

  async esbuild(root, options, entry = "main.js") {
    const { build } = await import("esbuild");
    const { default: glslopt } = await import("glslopt/esbuild");
    const { outputFiles, warnings } = await build({
      absWorkingDir: root,
      entryPoints: [entry],
      outdir: "dist",
      bundle: true,
      write: false,
      sourcemap: true,
      logLevel: "silent",
      plugins: [glslopt(options)],
    });
    const [map, code] = outputFiles.map(({ text }) => text);
    return { code, map, warnings: warnings.map(({ text }) => text) };
  },

  async webpack(root, options) {
    const { default: webpack } = await import("webpack");
    const { default: glslopt } = await import("glslopt/webpack");
    const config = {
      context: root,
      entry: "./main.js",
      mode: "production",
      devtool: "source-map",
      output: { path: join(root, "dist") },
      optimization: { minimize: false },
      cache: { type: "filesystem", cacheDirectory: join(root, "cache") },
      module: { rules: [{ test: /\.fs$/, type: "asset/source" }] },
      plugins: [glslopt(options)],
    };
    const stats = await new Promise((done, fail) =>
      webpack(config, (error, stats) => (error ? fail(error) : done(stats))),
    );
    if (stats.hasErrors()) throw new Error(stats.toString());
    const [code, map] = ["main.js", "main.js.map"].map((name) =>
      fs.readFileSync(join(root, "dist", name), "utf8"),
    );
    return { code, map, warnings: stats.compilation.warnings.map(({ message }) => message) };
  },
};
