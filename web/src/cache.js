// Results kept between builds, so that a build with no new shader starts no Python.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MOST_CHARACTERS = 32_000_000;

/** @param {string} text */
export const digest = (text) => createHash("sha256").update(text).digest("base64url").slice(0, 24);

/** One file: a checksum, then a key and its JSON on each line, the most recently used last. */
export class Cache {
  /** @type {Map<string, string>} */
  #entries = new Map();
  #isChanged = false;
  #folder;

  /** @param {string | false} folder */
  constructor(folder) {
    this.#folder = folder;
    try {
      const text = folder ? readFileSync(join(folder, "results"), "utf8") : "";
      const body = text.slice(text.indexOf("\n") + 1);
      if (text.startsWith(digest(body)))
        for (const line of body.split("\n")) this.#entries.set(line.slice(0, 24), line.slice(24));
    } catch {
      // There is none yet.
    }
  }

  /**
   * @template T
   * @param {string} question
   * @param {() => T | Promise<T>} compute
   * @returns {Promise<T>}
   */
  async get(question, compute) {
    const key = digest(question);
    let entry = this.#entries.get(key);
    if (entry === undefined) {
      entry = JSON.stringify(await compute());
      this.#isChanged = true;
    }
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return JSON.parse(entry);
  }

  /** Gives a complaint if it cannot, which does not fail a build. */
  save() {
    if (!this.#folder || !this.#isChanged) return;
    this.#isChanged = false;
    const lines = [...this.#entries].map(([key, entry]) => key + entry);
    let room = MOST_CHARACTERS;
    const tooOld = lines.findLastIndex((line) => {
      room -= line.length;
      return room < 0;
    });
    const body = lines.slice(tooOld + 1).join("\n");
    const draft = join(this.#folder, randomUUID());
    let isDrafted = false;
    try {
      mkdirSync(this.#folder, { recursive: true });
      isDrafted = true;
      writeFileSync(draft, `${digest(body)}\n${body}`);
      renameSync(draft, join(this.#folder, "results"));
    } catch (error) {
      if (isDrafted) rmSync(draft, { force: true });
      return `cannot write to the cache in ${this.#folder}: ${/** @type {Error} */ (error).message}`;
    }
  }
}
