// Only type-checked: the declarations as a user's configuration sees them.
import type { BuildOptions } from "esbuild";
import glslopt from "glslopt";
import forEsbuild from "glslopt/esbuild";
import forWebpack from "glslopt/webpack";
import type { RollupOptions } from "rollup";
import type { UserConfig } from "vite";
import type { Configuration } from "webpack";

export const vite: UserConfig = { plugins: [glslopt({ host: "threejs", libraries: false })] };
export const rollup: RollupOptions = { plugins: [glslopt()] };
export const esbuild: BuildOptions = { plugins: [forEsbuild({ exclude: /vendor/ })] };
export const webpack: Configuration = { plugins: [forWebpack({ cacheDir: false })] };
// @ts-expect-error: it is true or false
glslopt({ libraries: "yes" });
