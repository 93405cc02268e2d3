// Apps and engines patch and scan shaders as text. Whatever a bundle searches for must be found in
// a shortened shader just as it was in the original.
import { createContext, Script } from "node:vm";
import { HOLE } from "./scan.js";

const LONGEST_NEEDLE = 400;
const SHORTEST_OVERLAP = 4;
const RUNAWAY_MILLISECONDS = 2000;
// Only a script can be given a time limit.
const [RUN, context] = [new Script("run()"), createContext({})];

/**
 * @typedef {object} Pattern
 * @property {RegExp} regex
 * @property {string} [needle]
 * @property {boolean} isPatch the app itself replaces what this finds
 * @property {boolean} isWord a library's plain word, which in a comment is only prose
 * @property {boolean} readsLines a library's search for directives, or at the start of a string
 *
 * @typedef {[start: number, end: number]} Range
 */

export class Searches {
  /** @type {Pattern[]} */
  #patterns = [];
  /** Strings that occur in a shader, and so may be searched for. @type {string[]} */
  #mentions = [];
  /** Those of the app that are more than a name or an expression. @type {string[]} */
  #ownMentions = [];
  #everything;

  /**
   * @param {{ scan: import("./scan.js").Scan, isOwn: boolean }[]} modules
   * @param {string[]} shaders
   */
  constructor(modules, shaders) {
    const all = shaders.join(HOLE);
    const [patterns, mentions] = [new Map(), new Set()];
    for (const { scan, isOwn } of modules) {
      for (const search of scan.searches) {
        const pattern = compile(search, isOwn);
        if (pattern) patterns.set(JSON.stringify([search, isOwn]), pattern);
      }
      for (const string of scan.strings) if (mayBeNeedle(string, isOwn)) mentions.add(string);
    }
    this.#patterns = [...patterns.values()];
    this.#mentions = [...mentions].filter((string) => all.includes(string));
    const own = new Set(modules.flatMap(({ scan, isOwn }) => (isOwn ? scan.strings : [])));
    this.#ownMentions = this.#mentions.filter(
      (each) => own.has(each) && /[;#{}]|\/[/*]/.test(each),
    );
    this.#everything = [...new Set(modules.flatMap(({ scan }) => scan.strings))];
  }

  /** Whether this text may itself be what is searched for in another. @param {string} text */
  isPartOfAnother(text) {
    return this.#everything.some((other) => other.length > text.length && other.includes(text));
  }

