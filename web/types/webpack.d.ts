import type { WebpackPluginInstance } from "webpack";
import type { Options } from "./index.js";

export default function glslopt(options?: Options): WebpackPluginInstance;
