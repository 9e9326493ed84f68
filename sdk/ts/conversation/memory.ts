// Values that outlive a run. The host stores them as JSON, and enforces the limit on their size.
import { registered } from "../handlers";
import { ask, fromJson } from "../host";
import { findNonJson, toJson } from "./json";

export interface Memory<Value> {
  /** Assign to it, or change it in place. It must stay JSON: no Set, Map or undefined. */
  value: Value;
}

/** Each memory by its name, with its value as the host last saw it. */
const declared = new Map<string, { cell: Memory<unknown>; json: string }>();

/**
 * Declares a value that this principle keeps for the whole conversation. Call it at the top level.
 * All of a principle's memory has at most 64 KB as JSON.
 */
export function memory<Value>(name: string, initial: Value): Memory<Value> {
  if (registered.phase === "running") {
    throw new Error(
      "memory() was called while a handler ran. Declare it at the top level of the detector, " +
        "and use its .value in the handler.",
    );
  }
  if (typeof name !== "string" || name === "") {
    throw new TypeError('memory() needs a name first, as in memory("checked", false).');
  }
  if (declared.has(name)) {
    throw new Error(
      `The memory ${JSON.stringify(name)} is declared twice. ` +
        "Declare it once and share the constant, or give one another name.",
    );
  }
  const problem = findNonJson(initial);
  if (problem !== undefined) {
    throw new TypeError(
      `The memory ${JSON.stringify(name)} must be JSON, and its initial value${problem}. ` +
        "Use a list for a Set, a plain object for a Map, and null for no value.",
    );
  }
  const stored = ask("memory-declared", name, new Error().stack);
  // Sealed, so that assigning to a misspelt `value` throws.
  const cell = Object.seal({ value: stored === undefined ? initial : (fromJson(stored) as Value) });
  declared.set(name, { cell, json: toJson(cell.value) });
  registered.afterHandler = reportChanges;
  return cell;
}

function reportChanges(): void {
  for (const [name, entry] of declared) {
    const problem = findNonJson(entry.cell.value);
    if (problem !== undefined) {
      ask("memory-not-json", name, `value${problem}`);
      continue;
    }
    const json = toJson(entry.cell.value);
    if (json !== entry.json) ask("memory-changed", name, json);
    entry.json = json;
  }
}
