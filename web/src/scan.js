// What a module holds: the texts that may be shaders, and what it may search a shader for.

/**
 * @typedef {object} Slot The range of the module's code that spells a part of a text.
 * @property {number} start
 * @property {number} end
 * @property {"string" | "template" | "raw"} form
 *
 * @typedef {object} Text A literal, or several that are added or joined, with holes between parts.
 * @property {string[]} parts
 * @property {Slot[][]} slots for each part
 *
 * @typedef {object} Search
 * @property {string} source a regular expression
 * @property {string} flags
 * @property {string} [needle] the string, where it was one
 * @property {boolean} [replaces]
 *
 * @typedef {object} Scan
 * @property {Text[]} texts
 * @property {Search[]} searches
 * @property {string[]} strings every literal, since any may reach a search by a way that we miss
 * @property {boolean} compiles whether it hands shaders to WebGL
 */

/** Stands for a hole, where a text's parts are searched as one. */
export const HOLE = "\0";

const SEARCHING = new Set(
  "replace replaceAll indexOf lastIndexOf includes startsWith endsWith split".split(" "),
);
const MATCHING = new Set(["match", "matchAll", "search"]);
// Other tags give their text a meaning of their own.
const PLAIN_TAG = /^(glsl|vert|frag|raw)$/i;
// Where a string is a name, and no value.
const NAMES = new Set(["key", "source", "imported", "exported", "attributes"]);

/** @param {string} text */
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
/** @param {any} node */
const isString = (node) => node?.type === "Literal" && typeof node.value === "string";
/** @param {any} node */
const isSum = (node) => node.type === "BinaryExpression" && node.operator === "+";
/** @param {any} node */
const nameOf = (node) => node.property?.name ?? node.name ?? "";

/**
 * @param {any} program an ESTree
 * @returns {Scan}
 */
