// The host's side of what a bundle of `wa` asks while it runs, answered by the oracle.
import { checkFinding } from "../oracle/findings.mjs";
import { PROJECT_ROOT } from "../oracle/project.mjs";
import { call } from "./engine.mjs";

/** @import { DetectorEvent, Finding, ProjectFiles } from "../oracle/types.js" */

/** The `FileError` of sdk/ts/host.d.ts. @param {{ code: string }} failure */
const fileError = ({ code }) => [code, "the oracle gives no reason"];

/** @param {{ isFolder: boolean }} entry */
const kindOf = (entry) => (entry.isFolder ? "folder" : "file");

/**
 * A text, or a `FileError`.
 * @param {ProjectFiles} files
 * @param {string} operation
 * @param {string} file
 */
function answerFs(files, operation, file) {
  if (operation === "open") {
    const answer = files.read(file);
    return "code" in answer ? fileError(answer) : answer.value;
  }
  if (operation === "scandir") {
    const answer = files.list(file);
    if ("code" in answer) return fileError(answer);
    const entries = answer.value.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
    return JSON.stringify(entries);
  }
  const answer = files.stat(file);
  if ("code" in answer) return fileError(answer);
  return JSON.stringify({ kind: kindOf(answer.value), size: answer.value.size });
}

/**
 * The `EventFields` of sdk/ts/events.ts, as JSON.
 * @param {DetectorEvent} event
 * @param {number} api
 */
function factsOf({ file, written, removed, ...rest }, api) {
  return JSON.stringify({
    ...rest,
    ...file,
    written: written?.map(({ line }) => line),
    removed: api === 3 ? undefined : removed?.map(({ line, text }) => [line, text]),
  });
}

/**
 * Runs some handlers of a bundle on an event, and returns their findings.
 * @param {{ script: string, api: number }} bundle
 * @param {number[]} handlerIndexes
 * @param {DetectorEvent} event
 * @param {ProjectFiles} files
 */
export function runBundle({ script, api }, handlerIndexes, event, files) {
  /** @type {Finding[]} */
  const findings = [];
  /** @type {string | undefined} */
  let failure;
  /** @type {import("./engine.mjs").Ask} */
  const ask = (request, ...values) => {
    if (request === "fs") return answerFs(files, values[0], values[1]);
    if (request === "root") return PROJECT_ROOT;
    if (request === "finding") {
      const [line, endLine, removed, match, file, depth] = values;
      findings.push(checkFinding({ line, endLine, removed, match, file, depth }, event, files));
      return true;
    }
    if (request !== "handler" && request !== "returned") failure = [request, ...values].join(" ");
    return undefined;
  };
  call(script, ask, JSON.stringify(handlerIndexes), factsOf(event, api), event.text);
  if (failure) throw new Error(failure);
  return findings;
}

/**
 * Runs a bundle's first handler on a prompt, and returns what that handler threw.
 * @param {string} script
 * @param {string} prompt
 */
export function thrownOnPrompt(script, prompt) {
  let thrown = { message: "", stack: "" };
  /** @type {import("./engine.mjs").Ask} */
  const ask = (request, message, stack) => {
    if (request === "threw") thrown = { message, stack };
    return undefined;
  };
  call(script, ask, "[0]", JSON.stringify({ event: "prompt", project: null, cwd: "/" }), prompt);
  return thrown;
}
