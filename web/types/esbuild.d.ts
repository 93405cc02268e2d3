import type { Plugin } from "esbuild";
import type { Options } from "./index.js";

export default function glslopt(options?: Options): Plugin;
