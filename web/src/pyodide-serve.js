// `glslopt serve` for a machine with no Python: node pyodide-serve.js ARCHIVE
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { loadPyodide } from "pyodide";
import { answerer, install } from "./python.js";

const pyodide = await loadPyodide({ stdout: console.error });
install(pyodide, new Uint8Array(readFileSync(process.argv[2])));
const answer = answerer(pyodide);
// A host may be named by its file.
pyodide.mountNodeFS("/project", process.cwd());
pyodide.FS.chdir("/project");
for await (const line of createInterface({ input: process.stdin })) console.log(answer(line));
