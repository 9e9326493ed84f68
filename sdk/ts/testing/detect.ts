import { ask } from "../host";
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
  const answer = JSON.parse(String(ask("detect", options.project, ...partsOf(event)))) as Finding[] | string;
  if (typeof answer === "string") throw new Error(answer);
  return answer;
}

function numbers(lines: readonly WrittenLine[]): string {
  return lines.map((it) => it.line).join();
}

/** The little from which the host derives the event again. */
function partsOf(event: AnyEvent | WriteEventV3): unknown[] {
  switch (event?.event) {
    case "write": {
      const removed = "removed" in event ? (event.removed ?? []) : [];
      const { relativePath, content, isNew } = event.file;
      return [
        "write",
        content,
        relativePath,
        isNew,
        numbers(event.written),
        numbers(removed),
        removed.map((it) => it.text).join("\n"),
      ];
    }
    case "read":
    case "delete":
      return [event.event, event.file.content, event.file.relativePath];
    case "prompt":
    case "command":
      return [event.event, event.text];
    case "output":
      return ["output", event.text, event.command];
    case "tool":
      return ["tool", JSON.stringify(event.input, null, 2), event.server, event.tool];
    default:
      throw new TypeError('detect() takes an event, such as write("a.ts", "…") or prompt("…").');
  }
}
