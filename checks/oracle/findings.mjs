// Which findings the plugin takes whole, and their normal form.
import { posix as path } from "node:path";
import { PROJECT_ROOT } from "./project.mjs";

/** @import { DetectorEvent, Finding, ProjectFiles } from "./types.js" */

/** Keeps a wild `endLine` from starting a long loop. */
const MAX_LINES = 1_000_000;

/** @type {(field: string, finding: unknown) => Error} */
const badField = (field, finding) => new Error(`bad ${field} in ${JSON.stringify(finding)}`);

/** @param {unknown} text */
const isShortLine = (text) => typeof text === "string" && /^[^\n]{1,300}$/.test(text.trim());

/**
 * The texts that a finding's `match` may quote: those of its lines, or all of the event's.
 * It throws unless the event has those lines.
 * @param {Finding} finding
 * @param {DetectorEvent} event
 */
function quotableTexts(finding, event) {
  const { line, endLine, removed } = finding;
  const removedLines = event.removed ?? [];
  if (removed !== undefined && typeof removed !== "boolean") throw badField("removed", finding);
  if (line === undefined) {
    if (removed) throw badField("removed", finding);
    if (endLine !== undefined) throw badField("endLine", finding);
    return [event.text, ...removedLines.map((removedLine) => removedLine.text)];
  }

  const hasLines = event.file !== undefined || event.event === "output";
  if (!hasLines || !Number.isInteger(line)) throw badField("line", finding);
  if (endLine !== undefined) {
    const isValid = Number.isInteger(endLine) && endLine >= line && endLine < MAX_LINES;
    if (!isValid) throw badField("endLine", finding);
  }
  const texts = [];
  for (let number = line; number <= (endLine ?? line); number++) {
    const text = removed
      ? removedLines.find((removedLine) => removedLine.line === number)?.text
      : event.lines[number - 1];
    if (text === undefined) throw badField("line", finding);
    texts.push(text);
  }
  return texts;
}

/**
 * A finding's `file` from the project's root, if the file exists or the event's text names it.
 * @param {string} file
 * @param {DetectorEvent} event
 * @param {ProjectFiles} files
 */
function shownPath(file, event, files) {
  const exists = "value" in files.stat(file);
  if (!exists && !event.text.includes(file)) return undefined;
  const shown = exists ? path.resolve(PROJECT_ROOT, file) : file;
  return shown.replace(`${PROJECT_ROOT}/`, "");
}

/**
 * The finding in its normal form. It throws on a finding that the plugin would not take whole.
 * @param {unknown} yielded
 * @param {DetectorEvent} event
 * @param {ProjectFiles} files
 */
export function checkFinding(yielded, event, files) {
  if (!yielded || typeof yielded !== "object" || Array.isArray(yielded))
    throw badField("finding", yielded);
  /** @type {Finding} */
  const finding = yielded;
  const { line, endLine, match, file, depth, removed } = finding;
  const texts = quotableTexts(finding, event);

  /** @type {Finding} */
  const normal = {};
  if (line !== undefined) {
    normal.line = line;
    if (endLine !== undefined && endLine > line) normal.endLine = endLine;
  }
  if (match !== undefined) {
    const isQuote = isShortLine(match) && texts.some((text) => text.includes(match.trim()));
    if (!isQuote) throw badField("match", finding);
    normal.match = match.trim();
  }
  if (file !== undefined) {
    normal.file = isShortLine(file) ? shownPath(file.trim(), event, files) : undefined;
    if (normal.file === undefined) throw badField("file", finding);
  }
  if (depth !== undefined) {
    if (depth !== "pointer" && depth !== "full") throw badField("depth", finding);
    normal.depth = depth;
  }
  if (removed) normal.removed = true;
  return normal;
}
