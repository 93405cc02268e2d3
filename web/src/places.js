// Finding a line of a shader in the file that the user wrote, which other plugins have changed since.
import { readFileSync } from "node:fs";

/** @typedef {{ message: string, file: string, line?: number, column?: number }} Warning */

/**
 * Where the last of these lines is, after as many of the others as there are.
 * @param {string} text
 * @param {string[]} lines
 */
export function lineOf(text, lines) {
  let from = 0;
  for (const line of lines.slice(0, -1)) from = Math.max(from, text.indexOf(line.trim(), from));
  const wanted = lines[lines.length - 1].trim();
  const at = text.includes(wanted, from) ? text.indexOf(wanted, from) : text.lastIndexOf(wanted);
  if (at < 0) return;
  const before = text.slice(0, at).split("\n");
  return { line: before.length, column: before[before.length - 1].length };
}

/**
 * @param {{ message: string, line: number, column: number }} diagnostic
 * @param {string} shader
 * @param {string[]} files the module, and any that it includes
 * @returns {Warning}
 */
export function locate({ message, line, column }, shader, files) {
  const lines = shader.split("\n").slice(0, line);
  const indent = lines[lines.length - 1].search(/\S|$/);
  for (const file of files) {
    try {
      const place = lineOf(readFileSync(file, "utf8"), lines);
      if (place) return { message, file, ...place, column: place.column + column - 1 - indent };
    } catch {
      // A plugin made this module up.
    }
  }
  return { message, file: files[0] };
}

/** @param {Warning} warning */
export const describe = ({ message, file, line, column = 0 }) =>
  `${file}${line ? `:${line}:${column + 1}` : ""}: ${message}`;