export function scan(program) {
  /** @type {Map<object, Text>} */
  const texts = new Map();
  /** @type {Search[]} */
  const searches = [];
  /** The values of variables, by name alone: a wrong guess only keeps more text as it is. */
  const values = new Map();
  /** @type {{ argument: any, method: string, flags?: any }[]} */
  const calls = [];
  const fixed = new Set();
  let compiles = false;

  const pending = [program];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const read = readText(node);
    if (read) {
      for (const [key, text] of read.texts) texts.set(key, text);
      for (const hole of read.holes) pending.push(hole);
      continue;
    }
    if (node.regex) searches.push({ source: node.regex.pattern, flags: node.regex.flags });
    if (node.type === "VariableDeclarator" && node.init)
      values.set(node.id.name, [...(values.get(node.id.name) ?? []), node.init]);
    if (node.type === "TaggedTemplateExpression") fixed.add(node.quasi);
    if (node.directive) fixed.add(node.expression);
    if (node.callee && node.arguments.length) {
      const method = nameOf(node.callee);
      compiles ||= method === "shaderSource";
      if (SEARCHING.has(method) || MATCHING.has(method) || method === "RegExp")
        calls.push({ argument: node.arguments[0], method, flags: node.arguments[1]?.value });
    }
    if (node.type?.startsWith("TS") && !node.expression && !/Module/.test(node.type)) continue;
    for (const key in node) {
      const child = node[key];
      if (!child || typeof child !== "object" || key === "parent" || key === "regex") continue;
      if (NAMES.has(key)) fixed.add(child);
      if (!Array.isArray(child)) pending.push(child);
      else for (const each of child) if (each) pending.push(each);
    }
  }

  for (const { argument, method, flags } of calls) {
    const replaces = method.startsWith("replace");
    for (const node of (argument.name && values.get(argument.name)) || [argument]) {
      const parts = texts.get(node)?.parts;
      fixed.add(node);
      if (node.regex && replaces)
        searches.push({ source: node.regex.pattern, flags: node.regex.flags, replaces });
      if (!parts?.some(Boolean)) continue;
      if (SEARCHING.has(method)) {
        // An engine asks these of each line.
        const [before, after] = [
          method === "startsWith" && "^\\s*",
          method === "endsWith" && "\\s*$",
        ];
        const source = `${before || ""}${parts.map(escaped).join("\\S*?")}${after || ""}`;
        searches.push({ source, flags: "", needle: parts.join(""), replaces });
      } else searches.push({ source: parts.join("\\w*"), flags: /i/.test(flags) ? "i" : "" });
    }
  }
  return {
    // Any code has one of these. Whether it is GLSL is for glslopt to say.
    texts: [...texts]
      .filter(([node, { parts }]) => !fixed.has(node) && /[;#{}]/.test(parts.join("")))
      .map(([, text]) => text),
    searches,
    strings: [...new Set([...texts.values()].map(({ parts }) => parts.join(HOLE)))],
    compiles,
  };
}

/**
 * @param {any} node
 * @returns {{ texts: [object, Text][], holes: any[] } | undefined}
 */
function readText(node) {
  if (node.type === "CallExpression") return readJoin(node);
  const isTagged = node.type === "TaggedTemplateExpression";
  if (isTagged && !isPlainlyTagged(node)) return;
  const operands = isTagged ? [node.quasi] : operandsOf(node);
  if (!operands.some((each) => isString(each) || each.quasis)) {
    // A long sum of other things would be taken apart again at each of its terms.
    return operands.length > 1 ? { texts: [], holes: operands } : undefined;
  }
  /** @type {Text} */
  const text = { parts: [""], slots: [[]] };
  /** @type {any[]} */
  const holes = [];
  /** @type {(part: string, slot: Slot) => void} */
  const add = (part, slot) => {
    text.parts[holes.length] += part;
    text.slots[holes.length].push(slot);
  };
  const addHole = (/** @type {any} */ hole) => {
    holes.push(hole);
    text.parts.push("");
    text.slots.push([]);
  };
  for (const operand of operands) {
    if (isString(operand))
      add(operand.value, { start: operand.start, end: operand.end, form: "string" });
    else if (!operand.quasis) addHole(operand);
    else
      for (const [at, quasi] of operand.quasis.entries()) {
        // Some parsers count the delimiters in.
        const extra = operand.quasis[0].start === operand.start;
        const [start, end] = extra
          ? [quasi.start + 1, quasi.end - (quasi.tail ? 1 : 2)]
          : [quasi.start, quasi.end];
        add(quasi.value.cooked ?? "", { start, end, form: isTagged ? "raw" : "template" });
        if (!quasi.tail) addHole(operand.expressions[at]);
      }
  }
  return { texts: [[node, text]], holes };
}

/** Whether a tag gets the same text from `strings` and `strings.raw`. @param {any} node */
function isPlainlyTagged({ tag, quasi }) {
  const isPlain = (/** @type {any} */ { value }) => value.raw === value.cooked;
  return PLAIN_TAG.test(nameOf(tag).replace(/\$?\d+$/, "")) && quasi.quasis.every(isPlain);
}

/** The terms of `a + b + c`. @param {any} node */
function operandsOf(node) {
  const operands = [];
  for (; isSum(node); node = node.left) operands.push(node.right);
  return [node, ...operands.reverse()];
}

/**
 * `["a", "b"].join("\n")` is one text. With other elements too, each run of strings is one.
 * @param {any} node
 */
function readJoin({ callee, arguments: [separator] }) {
  const elements = callee.object?.elements;
  if (!elements || nameOf(callee) !== "join" || !isString(separator)) return;
  if (!/^\r?\n$|^ ?$/.test(separator.value)) return;
  /** @type {any[][]} */
  const runs = [[]];
  for (const element of elements) {
    if (isString(element)) runs[runs.length - 1].push(element);
    else runs.push([]);
  }
  /** @type {[object, Text][]} */
  const texts = runs
    .filter((run) => run.length)
    .map((run) => [
      run[0],
      {
        parts: [run.map((each) => each.value).join(separator.value)],
        slots: [[{ start: run[0].start, end: run[run.length - 1].end, form: "string" }]],
      },
    ]);
  return { texts, holes: elements.filter((/** @type {any} */ each) => each && !isString(each)) };
}
