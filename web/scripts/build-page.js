// Makes build/page, which any static server can serve. bundle-python.js runs first.
import fs from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const outdir = "build/page";
const pyodide = (/** @type {string} */ names) =>
  names.split(" ").map((name) => `node_modules/pyodide/${name}`);
const fetched = [
  "build/glslopt.zip",
  "build/numpy.zip",
  ...pyodide("pyodide.asm.wasm python_stdlib.zip pyodide-lock.json"),
];
const others = ["page/index.html", "page/style.css", ...pyodide("pyodide.mjs pyodide.asm.mjs")];

fs.rmSync(outdir, { recursive: true, force: true });
fs.mkdirSync(outdir);
for (const file of [...fetched, ...others]) fs.copyFileSync(file, `${outdir}/${basename(file)}`);
const sizes = Object.fromEntries(fetched.map((file) => [basename(file), fs.statSync(file).size]));
await build({
  entryPoints: ["page/main.js", "page/worker.js"],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".frag": "text", ".comp": "text" },
  define: { "globalThis.FILE_SIZES": JSON.stringify(sizes) },
});
console.log(`The page is in web/${outdir}.`);
