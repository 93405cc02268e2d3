// node run.mjs PEER OUT FILE...   A file that the peer refuses gets no output.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";

const require = createRequire(import.meta.url);
const [peer, folder, ...files] = process.argv.slice(2);

async function spglsl(text, name) {
  const { valid, output } = await require("spglsl").spglslAngleCompile({
    mainSourceCode: text,
    language: name.endsWith(".vert") ? "Vertex" : "Fragment",
    compileMode: "Optimize",
    minify: true,
    mangle: true,
  });
  // It leaves out the line for GLSL ES 1.00, which every other tool's output has.
  return valid && (output.startsWith("#version") ? output : `#version 100\n${output}`);
}

async function webpack(text) {
  const { GlslMinify } = require("webpack-glsl-minify/build/minify.js");
  const minifier = new GlslMinify({ preserveUniforms: true, preserveDefines: true });
  return (await minifier.execute(text)).sourceCode;
}

for (const file of files) {
  const run = peer === "spglsl" ? spglsl : webpack;
  const code = await run(readFileSync(file, "utf8"), file).catch(() => null);
  if (code) writeFileSync(join(folder, basename(file)), code);
}
