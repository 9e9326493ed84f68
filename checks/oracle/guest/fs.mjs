// `node:fs` inside the isolate. The host answers from project.mjs.

/** @import { Answer, Entry, ProjectFiles, Stats } from "../types.js" */

/** @type {(method: keyof ProjectFiles, path: string) => Answer<any>} */
const ask = (method, path) => JSON.parse(hostFs(JSON.stringify([method, path])));

/**
 * @param {keyof ProjectFiles} method
 * @param {string} path
 */
function askOrThrow(method, path) {
  const answer = ask(method, path);
  if ("value" in answer) return answer.value;
  throw Object.assign(new Error(`${answer.code}: ${path}`), { code: answer.code });
}

/** @param {Entry | Stats} entry */
function withKindMethods({ isFolder, ...rest }) {
  return {
    ...rest,
    isFile: () => !isFolder,
    isDirectory: () => isFolder,
    isSymbolicLink: () => false,
  };
}

/** @type {(path: string) => string} */
export const readFileSync = (path) => askOrThrow("read", path);

/** @param {string} path */
export const existsSync = (path) => "value" in ask("stat", path);

/**
 * @param {string} path
 * @param {{ throwIfNoEntry?: boolean }} [options]
 */
export function statSync(path, options) {
  if (options?.throwIfNoEntry === false && !existsSync(path)) return undefined;
  return withKindMethods(askOrThrow("stat", path));
}

/**
 * @param {string} path
 * @param {{ withFileTypes?: boolean }} [options]
 */
export function readdirSync(path, options) {
  /** @type {Entry[]} */
  const entries = askOrThrow("list", path);
  if (options?.withFileTypes) return entries.map(withKindMethods);
  return entries.map((entry) => entry.name);
}

/** @returns {never} */
export function writeFileSync() {
  throw Object.assign(new Error("EROFS"), { code: "EROFS" });
}

export default { readFileSync, existsSync, statSync, readdirSync, writeFileSync };
