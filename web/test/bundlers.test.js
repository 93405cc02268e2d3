import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import glslopt from "glslopt";
import { BUNDLERS, makeApp, quoted, run, WHOLE } from "./apps.js";

const MINIFIED = /^[^\n]*time;void main\(\)\{gl_FragColor=vec4\(time[^;]*;\}$/;
const NEEDLE = "vec4 tint = vec4( twice( time ) );";
const APP = {
  "main.js": `import file from "./shaders/glow.frag";
import { library } from "./node_modules/engine/index.js";
import { patch } from "./patch.js";
const order = [];
const hole = (value) => (order.push(value), value);
const holes = \`// é 😀
  float a = \${hole(1)}.0;   // first
  float b = \${hole("a")};
\`;
const broken = \`precision mediump float;
  void main() {
    gl_FragColor = vec4( missing );
  }\`;
report({ file, holes, order, broken, patched: patch(library), last: Math.hypot });`,
  "patch.js": `export const patch = (text) => text;`,
  "shaders/glow.frag": WHOLE.replace(/float twice.*/, '#include "lib/twice.glsl"\n'.repeat(2)),
  "shaders/lib/twice.glsl":
    '#pragma once\n#include "chunks/two.glsl"\nfloat twice(float x) { return x * TWO; }',
  "node_modules/chunks/two.glsl": "#define TWO 2.0",
  "node_modules/engine/index.js": `export const library = ${quoted(WHOLE)};`,
};

for (const [name, build] of Object.entries(BUNDLERS)) {
  test(`${name} shortens files and literals, maps them, and warns at the line`, async () => {
    const root = makeApp(APP);
    const { code, map, warnings } = await build(root, { libraries: true });
    const { file, holes, order, patched } = run(code);
    assert.match(file, MINIFIED);
    assert.match(patched, MINIFIED);
    assert.equal(holes, "\nfloat a=1.0;\nfloat b=a;\n");
    assert.deepEqual(order, [1, "a"]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /main\.js:12:26: .*missing/);

    const lines = code.slice(0, code.indexOf("Math.hypot")).split("\n");
    const place = { line: lines.length, column: lines.at(-1).length };
    const { source, line, column } = originalPositionFor(new TraceMap(map), place);
    assert.deepEqual([source.split("/").at(-1), line, column], ["main.js", 14, 68]);

    // A patch in a module that comes later undoes what was done, and cached, for the library.
    const patch = `export const patch = (text) => text.replace(${quoted(NEEDLE)}, "PATCHED");`;
    makeApp({ "patch.js": patch }, root);
    const again = run((await build(root, { libraries: true })).code);
    assert.match(again.patched, /float twice\(float amount\)\{.*PATCHED/s);
  });
}

for (const name of ["vite", "esbuild"])
  test(`${name} takes TypeScript, and warns at the line that was written`, async () => {
    const root = makeApp({
      "main.ts": `interface Unused {\n  a: "float  x = 1.0;";\n}\ndeclare function report(_: unknown): void;
const whole: string = \`${WHOLE}\` as const;
report([whole, \`#version 300 es\nvoid main() { oops; }\`]);`,
    });
    const { code, warnings } = await BUNDLERS[name](root, {}, "main.ts");
    assert.match(run(code)[0], MINIFIED);
    assert.match(warnings.join(), /main\.ts:13:15: .*oops/);
  });

test("a file that webpack is told to load as text is not made a module twice", async () => {
  const root = makeApp({ "main.js": 'import text from "./a.fs"; report(text);', "a.fs": WHOLE });
  assert.equal(run((await BUNDLERS.webpack(root)).code), WHOLE);
});

test("Vite's development server watches includes", async () => {
  const { createServer } = await import("vite");
  const root = makeApp(APP);
  const server = { middlewareMode: true, ws: false, watch: null };
  const dev = await createServer({ root, server, logLevel: "silent", plugins: [glslopt()] });
  try {
    await dev.transformRequest("/main.js");
    assert.match((await dev.transformRequest("/shaders/glow.frag")).code, /x \* TWO/);
    const included = join(root, "shaders/lib/twice.glsl");
    fs.writeFileSync(included, "float twice(float x) { return x + x; }");
    dev.moduleGraph.onFileChange(included);
    assert.match((await dev.transformRequest("/shaders/glow.frag")).code, /x \+ x/);
  } finally {
    await dev.close();
  }
});

test("a patch in one chunk protects a shader in another", async () => {
  const { rollup } = await import("rollup");
  const root = makeApp({
    "main.js": `import("./late.js").then(({ text }) => report(text.replace(${quoted(NEEDLE)}, "")));`,
    "late.js": `export const text = ${quoted(WHOLE)};`,
  });
  const bundle = await rollup({
    input: join(root, "main.js"),
    plugins: [glslopt({ cacheDir: false })],
  });
  const [, late] = (await bundle.generate({})).output;
  assert.ok(late.code.includes(NEEDLE) && !late.code.includes("why not"));
  await bundle.close();
});
