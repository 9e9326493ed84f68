// The files that a detector sees in a test: a fixture folder's, and the event's own.
import fs from "node:fs";
import { posix as path } from "node:path";

/** @import { DetectorEvent, Entry, ProjectFiles } from "./types.js" */

/** Where the project of every test appears to be. */
export const PROJECT_ROOT = "/project";
const MAX_CALLS = 500;

/**
 * The text of each file, by its path in the project.
 * @param {string | undefined} fixture
 * @param {DetectorEvent} event
 */
function readTexts(fixture, event) {
  /** @type {Map<string, string>} */
  const texts = new Map();
  if (fixture) {
    for (const name of fs.readdirSync(fixture, { recursive: true, encoding: "utf8" })) {
      const file = `${fixture}/${name}`;
      if (fs.statSync(file).isFile())
        texts.set(`${PROJECT_ROOT}/${name}`, fs.readFileSync(file, "utf8"));
    }
  }
  if (event.file && event.event !== "delete") texts.set(event.file.path, event.text);
  return texts;
}

/**
 * What is directly inside a folder, sorted by name.
 * @param {Map<string, string>} texts
 * @param {string} folder
 */
function entriesOf(texts, folder) {
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  for (const file of texts.keys()) {
    if (!file.startsWith(`${folder}/`)) continue;
    const [name, ...deeper] = file.slice(folder.length + 1).split("/");
    entries.set(name, { name, isFolder: deeper.length > 0 });
  }
  return [...entries.values()].sort((left, right) => (left.name < right.name ? -1 : 1));
}

/**
 * The files for one run. Each call counts towards the run's limit.
 * @param {string} principleFolder
 * @param {string | undefined} fixture A folder of the principle.
 * @param {DetectorEvent} event
 * @returns {ProjectFiles}
 */
export function projectFiles(principleFolder, fixture, event) {
  if (fixture?.split("/").some((name) => name === "." || name === "..") || fixture === "") {
    throw new Error("a project is a folder below the principle");
  }
  const texts = readTexts(fixture && `${principleFolder}/${fixture}`, event);
  let calls = 0;

  /**
   * @param {string} asked
   * @returns {{ code: string } | { entries: Entry[] } | { text: string }}
   */
  function lookUp(asked) {
    calls++;
    if (calls > MAX_CALLS) return { code: "EMFILE" };
    const absolute = path.resolve(PROJECT_ROOT, asked);
    const entries = entriesOf(texts, absolute);
    if (entries.length > 0 || absolute === PROJECT_ROOT) return { entries };
    const text = texts.get(absolute);
    return text === undefined ? { code: "ENOENT" } : { text };
  }

  return {
    read(asked) {
      const found = lookUp(asked);
      if ("code" in found) return found;
      return "text" in found ? { value: found.text } : { code: "EISDIR" };
    },
    stat(asked) {
      const found = lookUp(asked);
      if ("code" in found) return found;
      if ("entries" in found) return { value: { isFolder: true, size: 0 } };
      return { value: { isFolder: false, size: Buffer.byteLength(found.text) } };
    },
    list(asked) {
      const found = lookUp(asked);
      if ("code" in found) return found;
      return "entries" in found ? { value: found.entries } : { code: "ENOTDIR" };
    },
  };
}
