// The functions with which a test makes events.
import { posix as path } from "node:path";
import { PROJECT_ROOT } from "./project.mjs";

/** @import { EventRecord, Line } from "./types.js" */

/** @type {(text: string) => Line[]} */
const numberedLines = (text) =>
  text.split("\n").map((line, index) => ({ line: index + 1, text: line }));

/** @type {(kind: string, text: string) => EventRecord} */
const textEvent = (kind, text) => ({
  event: kind,
  text,
  project: PROJECT_ROOT,
  file: null,
  command: null,
  tool: null,
  cwd: PROJECT_ROOT,
});

/**
 * @param {string} kind
 * @param {string} filePath
 * @param {string} content
 * @param {{ isNew?: boolean, written?: Line[], removed?: Line[] }} change
 * @returns {EventRecord}
 */
function fileEvent(kind, filePath, content, { isNew = false, written = [], removed = [] } = {}) {
  const relativePath = filePath.replaceAll("\\", "/").replace(/^\.?\/+/, "");
  if (relativePath === "" || relativePath.split("/").includes("..")) {
    throw new Error("a path names a file inside the project");
  }
  const file = {
    path: `${PROJECT_ROOT}/${relativePath}`,
    relativePath,
    name: path.basename(relativePath),
    ext: path.extname(relativePath).toLowerCase(),
    content,
    lines: content.split("\n"),
    isNew,
    written,
    removed,
  };
  return { ...textEvent(kind, content), file, cwd: null };
}

/**
 * The lines of `content` that the pieces of text lie on, in order.
 * @param {string} content
 * @param {string | string[]} pieces
 */
function locate(content, pieces = []) {
  const lines = numberedLines(content);
  /** @type {Set<Line>} */
  const found = new Set();
  for (const piece of [pieces].flat()) {
    if (piece.trim() === "") continue;
    const pieceLines = piece.split("\n");
    const offset = content.indexOf(piece);
    if (offset !== -1) {
      const first = content.slice(0, offset).split("\n").length - 1;
      for (const line of lines.slice(first, first + pieceLines.length)) found.add(line);
      continue;
    }
    // The piece is not there as a whole, so each of its lines is looked for, whatever its indent.
    for (const pieceLine of pieceLines) {
      const wanted = pieceLine.trim();
      if (wanted === "") continue;
      const same = lines.find((line) => !found.has(line) && line.text.trim() === wanted);
      if (same) found.add(same);
    }
  }
  return lines.filter((line) => found.has(line));
}

/** @type {(filePath: string, text: string, options?: { isNew?: boolean }) => EventRecord} */
export const write = (filePath, text, { isNew = false } = {}) =>
  fileEvent("write", filePath, text, { isNew, written: numberedLines(text) });

/**
 * @param {string} filePath
 * @param {string} text The file after the edit.
 * @param {{ written?: string | string[], removed?: string | string[], before?: string }} change
 */
export function edit(filePath, text, change) {
  const written = locate(text, change.written);
  const removes = [change.removed ?? []].flat().length > 0;
  if (written.length === 0 && !removes) throw new Error("an edit writes or removes something");
  if (written.length === 0 && change.written !== undefined) {
    throw new Error("the written text does not occur in the file");
  }
  if (removes && change.before === undefined) {
    throw new Error("pass the file as it was before the edit as before");
  }
  const removed = locate(change.before ?? "", change.removed);
  if (removes && removed.length === 0) throw new Error("the removed text does not occur in before");
  return fileEvent("write", filePath, text, { written, removed });
}

/** @type {(filePath: string, text: string) => EventRecord} */
export const read = (filePath, text) => fileEvent("read", filePath, text);

/** @type {(filePath: string, text: string) => EventRecord} */
export const deleted = (filePath, text) =>
  fileEvent("delete", filePath, text, { removed: numberedLines(text) });

/** @type {(text: string) => EventRecord} */
export const prompt = (text) => textEvent("prompt", text);

/** @type {(commandLine: string) => EventRecord} */
export const command = (commandLine) => ({
  ...textEvent("command", commandLine),
  command: commandLine,
});

/** @type {(commandLine: string, text: string) => EventRecord} */
export const output = (commandLine, text) => ({
  ...textEvent("output", text),
  command: commandLine,
});

/** @type {(server: string, name: string, input?: object) => EventRecord} */
export const tool = (server, name, input = {}) => ({
  ...textEvent("tool", JSON.stringify(input, null, 2)),
  tool: { server, name, input },
});
