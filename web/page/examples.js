import archipelago from "../../corpus/demos/archipelago.frag";
import metaballs from "../../corpus/metaballs.frag";
import particles from "../../corpus/particles.comp";
import pbr from "../../corpus/pbr.frag";
import toon from "../../corpus/threejs/toon.frag";
import rings from "./examples/rings.frag";
import tunnel from "./examples/tunnel.frag";

/** @type {Record<string, import("./links.js").State>} */
export const EXAMPLES = {
  Rings: { source: rings, options: { minify: true } },
  "Tunnel (Shadertoy)": { source: tunnel, options: { minify: true } },
  "Metaballs (WebGL 1, #ifdefs)": {
    source: metaballs,
    options: { keep_ifdefs: true, webgl: true },
  },
  "Archipelago (a long demo)": { source: archipelago, options: { minify: true } },
  "Toon (three.js)": { source: toon, options: { host: "threejs", stage: "frag" } },
  "PBR (desktop)": { source: pbr, options: {} },
  "Particles (compute)": { source: particles, options: {} },
};
