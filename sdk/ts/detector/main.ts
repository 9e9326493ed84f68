// Where a detector's isolate starts: it lists the handlers, or runs the chosen ones on one event.
import { eventOf, type EventFields } from "../events";
import { registered, type Handler } from "../handlers";
import { ask, entries, fromJson, type Json } from "../host";
import type { AnyEvent } from "../types";

/** `Handler` in runtime/src/detector.rs. */
interface ListedHandler extends Pick<Handler, "event" | "globs" | "stack"> {
  keys: string[];
}

/** A finding's keys, and the `text` of a written line that is yielded as it is. */
const EXPECTED_KEYS = ["line", "endLine", "removed", "match", "file", "depth", "text"];

// The event is held until the isolate ends, which is quicker than freeing its lines one by one.
let event: AnyEvent;

/**
 * Runs the handlers whose indexes are `chosen`. Without arguments it returns the list of all
 * handlers as JSON. The arguments are made in runtime/src/protocol/input.rs.
 */
export function main(
  chosen?: Json<number[]>,
  fields?: Json<EventFields>,
  text?: string,
  lines?: string[],
): string | undefined {
  const isListing = chosen === undefined || fields === undefined || text === undefined;
  if (isListing) registered.phase = "listing";
  for (const entry of entries) entry.load();
  registered.phase = "running";
  if (isListing) return JSON.stringify(registered.handlers.map(listed));

  event = eventOf(fromJson(fields), text, lines);
  runHandlers(fromJson(chosen));
  return undefined;
}

function listed(handler: Handler): ListedHandler {
  const { globs, stack, options } = handler;
  return { event: handler.event, globs, stack, keys: Object.keys(options) };
}

function runHandlers(chosen: readonly number[]): void {
  // A handler may change the event object, so its kind is read first.
  const kind = event.event;
  for (const index of chosen) {
    const handler = registered.handlers[index];
    if (handler?.event !== kind) {
      throw new Error("The detector registered other handlers than when it was built.");
    }
    ask("handler", index);
    let wantsMore = true;
    for (const found of watchingReturn(findingsOf(handler))) {
      wantsMore = report(found);
      if (!wantsMore) break;
    }
    registered.afterHandler?.();
    if (!wantsMore) return;
  }
}

/** Passes the findings on, and tells the host of a generator that returns some instead. */
function* watchingReturn(findings: Iterable<unknown>): Iterable<unknown> {
  const returned: unknown = yield* findings;
  const isEmptyList = Array.isArray(returned) && returned.length === 0;
  if (typeof returned === "object" && returned !== null && !isEmptyList) ask("returned");
}

function findingsOf(handler: Handler): Iterable<unknown> {
  // The plugin calls it as a plain function, so it has no `this`.
  const { detect } = handler;
  const result = detect(event);
  if (result === undefined || result === null) return [];
  if (typeof result === "object") {
    if (Symbol.iterator in result) return result as Iterable<unknown>;
    if ("then" in result || Symbol.asyncIterator in result) {
      throw new TypeError(
        "Detectors cannot be async. Remove `async` from detect: node:fs reads synchronously.",
      );
    }
  }
  const kind = typeof result === "object" ? "an object" : `a ${typeof result}`;
  throw new TypeError(
    `detect returned ${kind}. Yield findings from *detect, or return a list of them, or nothing.`,
  );
}

/** Hands one yielded value to the host, which says whether it wants more. */
function report(found: unknown): boolean {
  const isList = Array.isArray(found);
  if (typeof found !== "object" || found === null || isList) {
    return ask("not-a-finding", found, isList);
  }
  const { line, endLine, removed, match, file, depth } = found as Record<string, unknown>;
  const otherKeys = Object.keys(found).filter((key) => !EXPECTED_KEYS.includes(key));
  return ask("finding", line, endLine, removed, match, file, depth, otherKeys.join("\n"));
}
