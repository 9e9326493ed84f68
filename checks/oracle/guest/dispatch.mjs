// Keeps a detector's handlers, and calls them for the host.
import { takesEvent } from "../handlers.mjs";

/** @import { DetectorEvent, Handler } from "../types.js" */
/** @typedef {(event: DetectorEvent) => Iterable<unknown> | undefined} Detect */

/**
 * The version of the API that brought each kind of event.
 * @type {Record<string, number>}
 */
const FIRST_VERSION = { write: 3, read: 3, delete: 4, prompt: 3, command: 3, output: 3, tool: 5 };

export const EVENTS = Object.keys(FIRST_VERSION).filter(
  (kind) => typeof API === "undefined" || FIRST_VERSION[kind] <= API,
);

/** @type {(Handler & { detect: Detect })[]} */
const handlers = [];
let isDispatching = false;

/**
 * @param {string} kind
 * @returns {(handler: { globs?: string[], detect: Detect }) => void}
 */
function registerFor(kind) {
  return ({ globs = [], detect }) => {
    if (isDispatching) throw new Error("handlers belong at the top level");
    handlers.push({ event: kind, globs, detect });
  };
}

export const onWrite = registerFor("write");
export const onRead = registerFor("read");
export const onDelete = registerFor("delete");
export const onPrompt = registerFor("prompt");
export const onCommand = registerFor("command");
export const onOutput = registerFor("output");
export const onTool = registerFor("tool");

/** The handlers, as JSON. */
const listHandlers = () => JSON.stringify(handlers);

/**
 * The first `count` findings on an event, as JSON. A detector may yield without end.
 * @param {DetectorEvent} event
 * @param {number} count
 */
function dispatch(event, count) {
  isDispatching = true;
  const findings = [];
  for (const { detect, ...handler } of handlers) {
    if (!takesEvent(handler, event)) continue;
    for (const finding of detect(event) ?? []) {
      findings.push(finding);
      if (findings.length === count) return JSON.stringify(findings);
    }
  }
  return JSON.stringify(findings);
}

// The host appends a call of one of these to the bundle.
Object.assign(globalThis, { listHandlers, dispatch });
