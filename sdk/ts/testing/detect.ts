import { ask, fromJson, type Detected, type Json, type Numbers } from "../host";
import type { AnyEvent, Finding, WriteEventV3, WrittenLine } from "../types";

export interface DetectOptions {
  /** A folder of the principle, such as `fixtures/app`, whose files appear under `/project`. */
  project?: string;
}

/**
 * Runs the built detector on `event` in a fresh isolate, and returns its findings.
 * It throws when the detector fails, or yields something that the plugin would leave out.
 */
export function detect(event: AnyEvent | WriteEventV3, options: DetectOptions = {}): Finding[] {
  const detected = fromJson(send(event, options.project));
  if ("error" in detected) throw new Error(detected.error);
  return detected.findings;
}

/** Sends the little from which the host derives the event again. */
function send(event: AnyEvent | WriteEventV3, project: string | undefined): Json<Detected> {
  switch (event?.event) {
    case "write": {
      const { relativePath, content, isNew } = event.file;
      const removed = "removed" in event ? (event.removed ?? []) : [];
      const removedText = removed.map(({ text }) => text).join("\n");
      return ask(
        "detect",
        project,
        content,
        "write",
        relativePath,
        isNew,
        numbersOf(event.written),
        numbersOf(removed),
        removedText,
      );
    }
    case "read":
    case "delete":
      return ask("detect", project, event.file.content, event.event, event.file.relativePath);
    case "prompt":
    case "command":
      return ask("detect", project, event.text, event.event);
    case "output":
      return ask("detect", project, event.text, "output", event.command);
    case "tool": {
      const text = JSON.stringify(event.input, null, 2);
      return ask("detect", project, text, "tool", event.server, event.tool);
    }
    default:
      throw notAnEvent(event);
  }
}

/** The parameter's type makes the compiler ask for a `case` for every kind of event. */
function notAnEvent(_value: never): Error {
  return new TypeError('detect() takes an event, such as write("a.ts", "…") or prompt("…").');
}

function numbersOf(lines: readonly WrittenLine[]): Numbers {
  return lines.map((written) => written.line).join();
}
