// Writing shortened texts back into JavaScript.

/** @typedef {{ start: number, end: number, code: string }} Edit */

/** @type {Record<import("./scan.js").Slot["form"], (text: string) => string>} */
const SPELLINGS = {
  string: (text) => JSON.stringify(text),
  template: (text) => text.replace(/[\\`]|\$(?=\{|$)/g, "\\$&").replaceAll("\r", "\\r"),
  raw: (text) => text,
};

/**
 * The holes are not touched, so they are evaluated as before.
 * @param {import("./scan.js").Text} text
 * @param {string[]} parts
 * @param {string} code the module
 * @returns {Edit[]}
 */
export function editsFor(text, parts, code) {
  const edits = [];
  for (const [at, slots] of text.slots.entries()) {
    if (parts[at] === text.parts[at]) continue;
    if (!slots.length || (slots[0].form === "raw" && /[\\`]|\$\{/.test(parts[at]))) return [];
    for (const [number, { start, end, form }] of slots.entries()) {
      // The range of joined strings has commas in it, and must not have half of a bracket.
      if (form === "string" && !isListOfStrings(code.slice(start, end))) return [];
      edits.push({ start, end, code: SPELLINGS[form](number ? "" : parts[at]) });
    }
  }
  return edits;
}

/** @param {string} code */
const isListOfStrings = (code) =>
  !/[()]/.test(
    code.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|\/\/[^\n]*|\/\*.*?\*\//gs, ""),
  );

/**
 * @param {string} code
 * @param {Edit[]} edits
 * @param {boolean} wantsMap
 * @param {string} [source] the name of `code` in the map
 */
export async function applyEdits(code, edits, wantsMap, source) {
  if (!edits.length) return null;
  if (wantsMap) {
    const { default: MagicString } = await import("magic-string");
    const magic = new MagicString(code);
    for (const { start, end, code } of edits) {
      if (start < end) magic.update(start, end, code);
      else magic.appendLeft(start, code);
    }
    const map = magic.generateMap({ hires: "boundary", source, includeContent: Boolean(source) });
    return { code: magic.toString(), map: /** @type {any} */ (map) };
  }
  let [done, at] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    done += code.slice(at, edit.start) + edit.code;
    at = edit.end;
  }
  return { code: done + code.slice(at), map: null };
}
