// The functions with which a test makes events.
import { posix as path } from "node:path";
import { PROJECT_ROOT } from "./project.mjs";

/** @import { DetectorEvent, Line } from "./types.js" */

/** @type {(text: string) => Line[]} */
const numberedLines = (text) =>
  text.split("\n").map((line, index) => ({ line: index + 1, text: line }));

/** @type {(lines: Line[]) => Line[]} */
const markRemoved = (lines) => lines.map((line) => ({ ...line, removed: true }));

/** @type {(kind: string, text: string) => DetectorEvent} */
const textEvent = (kind, text) => ({
  event: kind,
  text,
  lines: text.split("\n"),
  project: PROJECT_ROOT,
});

/**
 * @param {string} kind
 * @param {string} filePath
 * @param {string} content
 * @returns {DetectorEvent}
 */
function fileEvent(kind, filePath, content, isNew = false) {
  const relativePath = filePath.replaceAll("\\", "/").replace(/^\.?\/+/, "");
  const file = {
    path: `${PROJECT_ROOT}/${relativePath}`,
    relativePath,
    name: path.basename(relativePath),
    ext: path.extname(relativePath).toLowerCase(),
    content,
    lines: content.split("\n"),
    isNew,
  };
  return { ...textEvent(kind, content), file };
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
  if (pieces.length > 0 && found.size === 0) throw new Error("the text is not in the file");
  return lines.filter((line) => found.has(line));
}

/** @type {(filePath: string, text: string, options?: { isNew?: boolean }) => DetectorEvent} */
export const write = (filePath, text, { isNew = false } = {}) => ({
  ...fileEvent("write", filePath, text, isNew),
  written: numberedLines(text),
  removed: [],
});

/**
 * @param {string} filePath
 * @param {string} text The file after the edit.
 * @param {{ written?: string | string[], removed?: string | string[], before?: string }} change
 * @returns {DetectorEvent}
 */
export function edit(filePath, text, { written, removed, before }) {
  if (!written && !removed) throw new Error("an edit writes or removes something");
  const event = { ...fileEvent("write", filePath, text), written: locate(text, written) };
  if (!removed) return { ...event, removed: [] };
  if (before === undefined) throw new Error("pass the file as it was before the edit as before");
  return { ...event, removed: markRemoved(locate(before, removed)) };
}

/** @type {(filePath: string, text: string) => DetectorEvent} */
export const read = (filePath, text) => fileEvent("read", filePath, text);

/** @type {(filePath: string, text: string) => DetectorEvent} */
export const deleted = (filePath, text) => ({
  ...fileEvent("delete", filePath, text),
  removed: markRemoved(numberedLines(text)),
});

/** @type {(text: string) => DetectorEvent} */
export const prompt = (text) => ({ ...textEvent("prompt", text), cwd: PROJECT_ROOT });

/** @type {(commandLine: string) => DetectorEvent} */
export const command = (commandLine) => ({
  ...textEvent("command", commandLine),
  cwd: PROJECT_ROOT,
  command: commandLine,
});

/** @type {(commandLine: string, text: string) => DetectorEvent} */
export const output = (commandLine, text) => ({
  ...textEvent("output", text),
  cwd: PROJECT_ROOT,
  command: commandLine,
});

/** @type {(server: string, name: string, input?: object) => DetectorEvent} */
export const tool = (server, name, input = {}) => ({
  ...textEvent("tool", JSON.stringify(input, null, 2)),
  cwd: PROJECT_ROOT,
  server,
  tool: name,
  input,
});
