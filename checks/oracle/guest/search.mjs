// The SDK's functions that search a text or the project.
import fs from "node:fs";
import path from "node:path";

/** @param {string} text */
const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @type {(text: string, offset: number) => number} */
export const lineAt = (text, offset) => text.slice(0, Math.max(offset, 0)).split("\n").length;

/**
 * The offset of `word` where it is not a part of a longer name, or -1.
 * @param {string} text
 * @param {string} word
 */
export function findWord(text, word, from = 0) {
  const alone = new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`, "g");
  alone.lastIndex = from;
  return alone.exec(text)?.index ?? -1;
}

/**
 * A pointer at the first of the names that the event's text has, in any case, and with or without
 * `-`, `_` or `.` between its letters.
 * @param {{ text: string }} event
 * @param {string[]} names
 */
export function mentioned({ text }, names) {
  for (const name of names) {
    const letters = Array.from(name.replace(/[-_.]/g, ""));
    if (letters.length === 0) continue;
    const patterns = letters.map((letter) => (letter === " " ? "\\s+" : escapeRegExp(letter)));
    const alone = `(?<![-.$_\\p{L}\\p{N}])${patterns.join("[-_.]?")}(?![-$_\\p{L}\\p{N}])`;
    const match = new RegExp(alone, "iu").exec(text)?.[0];
    if (match === undefined) continue;
    // A finding's match is one line.
    return [{ match: match.includes("\n") ? undefined : match, depth: "pointer" }];
  }
  return [];
}

/**
 * The nearest file of that name in the folder or above it.
 * @param {string} name
 * @param {string} folder
 * @returns {string | null}
 */
export function findUp(name, folder) {
  const candidate = path.join(folder, name);
  if (fs.existsSync(candidate)) return candidate;
  const parent = path.dirname(folder);
  return parent === folder ? null : findUp(name, parent);
}
