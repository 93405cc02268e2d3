// How the package finds and runs glslopt.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { BUNDLERS, makeApp, node, quoted, run, WHOLE } from "./apps.js";

const web = fileURLToPath(new URL("..", import.meta.url));
const APP = { "main.js": `report([${quoted(WHOLE)}, ${quoted(WHOLE.replace("2.0", "3.0"))}]);` };

/** A `glslopt` in a folder of its own, that runs this shell code. */
function command(script) {
  const folder = makeApp({ glslopt: `#!/bin/sh\n${script}` });
  fs.chmodSync(join(folder, "glslopt"), 0o755);
  return { folder, file: join(folder, "glslopt") };
}

/** Builds as the manual says, with this folder as the package, and gives what the app reports. */
function buildWith(root, PATH) {
  const manual = fs.readFileSync(join(web, "../docs/web.md"), "utf8");
  makeApp(
    {
      ...APP,
      "vite.config.mjs": manual.match(/```js\n(.*?)```/s)[1],
      "index.html": '<script type="module" src="main.js"></script>',
    },
    root,
  );
  node(root, [join(web, "node_modules/vite/bin/vite.js"), "build"], { PATH });
  const [file] = fs.readdirSync(join(root, "dist/assets"));
  return fs.readFileSync(join(root, "dist/assets", file), "utf8");
}

test("one process serves a build, and none a build from the cache", async () => {
  const { file } = command('echo >> "$0.starts"; exec glslopt "$@"');
  const starts = () => fs.readFileSync(`${file}.starts`, "utf8").length;
  const root = makeApp(APP);
  const build = async () => (await BUNDLERS.rollup(root, { command: file })).code;
  const first = await build();
  assert.doesNotMatch(first, /twice/);
  assert.deepEqual([await build(), starts()], [first, 1]);

  const cache = join(root, "cache/results");
  fs.writeFileSync(cache, fs.readFileSync(cache, "utf8").replaceAll("vec4(", "vec3("));
  assert.deepEqual([await build(), starts()], [first, 2]);
  fs.appendFileSync(file, "\n# another release");
  assert.deepEqual([await build(), starts()], [first, 3]);
});

test("a cache that cannot be written is a warning", async () => {
  const root = makeApp(APP);
  const { code, warnings } = await BUNDLERS.rollup(root, { cacheDir: join(root, "main.js") });
  assert.doesNotMatch(run(code)[0], /twice/);
  assert.match(warnings.join(), /cannot write to the cache/);
});

test("a command that is missing or dies fails the build, and says why", async () => {
  const build = (command) => BUNDLERS.rollup(makeApp(APP), { command });
  await assert.rejects(build("./nowhere"), /cannot find the command/);
  await assert.rejects(
    build(command("echo out of memory >&2; exit 9").file),
    /stopped \(9\)\nout of memory/,
  );
});

test("a fresh clone works with nothing installed but glslopt", () => {
  const root = makeApp({});
  for (const name of ["package.json", "src"])
    fs.cpSync(join(web, name), join(root, "node_modules/glslopt", name), { recursive: true });
  assert.match(buildWith(root, process.env.PATH), /vec4\(time\*3\.\)/);
});

test("the packed package works with no Python, and with a glslopt too old to serve", () => {
  const root = makeApp({ "package.json": "{}" });
  const npm = (cwd, ...words) =>
    execFileSync("npm", [...words, "--silent", "--ignore-scripts"], { cwd, encoding: "utf8" });
  const tarball = npm(web, "pack", "--pack-destination", root).trim();
  npm(root, "install", "--prefer-offline", "--no-audit", `./${tarball}`);
  const { folder } = command("echo 'serve: no such file' >&2; exit 1");
  assert.match(buildWith(root, folder), /vec4\(time\*3\.\)/);
});
