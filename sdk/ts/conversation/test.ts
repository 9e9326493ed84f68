// `wa:conversation/test`: the events of `wa:conversation`, and several events in a row.
import { ask } from "../host";
import { detect, type DetectOptions } from "../testing/detect";
import { checked, record } from "../testing/events";
import { checkOptions, raised } from "../testing/mistakes";
import type { RecordOf } from "../testing/record";
import type { CommandStatus, Finding, ResultEvent, StopEvent } from "../types";
import { findNonJson, toJson } from "./json";

/** What `write()`, `command()`, `result()` and the other calls return. */
export type TestEvent = Parameters<typeof detect>[0];

/** A command ended. By default it succeeded, and printed nothing. */
export function result(
  command: string,
  options: { status?: CommandStatus; text?: string } = {},
): RecordOf<ResultEvent> {
  // With a misspelt option a failure would count as a success, so a warning is too little.
  const { status = "succeeded", text = "", ...others } = options;
  if (typeof options !== "object" || Object.keys(others).length > 0) {
    const example = 'result("npm test", { status: "failed", text: "1 failed" })';
    throw raised(new TypeError(`result() takes the options { status, text }, as in ${example}.`));
  }
  return record<ResultEvent>("result", text, { command: checked(command, "command"), status });
}

/** The agent is about to end its turn, with `text` as its last message. */
export function stop(text: string = ""): RecordOf<StopEvent> {
  return record<StopEvent>("stop", text, {});
}

/**
 * Runs the detector on the events in order, with one memory, and returns each event's findings.
 * `memory` gives values by name to start from, in place of the initial ones.
 */
export function conversation<const Events extends readonly TestEvent[]>(
  events: Events,
  options: DetectOptions & { memory?: Record<string, unknown> } = {},
): { -readonly [Index in keyof Events]: Finding[] } {
  if (!Array.isArray(events)) {
    const example = 'conversation([write("a.ts", "…"), command("git commit")])';
    throw raised(new TypeError(`conversation() takes a list of events, as in ${example}.`));
  }
  checkOptions("conversation", options, ["project", "memory"]);
  const { project, memory = {} } = options;
  if (typeof memory !== "object" || !memory || Array.isArray(memory) || findNonJson(memory, -1)) {
    const message = "conversation() takes memory as JSON values by name, as in { checked: true }.";
    throw raised(new TypeError(message));
  }
  ask("conversation-began", toJson(memory));
  try {
    return events.map((event) => detect(event, project === undefined ? {} : { project })) as never;
  } finally {
    ask("conversation-ended");
  }
}
