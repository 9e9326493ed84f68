// The oracle's test API, with a `detect` that runs the bundle of `wa` on the plugin's engine and
// records each call.
import fs from "node:fs";
import path from "node:path";
import { takesEvent } from "../oracle/handlers.mjs";
import { testPath } from "../oracle/principle.mjs";
import { projectFiles } from "../oracle/project.mjs";
import { handlerEvent } from "../oracle/record.mjs";
import { runBundle } from "./host.mjs";

export { describe, expect, it, test } from "vitest";
export * from "../oracle/events.mjs";
export { source } from "../oracle/source.mjs";

/** @import { EventRecord, Finding, Handler } from "../oracle/types.js" */

const { EXAMPLES = "", BUILT = "" } = process.env;

/**
 * @param {EventRecord} given
 * @param {{ project?: string }} options
 */
export function detect(given, { project } = {}) {
  const event = handlerEvent(given);
  const [id, ...testFile] = path.relative(EXAMPLES, testPath()).split(path.sep);
  /** @param {string} name */
  const readBuilt = (name) => fs.readFileSync(path.join(BUILT, id, name), "utf8");
  /** @type {{ api: number, handlers: Handler[] }} */
  const { api, handlers } = JSON.parse(readBuilt("manifest.json"));
  const chosen = [];
  for (const [index, handler] of handlers.entries()) {
    if (takesEvent(handler, event)) chosen.push(index);
  }

  /** @type {Finding[]} */
  let findings = [];
  let verdict = "unselected";
  if (chosen.length > 0) {
    const files = projectFiles(path.join(EXAMPLES, id), project, event);
    findings = runBundle({ script: readBuilt("bundle.js"), api }, chosen, event, files);
    verdict = findings.length === 0 ? "quiet" : "fired";
  }

  const record = {
    file: testFile.join("/"),
    event: event.event,
    path: event.file?.relativePath ?? null,
    verdict,
    findings,
  };
  fs.appendFileSync(path.join(BUILT, id, "calls.jsonl"), `${JSON.stringify(record)}\n`);
  return findings;
}
