import { ask, fromJson, type Detected, type Json, type Numbers } from "../host";
import type { AnyEvent, Finding, WriteEventV3, WrittenLine } from "../types";
import { checkOptions, raised } from "./mistakes";
import { checkPath, HANDLER_FIELDS, warnOfField } from "./record";
import type { EventRecord, HandlerField, RecordedFile, RecordedTool } from "./record";

export interface DetectOptions {
  /** A folder of the principle, such as `fixtures/app`, whose files appear under `/project`. */
  project?: string;
}

/** What the last call of `detect()` threw, if it threw. */
export const lastDetect: { error: Error | undefined } = { error: undefined };

/**
 * Runs the built detector on `event` in a fresh isolate, and returns its findings.
 * It throws when the detector fails, or yields something that the plugin would leave out.
 */
export function detect(
  event: EventRecord | AnyEvent | WriteEventV3,
  options: DetectOptions = {},
): Finding[] {
  checkOptions("detect", options, ["project"]);
  lastDetect.error = undefined;
  const detected = fromJson(send(recordOf(event), options.project));
  if ("findings" in detected) return detected.findings;
  lastDetect.error = raised(new Error(detected.error.message), detected.error.shared);
  throw lastDetect.error;
}

/** A copy with a handler's fields, as in `{ ...write(…), written }`, put in their places. */
function recordOf(event: object): EventRecord {
  // Spreading leaves out the fields that are only aliases on a record.
  const given = { ...event } as Record<string, unknown>;
  for (const field of Object.keys(HANDLER_FIELDS) as HandlerField[]) {
    if (field in given) warnOfField(field);
  }
  const record = given as unknown as EventRecord;
  if (record.file) {
    const { written = record.file.written, removed = record.file.removed } = given;
    record.file = { ...record.file, written, removed: removed ?? [] } as RecordedFile;
  }
  if (record.event === "tool") {
    const named = (event as Partial<EventRecord>).tool;
    if (typeof named === "string") warnOfField("server");
    const tool = typeof named === "string" ? toolOfHandlerEvent(event, named) : named;
    const { server = tool?.server, input = tool?.input } = given;
    record.tool = { server, name: tool?.name, input } as RecordedTool;
  }
  return record;
}

/** The call of an event whose `tool` is only a name, as a handler's is. */
function toolOfHandlerEvent(event: object, name: string): Partial<RecordedTool> {
  const { server, input } = event as RecordedTool;
  return { server, name, input };
}

/** Sends the little from which the host derives the event again. */
function send(record: EventRecord, project: string | undefined): Json<Detected> {
  const { event, text, file, tool } = record;
  switch (event) {
    case "write": {
      if (!file) throw notAnEvent();
      checkPath(file.relativePath);
      return ask(
        "detect",
        project,
        file.content,
        "write",
        file.relativePath,
        file.isNew,
        numbersOf(file.written),
        numbersOf(file.removed),
        file.removed.map((removed) => removed.text).join("\n"),
      );
    }
    case "read":
    case "delete":
      if (!file) throw notAnEvent();
      checkPath(file.relativePath);
      return ask("detect", project, file.content, event, file.relativePath);
    case "prompt":
    case "command":
    case "stop":
      return ask("detect", project, text, event);
    case "output":
      return ask("detect", project, text, "output", record.command ?? "");
    case "result": {
      const { status } = record;
      if (status !== "succeeded" && status !== "failed" && status !== "unknown") {
        throw raised(new TypeError('The status must be "succeeded", "failed" or "unknown".'));
      }
      return ask("detect", project, text, "result", record.command ?? "", status);
    }
    case "tool": {
      if (!tool) throw notAnEvent();
      const input = JSON.stringify(tool.input, null, 2);
      return ask("detect", project, input, "tool", tool.server, tool.name);
    }
    default:
      throw notAnEvent(event);
  }
}

/** The parameter's type makes the compiler ask for a `case` for every kind of event. */
function notAnEvent(_kind?: never): Error {
  const message = 'detect() takes an event, such as write("a.ts", "…") or prompt("…").';
  return raised(new TypeError(message));
}

function numbersOf(lines: readonly WrittenLine[]): Numbers {
  return lines.map((written) => written.line).join();
}
