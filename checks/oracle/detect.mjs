// Runs the detector of the running test on one event.
import { posix as path } from "node:path";
import { evaluate } from "./engine.mjs";
import { checkFinding } from "./findings.mjs";
import { takesEvent } from "./handlers.mjs";
import { currentPrinciple } from "./principle.mjs";
import { PROJECT_ROOT, projectFiles } from "./project.mjs";
import { handlerEvent } from "./record.mjs";

/** @import { EventRecord, ProjectFiles } from "./types.js" */

const LIMIT_MS = Number(process.env.LIMIT_MS ?? 100);
const MAX_FINDINGS = 20;
const LEFT_OUT = "The host would leave out ";

/**
 * Puts `prefix` before the message of whatever `body` throws.
 * @type {<Result>(prefix: string, body: () => Result) => Result}
 */
const withPrefix = (prefix, body) => {
  try {
    return body();
  } catch (cause) {
    throw new Error(prefix + (cause instanceof Error ? cause.message : String(cause)), { cause });
  }
};

/**
 * Answers the isolate's `node:path`, whose working folder is the project's root.
 * @param {Exclude<keyof typeof path, "sep" | "delimiter" | "posix" | "win32">} name
 * @param {string[]} values
 */
function hostPath(name, values) {
  if (name === "resolve") return path.resolve(PROJECT_ROOT, ...values);
  return Reflect.apply(path[name], path, values);
}

/**
 * @param {EventRecord} record
 * @param {{ project?: string }} options
 */
export function detect(record, { project } = {}) {
  const given = handlerEvent(record);
  const { folder, script, api, handlers } = currentPrinciple();
  // Removed lines came with version 4.
  const event = api === 3 ? { ...given, removed: undefined } : given;
  const files = projectFiles(folder, project, event);
  if (!handlers.some((handler) => takesEvent(handler, event))) return [];

  /** @type {(method: keyof ProjectFiles, file: string) => unknown} */
  const hostFs = (method, file) => files[method](file);
  const globals = { eventJson: JSON.stringify(event), hostFs, hostPath };
  const dispatch = `dispatch(JSON.parse(eventJson), ${MAX_FINDINGS + 1})`;
  /** @type {unknown[]} */
  const findings = withPrefix("The detector failed: ", () =>
    evaluate(`${script};${dispatch}`, globals, LIMIT_MS),
  );
  if (findings.length > MAX_FINDINGS) {
    throw new Error(`${LEFT_OUT}all but ${MAX_FINDINGS} findings`);
  }
  if (findings.length === 0) return [];

  // Checking a finding's `file` must not count towards the detector's limit on file calls.
  const unusedFiles = projectFiles(folder, project, event);
  return withPrefix(LEFT_OUT, () =>
    findings.map((finding) => checkFinding(finding, event, unusedFiles)),
  );
}