  /**
   * What the app may replace in this text, with code that uses the names around it.
   * @param {string} text
   * @returns {Range[]}
   */
  patched(text) {
    const ranges = this.#ownMentions.flatMap((string) => rangesOf(text, string));
    this.#withEachPattern(({ regex, needle, isPatch }) => {
      if (isPatch)
        ranges.push(...matches(text, regex).map(rangeOf), ...overlapsWithHoles(text, needle ?? ""));
    });
    return ranges;
  }

  /**
   * The ranges of `before` that hold what is no longer found alike in `after`. Null if all is.
   * @param {string} before
   * @param {string} after
   * @param {boolean} lostComments
   * @returns {Range[] | null}
   */
  broken(before, after, lostComments) {
    /** @type {Range[]} */
    const ranges = [];
    let isBroken = false;
    this.#withEachPattern(({ regex, isWord, readsLines }) => {
      if (isWord && lostComments) return;
      // Respacing keeps the lines that engines read, and joins only statements.
      const counts = readsLines && lostComments ? isMarked : Boolean;
      const [old, found] = [before, after].map((text) => matches(text, regex).filter(counts));
      if (summary(old) !== summary(found)) {
        isBroken = true;
        ranges.push(...old.map(rangeOf));
      }
    });
    for (const string of this.#mentions) {
      const old = rangesOf(before, string);
      if (old.length && occurrences(after, string).length < (lostComments ? old.length : 1))
        ranges.push(...old);
    }
    return isBroken || ranges.length ? ranges : null;
  }

  /**
   * An expression that takes seconds on a shader is not one that the app applies to shaders, so it
   * is dropped. Some do so only once the spaces are gone.
   * @param {(pattern: Pattern) => void} use
   */
  #withEachPattern(use) {
    let at = 0;
    context.run = () => {
      for (; at < this.#patterns.length; at++) use(this.#patterns[at]);
    };
    while (at < this.#patterns.length) {
      const first = at;
      try {
        RUN.runInContext(context, { timeout: RUNAWAY_MILLISECONDS });
      } catch (error) {
        if (/** @type {{ code?: string }} */ (error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT")
          throw error;
        // A later one had only part of the time, and gets another try.
        if (at === first) this.#patterns.splice(at, 1);
      }
    }
  }
}

/**
 * Null for a search that is not about shaders in particular, such as one for white space.
 * @param {import("./scan.js").Search} search
 * @param {boolean} isOwn
 * @returns {Pattern | null}
 */
function compile({ source, flags, needle, replaces = false }, isOwn) {
  const literal =
    needle ?? source.replace(/\\[^\W_]|\[(\\.|[^\]\\])*\]|\{\d*,?\d*\}|\(\?<\w+>/g, " ");
  const isMarker = /\/\/ *\S|\/\* *\S/.test(needle ?? "") || /@|%|\\?\{\\?\{/.test(literal);
  const isPatch = isOwn && replaces && /\w/.test(literal);
  if (!(isPatch || isMarker || /\w{3}/.test(literal))) return null;
  try {
    // Engines often apply an expression to each line.
    const regex = new RegExp(source, `${flags.replace(/[gmyd]/g, "")}gm`);
    const isWord = !isOwn && /^[A-Za-z][a-z ]*$/.test(needle ?? "");
    const isAnchored = source.startsWith("^") && !flags.includes("m");
    const readsLines = !isOwn && (isAnchored || /ifdef|endif/.test(source));
    return { regex, needle, isPatch, isWord, readsLines };
  } catch {
    return null; // It is built at run time, and this is only a part of it.
  }
}

/**
 * A lone name is most often that of a uniform or a property, unless it is in capitals.
 * @param {string} string
 * @param {boolean} isOwn
 */
function mayBeNeedle(string, isOwn) {
  if (string.length > LONGEST_NEEDLE || string.includes(HOLE) || !/\w{3}/.test(string))
    return false;
  if (/^[A-Z][A-Z\d_]+$/.test(string)) return isOwn;
  return isOwn ? /[^\w\s.]|\w\s+\w/.test(string) : /[;#]|\/[/*]/.test(string) && string.length > 8;
}

/** @type {(text: string, regex: RegExp) => RegExpExecArray[]} */
const matches = (text, regex) => [...text.matchAll(regex)].filter(([found]) => found.trim());

/** What was found, less the white space that the expression allowed. @param {string[][]} found */
const summary = (found) => found.join(HOLE).replace(/\s+/g, "");

/** Whether a match is in a directive, or holds a marker. @param {RegExpExecArray} match */
const isMarked = ({ 0: found, index, input }) =>
  /[#@]|\/[/*]/.test(found) || input.slice(input.lastIndexOf("\n", index) + 1, index).includes("#");

/** @type {(match: RegExpExecArray) => Range} */
const rangeOf = ({ index, 0: found }) => [index, index + found.length];

/** A text is no mention of itself. @type {(text: string, string: string) => Range[]} */
const rangesOf = (text, string) =>
  string === text ? [] : occurrences(text, string).map((at) => [at, at + string.length]);

/** @type {(text: string, string: string) => number[]} */
function occurrences(text, string) {
  const starts = [];
  for (let at = text.indexOf(string); at >= 0; at = text.indexOf(string, at + 1)) starts.push(at);
  return starts;
}

/**
 * Where a needle may begin before a hole, or end after one.
 * @param {string} text
 * @param {string} needle
 * @returns {Generator<Range>}
 */
function* overlapsWithHoles(text, needle) {
  for (const hole of occurrences(text, HOLE))
    for (let size = 1; size < needle.length; size++) {
      const [head, tail] = [needle.slice(0, size), needle.slice(-size)];
      if (head.trim().length >= SHORTEST_OVERLAP && text.endsWith(head, hole))
        yield [hole - size, hole];
      if (/\s/.test(tail) && text.startsWith(tail, hole + 1)) yield [hole + 1, hole + 1 + size];
    }
}
