// Where a detector's isolate starts: it lists the handlers, or runs the chosen ones on one event.
import { eventOf, type Facts } from "../events";
import { registry, type Handler } from "../handlers";
import { ask, entries } from "../host";
import type { AnyEvent } from "../types";

// Held until the isolate ends, which is quicker than freeing its lines one by one.
let event: AnyEvent;

/** Without an event it lists the handlers. `chosen` has the indexes of those that the host selected. */
export function main(chosen?: string, facts?: string, text?: string, lines?: string[]): string | undefined {
  if (chosen === undefined) registry.phase = "listing";
  for (const entry of entries) entry.load();
  registry.phase = "running";
  if (chosen === undefined || facts === undefined || text === undefined) {
    const listed = registry.handlers.map(({ event, globs, stack, options }) => ({
      event,
      globs,
      stack,
      keys: Object.keys(options),
    }));
    return JSON.stringify(listed);
  }
  event = eventOf(JSON.parse(facts) as Facts, text, lines);
  const kind = event.event;
  for (const index of JSON.parse(chosen) as number[]) {
    const handler = registry.handlers[index];
    if (handler?.event !== kind) throw new Error("The detector registered other handlers than when it was built.");
    ask("handler", index);
    for (const found of findingsOf(handler)) if (!report(found)) return undefined;
  }
  return undefined;
}

function findingsOf(handler: Handler): Iterable<unknown> {
  const result = handler.detect.call(handler.options, event);
  if (result === undefined || result === null) return [];
  if (typeof result === "object") {
    if (Symbol.iterator in result) return result as Iterable<unknown>;
    if ("then" in result || Symbol.asyncIterator in result) {
      throw new TypeError("Detectors cannot be async. Remove `async` from detect: node:fs reads synchronously.");
    }
  }
  const kind = typeof result === "object" ? "an object" : `a ${typeof result}`;
  throw new TypeError(`detect returned ${kind}. Yield findings from *detect, or return a list of them, or nothing.`);
}

/** Hands one yielded value to the host, which says whether it wants more. */
function report(found: unknown): boolean {
  if (typeof found !== "object" || found === null || Array.isArray(found)) return ask("stray", found) === true;
  const { line, endLine, removed, match, file, depth } = found as Record<string, unknown>;
  return ask("finding", line, endLine, removed, match, file, depth) === true;
}
