// What becomes of each kind of literal. One plugin, and so one Python, builds all the apps.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import glslopt from "glslopt";
import { rollup } from "rollup";
import { BUNDLERS, makeApp, quoted, run, WHOLE } from "./apps.js";

const plugin = glslopt({ cacheDir: false });
const warnings = [];
const PIECE = "vec3 a = vec3( 1.0 );\n  // note\n  vec3 b = a;\n";

async function built(main, files = {}) {
  warnings.length = 0;
  const bundle = await rollup({
    input: join(makeApp({ "main.js": main, ...files }), "main.js"),
    plugins: [plugin],
    onwarn: ({ message }) => warnings.push(message),
  });
  return run((await bundle.generate({ format: "iife" })).output[0].code);
}

/** WHOLE, after an app that has an engine with this code. */
const withEngine = (code, text = WHOLE) =>
  built(`import { use } from "./node_modules/e/i.js"; report(use(${quoted(text)}));`, {
    "node_modules/e/i.js": `export const use = (text) => { ${code} };`,
  });

test("sums, joined lines and plain tags are one text", async () => {
  const lines = WHOLE.split("\n");
  const terms = WHOLE.split(/(?<=\n)/).map((line) => quoted(line));
  const texts = await built(`const glsl = (strings) => strings.raw[0];
    report([${terms.join(" + ")}, ${quoted(lines)}.join("\\n"),
      glsl\`${WHOLE}\`, String.raw\`${WHOLE}\`]);`);
  for (const text of texts) assert.match(text, /time;void main/);
});

test("other terms and elements keep their meaning", async () => {
  const texts = await built(`let n = 1; report([
    n++ + n + ${quoted(`;\n${PIECE.replace("note", "other")}`)} + (n + 1) + (";\\n" + "float  c;"),
    [${quoted(PIECE)}, null, ...["x"], (${quoted(PIECE)}), "float  d;"].join("\\n")]);`);
  assert.equal(texts[0], "3;\nvec3 a=vec3(1.);vec3 b=a;\n3;\nfloat  c;");
  assert.match(texts[1], /^vec3 a.*\n\nx\nvec3 a.*float {1,2}d;$/s);
});

