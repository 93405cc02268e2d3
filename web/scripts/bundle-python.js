// Makes build/glslopt.zip: glslopt and the packages that it needs, compiled for Pyodide's Python.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadPyodide, version } from "pyodide";

const root = fileURLToPath(new URL("../..", import.meta.url));
const build = join(root, "web", "build");
const REQUIREMENTS = ["attrs==26.1.0", "pyparsing==3.3.4", "numpy==2.6.0rc1"];
const WHEELS = join(build, `wheels-${REQUIREMENTS.join("-").replaceAll("==", "-")}`);
const FOR_PYODIDE = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"];

if (!fs.existsSync(WHEELS)) {
  const draft = `${WHEELS}.part`;
  const pip = ["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"];
  const python = process.platform === "win32" ? "python" : "python3";
  execFileSync(python, [...pip, ...FOR_PYODIDE, "--dest", draft, ...REQUIREMENTS], {
    stdio: ["ignore", 2, 2],
  });
  fs.renameSync(draft, WHEELS);
}
const wheel = (/** @type {string} */ name) =>
  join(WHEELS, fs.readdirSync(WHEELS).find((file) => file.startsWith(name)) ?? name);
// Only the page's Verify needs it, so it is an archive of its own.
fs.copyFileSync(wheel("numpy"), join(build, "numpy.zip"));

/** The files of the archive, by their paths in it. @type {Map<string, Buffer>} */
const files = new Map([["glslopt/LICENSE", fs.readFileSync(join(root, "LICENSE"))]]);
for (const [folder, home] of [
  ["glslopt", "glslopt"],
  ["passes", "glslopt/passes"],
])
  for (const name of fs
    .readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .sort()) {
    const path = join(root, folder, name);
    if (!/__pycache__|^testing/.test(name) && fs.statSync(path).isFile())
      files.set(`${home}/${name.replaceAll("\\", "/")}`, fs.readFileSync(path));
  }

const hash = createHash("sha256")
  .update(version)
  .update(fs.readFileSync(new URL(import.meta.url)));
for (const [name, data] of files) hash.update(name).update(data);
const [stamp, stampFile, archive] = [
  hash.digest("hex"),
  join(build, "stamp"),
  join(build, "glslopt.zip"),
];
if (![archive, stampFile].every(fs.existsSync) || fs.readFileSync(stampFile, "utf8") !== stamp) {
  const pyodide = await loadPyodide({ stdout: console.error });
  for (const name of ["attrs", "pyparsing"])
    pyodide.unpackArchive(new Uint8Array(fs.readFileSync(wheel(name))), "zip", {
      extractDir: "/all",
    });
  for (const [name, data] of files) {
    pyodide.FS.mkdirTree(`/all/${name.replace(/\/[^/]*$/, "")}`);
    pyodide.FS.writeFile(`/all/${name}`, data);
  }
  // Compiling at each start would take longer than most shaders do. With the compiled form
  // unchecked, the source can be an empty file, which code that lists modules still finds.
  pyodide.runPython(`
import compileall, pathlib, py_compile, shutil
mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
assert compileall.compile_dir("/all", quiet=1, invalidation_mode=mode)
for path in pathlib.Path("/all").rglob("*.py"):
    path.write_text("")
shutil.make_archive("/glslopt", "zip", "/all")`);
  fs.writeFileSync(`${archive}.part`, pyodide.FS.readFile("/glslopt.zip"));
  fs.renameSync(`${archive}.part`, archive);
  fs.writeFileSync(stampFile, stamp);
}
