export interface Options {
  /**
   * What compiles the app's own shaders, such as `"threejs"`, so that those which rely on it can be
   * optimized fully. A name or a file, as for `glslopt --host`.
   */
  host?: string | string[];
  /** Also shorten the shaders in `node_modules`. Default: false. */
  libraries?: boolean;
  /** Modules whose path matches keep their shaders as written. */
  exclude?: RegExp | RegExp[];
  /** Also make rewrites that change rounding. Default: false. */
  fastMath?: boolean;
  /** Comments that match one of these Python regular expressions stay. */
  keepComments?: string[];
  /** Whether licence comments stay. Default: `"inline"`. */
  legalComments?: "inline" | "none";
  /** Where results are kept between builds. Default: `node_modules/.cache/glslopt`. */
  cacheDir?: string | false;
  /** The program to run. Default: `glslopt` on the PATH, else (or with false) the package's own. */
  command?: string | false;
}

/** A plugin for Vite and Rollup. */
export default function glslopt(options?: Options): { name: string };
