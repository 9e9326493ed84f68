// The baseline's test API, with a `detect` that runs wa's bundle on the plugin's engine and records each call.
import fs from "node:fs";
import path from "node:path";
import { matchesGlobs } from "../../bench/baseline/globs.js";
import { checked, projectFiles, testPath } from "../../bench/baseline/test-api.js";
import { call } from "./engine.mjs";

export * from "../../bench/baseline/test-api.js";

/** @import { Entry, Event, Files } from "../../bench/baseline/test-api.js" */

const { EXAMPLES = "", BUILT = "" } = process.env;

/** In the order of sdk/ts/fs.ts. */
const FAILURES = ["ENOENT", "ENOTDIR", "EISDIR", "EMFILE"];

/** @type {(files: Files, request: string, file: string) => string | number} */
const answerFs = (files, request, file) => {
  const { code, value } = files(request === "open" ? "read" : request === "scandir" ? "list" : "stat", file);
  if (value === undefined) return FAILURES.indexOf(String(code));
  if (typeof value === "string") return value;
  /** @param {Entry} entry */
  const kind = (entry) => (entry.dir ? "folder" : "file");
  return JSON.stringify(Array.isArray(value) ? value.map((it) => [it.name, kind(it)]) : [kind(value), value.size]);
};

/** The `Facts` of sdk/ts/events.ts. @type {(event: Event, api: number) => string} */
const factsOf = ({ file, written, removed, ...rest }, api) =>
  JSON.stringify({
    ...rest,
    ...file,
    written: written?.map((it) => it.line),
    removed: api === 3 ? null : removed?.map((it) => [it.line, it.text]),
  });

/**
 * @param {Event} event
 * @param {{ project?: string }} options
 */
export function detect(event, { project } = {}) {
  const [id, ...testFile] = path.relative(EXAMPLES, testPath()).split(path.sep);
  /** @param {string} name */
  const built = (name) => fs.readFileSync(path.join(BUILT, id, name), "utf8");
  /** @type {{ api: number, handlers: { event: string, globs: string[] }[] }} */
  const { api, handlers } = JSON.parse(built("manifest.json"));
  const chosen = handlers.flatMap((it, index) =>
    it.event === event.event && (!event.file || matchesGlobs(event.file.relativePath, it.globs)) ? [index] : [],
  );

  const files = projectFiles(path.join(EXAMPLES, id), project, event);
  /** @type {object[]} */
  const findings = [];
  /** @type {string | undefined} */
  let failure;
  /** @type {import("./engine.mjs").Ask} */
  const ask = (request, ...values) => {
    if (request === "fs") return answerFs(files, values[0], values[1]);
    if (request === "root") return "/project";
    if (request === "finding") {
      const [line, endLine, removed, match, file, depth] = values;
      findings.push(checked({ line, endLine, removed, match, file, depth }, event, files));
      return true;
    }
    if (request !== "handler") failure = [request, ...values].join(" ");
    return undefined;
  };
  if (chosen.length > 0) call(built("bundle.js"), ask, JSON.stringify(chosen), factsOf(event, api), event.text);
  if (failure) throw new Error(failure);

  const verdict = chosen.length === 0 ? "unselected" : findings.length === 0 ? "quiet" : "fired";
  const made = { file: testFile.join("/"), event: event.event, path: event.file?.relativePath ?? null };
  fs.appendFileSync(path.join(BUILT, id, "calls.jsonl"), `${JSON.stringify({ ...made, verdict, findings })}\n`);
  return findings;
}
