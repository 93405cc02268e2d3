// Choosing, with the whole bundle in view, the shortest form of each shader that is safe.
import { basename } from "node:path";
import { editsFor } from "./edits.js";
import { locate } from "./places.js";
import { HOLE, scan } from "./scan.js";
import { Searches } from "./searches.js";
import { isLibrary } from "./session.js";
import { SHADER_FILE } from "./shader-files.js";

/**
 * @typedef {import("./session.js").Session} Session
 * @typedef {import("./places.js").Warning} Warning
 * @typedef {{ id: string, code: string, isFixed?: boolean }} Module
 *
 * @typedef {object} Answer See docs/web.md.
 * @property {string[] | null} [parts]
 * @property {string | null} [whole]
 * @property {string[]} [hidden]
 * @property {string[]} [needs]
 * @property {{ severity: string, message: string, line: number, column: number }[]} [diagnostics]
 * @property {string} [error]
 */

const NOTHING = { texts: [], searches: [], strings: [], compiles: false };

/** @param {string} id */
const fileOf = (id) => id.replace(/\?.*/, "");

/**
 * @template {Module} M
 * @param {Session} session
 * @param {M[]} modules
 * @param {(code: string, id: string) => unknown} parse
 * @param {(warning: Warning) => void} warn
 * @returns {Promise<Map<M, import("./edits.js").Edit[]>>}
 */
export async function plan(session, modules, parse, warn) {
  /** @param {M} module */
  const read = async (module) => {
    const { id, code } = module;
    const found = await session.remember(`scan ${code}`, () => {
      try {
        return scan(parse(code, id));
      } catch {
        return null;
      }
    });
    if (!found) warn({ file: id, message: "cannot parse this module, so it stays as it is" });
    return { module, scan: found ?? NOTHING, isOwn: !isLibrary(id) && !id.startsWith("\0") };
  };
  const isOpen = (/** @type {M} */ { id, isFixed }) => !isFixed && session.mayChange(id);
  const scanned = await Promise.all(modules.filter(isOpen).map(read));
  const texts = await Promise.all(
    scanned.flatMap(({ module, scan, isOwn }) =>
      scan.texts.map(async (text) => {
        const answer = await shorten(session, module.id, text.parts);
        return { module, isOwn, text, answer, before: text.parts.join(HOLE) };
      }),
    ),
  );
  const edits = new Map();
  const shaders = texts.filter(({ answer }) => answer.parts || answer.error);
  if (!shaders.length) return edits;

  scanned.push(...(await Promise.all(modules.filter((each) => !isOpen(each)).map(read))));
  const searches = new Searches(scanned, [...new Set(shaders.map(({ before }) => before))]);
  // A piece of the app's may be spliced into any shader, and use the names there.
  const needed = new Set(texts.flatMap(({ answer, isOwn }) => (isOwn && answer.needs) || []));
  // An engine adds declarations, so with one a shader that looks wrong is probably right.
  const hasEngine = scanned.some(({ scan, isOwn }) => scan.compiles && !isOwn);

  for (const { module, isOwn, text, answer, before } of shaders) {
    const { id, code } = module;
    const error = answer.error
      ? { message: answer.error, line: 1, column: 1 }
      : (session.options.host || !hasEngine) &&
        answer.diagnostics?.find((d) => d.severity === "error");
    if (error && isOwn) {
      const message = `${error.message}; this shader is not optimized`;
      warn(locate({ ...error, message }, before, session.shaderFiles.get(id) ?? [fileOf(id)]));
    }
    if (!answer.parts || searches.isPartOfAnother(before)) continue;
    let after = await respaced(session, id, before, answer.parts, searches);
    const isSelfContained = !answer.hidden?.some((name) => needed.has(name));
    if (answer.whole && isSelfContained && after !== null && !searches.patched(before).length)
      if (!searches.broken(after, answer.whole, false)) after = answer.whole;
    // A short line is as likely to be searched for, in a library that we cannot see, as compiled.
    const isOneLine = before.length < 100 && !before.trim().includes("\n");
    if (after === null || after.length >= before.length || (isOneLine && after !== answer.whole))
      continue;
    edits.set(module, [...(edits.get(module) ?? []), ...editsFor(text, after.split(HOLE), code)]);
  }
  return edits;
}

/**
 * @param {Session} session
 * @param {string} id
 * @param {string[]} parts
 * @param {boolean} [isKnown] to be GLSL
 * @returns {Promise<Answer>}
 */
function shorten(session, id, parts, isKnown = false) {
  const isFile = SHADER_FILE.test(fileOf(id));
  const options = { ...session.pythonOptions(id), ...(isFile && { name: basename(fileOf(id)) }) };
  const is_shader = isKnown || session.shaderFiles.has(id);
  return session.ask({ command: "shorten", parts, options, is_shader });
}

/**
 * The respaced text, with what is searched for kept as written. Null if that cannot be done.
 * @param {Session} session
 * @param {string} id
 * @param {string} before
 * @param {string[]} parts
 * @param {Searches} searches
 */
async function respaced(session, id, before, parts, searches) {
  const isKept = before.split("").map((character) => character === HOLE);
  let after = parts.join(HOLE);
  /** @type {import("./searches.js").Range[] | null} */
  let ranges = searches.patched(before);
  // Keeping one range may change what a search finds beside it.
  for (let tries = 0; tries < 4; tries++) {
    if (ranges.length) {
      for (const range of ranges) isKept.fill(true, ...wholeLines(before, range));
      // To glslopt each kept range is one more hole.
      const runs = [""];
      for (const [at, kept] of isKept.entries()) {
        if (kept !== (runs.length % 2 === 0)) runs.push("");
        runs[runs.length - 1] += before[at];
      }
      if (runs.length % 2 === 0) runs.push("");
      const { parts } = await shorten(
        session,
        id,
        runs.filter((_, at) => at % 2 === 0),
        true,
      );
      if (!parts) return null;
      after = runs.map((run, at) => (at % 2 ? run : parts[at / 2])).join("");
    }
    ranges = searches.broken(before, after, true);
    if (!ranges) return after;
  }
  return null;
}

/**
 * Half a line could not be read without its other half, nor a line without those that continue it.
 * @param {string} text
 * @param {import("./searches.js").Range} range
 * @returns {import("./searches.js").Range}
 */
function wholeLines(text, [start, end]) {
  const endsLine = (/** @type {number} */ at) =>
    text[at] === "\n" && !/\\\r?$/.test(text.slice(Math.max(0, at - 2), at));
  let [from, to] = [start, end];
  while (from > 0 && !endsLine(from - 1)) from--;
  while (from < start && /[ \t]/.test(text[from])) from++;
  while (to < text.length && !endsLine(to)) to++;
  return [from, to];
}