test("what JavaScript would read as its own stays text", async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is not meant to be filled in
  const licence = "/*! `a` ${b} \\n $ */";
  const spelled = licence.replace(/[`$\\]/g, "\\$&");
  const text = await built(`report(\`${spelled}\n${PIECE}\`);`);
  assert.ok(text.startsWith(licence) && !text.includes("note"));
});

test("keys, other tags, short lines and libraries stay", async () => {
  const texts = await built(
    `import { library } from "./node_modules/e/i.js"; const html = (strings) => strings[0];
    report([Object.keys({ ${quoted(PIECE)}: 1 })[0], html\`${PIECE}\`, library, "float  x = 1.0;"]);`,
    { "node_modules/e/i.js": `export const library = ${quoted(PIECE)};` },
  );
  assert.deepEqual(texts, [PIECE, PIECE, PIECE, "float  x = 1.0;"]);
});

const PATCHES = {
  "a string": 'text.replace("vec4( twice( time ) )", "PATCHED")',
  "a number": 'text.replace("2.0", "PATCHED")',
  "a comment": 'text.replace("// why not", "PATCHED")',
  "a variable":
    '((needle) => { const name = "twice( time"; return text.replace(name, needle); })("PATCHED")',
  "an expression": 'text.replace(/amount \\* [\\d.]+/, "PATCHED")',
  "an expression with a hole":
    'text.replace(new RegExp("tint = " + Date.name.slice(9) + "vec4"), "PATCHED")',
  "a table":
    'Object.entries({ "gl_FragColor = tint;": "PATCHED" }).reduce((t, [a, b]) => t.replace(a, b), text)',
  "split and join": 'text.split("return amount * ").join("PATCHED")',
};
for (const [name, patch] of Object.entries(PATCHES))
  test(`a patch by ${name} still matches`, async () => {
    const text = await built(`const text = ${quoted(WHOLE)}; report(${patch});`);
    assert.match(text, /PATCHED/);
    assert.doesNotMatch(text, /\n {2}/);
  });

test("a needle may cross a hole, or be a piece of GLSL itself", async () => {
  const texts = await built(`const swap = (text, a) => text.replace(a, "PATCHED"); let n = 3;
    report([\`${PIECE}float c = \${n++}.0 * 2.0;\`.replace("float c = 3.0 * 2.0;", "PATCHED"),
      swap(${quoted(`float  z;\n${PIECE}`)}, ${quoted(PIECE)})]);`);
  for (const text of texts) assert.match(text, /PATCHED/);
});

test("code that is spliced in finds the names that it uses", async () => {
  const text = await built(`const text = ${quoted(WHOLE)};
    report(text.slice(0, -1) + Date.name.slice(9).concat("gl_FragColor.a = tint.r; }"));`);
  assert.match(text, /vec4 tint=/);
});

test("a patched function keeps its local names, and a patched directive its spelling", async () => {
  const text = `#define HALF (0.5)\n#define SUM \\\n  1.0 + 2.0\nfloat other;
    float f(float x) {\n  float doubled = x * 2.0;\n  x += doubled * doubled;\n  return x;\n}`;
  const patched = await built(
    `report(${quoted(text)}.replace("return", "x = doubled; return").replace(/#define/g, "$&"));`,
  );
  assert.match(patched, /^#define HALF \(0\.5\)\n#define SUM \\\n {2}1\.0 \+ 2\.0\nfloat other/);
  assert.match(patched, /float doubled=/);
});

test("an engine's searches find what they found", async () => {
  const text = WHOLE.replace("time;", "time;\nuniform float gain;");
  const names = "return [...text.matchAll(/uniform \\w+ (\\w+);/g)].map((match) => match[1]);";
  assert.deepEqual(await withEngine(names, text), ["time", "gain"]);
  const lines = 'return text.split("\\n").filter((line) => line.startsWith("uniform")).length;';
  assert.equal(await withEngine(lines), 1);
  assert.equal(await withEngine('return text.split("uniform").length;', text), 3);
});

test("searches that do not depend on the spelling cost nothing", async () => {
  const code = 'return text.replace(/void\\s+main\\s*\\(/, "$&").replace(/\\s+|(WORD)?/, "$&");';
  assert.doesNotMatch(await withEngine(code), /twice/);
});

test("a library's search for directives, or for how a string starts, keeps no statement", async () => {
  const code = "return text || [/(ifdef|if)[ \\t]*(.+)\\n/, /^vec3 \\w+/, /^\\s*\\/\\/ HOOK/];";
  const text = await withEngine(code, `\n${PIECE}if ( a == b ) discard;\nb = a;\n// HOOK\n`);
  assert.match(text, /;if\(a==b\)discard;b=a;\n\/\/ HOOK/);
});

test("an expression that never ends on a shader does not hang the build", async () => {
  assert.doesNotMatch(await withEngine("return text || /(\\w+\\s*;?\\s*)+NEVER/;"), /twice/);
});

test("an engine may declare what is missing, so there is no warning", async () => {
  const broken = WHOLE.replace("( time )", "( clock )");
  await withEngine("return text;", broken);
  assert.equal(warnings.length, 1);
  await withEngine("globalThis.gl?.shaderSource(0, text); return text;", broken);
  assert.deepEqual(warnings, []);
});

test("an error in an include, and a missing include, are placed", async () => {
  const text = await built('import a from "./a.frag"; import b from "./b.vert"; report([a, b]);', {
    "a.frag": '#version 300 es\n#include "lib.glsl"\nvoid main() { f(); }',
    "lib.glsl":
      '\ufeff#ifndef LIB\r\n#define LIB\r\n#include "lib.glsl"\r\nvoid f() { oops; }\r\n#endif',
    "b.vert": '// first\n#include "chunkVS"\n#include <common>\nvoid main() {}',
  });
  assert.match(warnings.join("\n"), /lib\.glsl:4:12: .*oops/);
  assert.match(warnings.join("\n"), /b\.vert:2:10: cannot find "chunkVS"/);
  assert.match(text[1], /#include "chunkVS"\n#include <common>\n/);
});

test("host and exclude", async () => {
  const vertex = "void main() {\n  vec4 place = vec4(position, 1.0);\n  gl_Position = place;\n}";
  const root = makeApp({
    "main.js": `import { b } from "./shown.js"; report([${quoted(vertex)}, b]);`,
    "shown.js": `export const b = ${quoted(vertex)};`,
  });
  const { code } = await BUNDLERS.rollup(root, { host: "threejs", exclude: /shown/ });
  assert.deepEqual(run(code), ["void main(){gl_Position=vec4(position,1);}", vertex]);
  await assert.rejects(BUNDLERS.rollup(root, { host: "nothing" }), /nothing/);
  assert.throws(() => glslopt({ library: true }), /unknown option library/);
});

test("a search that runs away only once the spaces are gone does not stop the build", async () => {
  const text = `float total = ${"first + ".repeat(12)}second;\nvec3 color = vec3( total );\n`;
  const engine = String.raw`/total=(?:[\w+]+)+!/.test(location);`;
  const sent = await withEngine(`if (text === "") ${engine} return text;`, text);
  assert.match(sent, /total=first\+first/);
});
