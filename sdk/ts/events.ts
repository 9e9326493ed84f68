// Builds the event objects. Tests and detectors share it, so both see one shape.
import type { AnyEvent, File, RemovedLine, WrittenLine } from "./types";

/** What an event is made of, apart from its text. */
export type Facts = { project: string | null } & (
  | (FileFacts & { event: "write"; written: number[] | null; removed: [number, string][] | null })
  | (FileFacts & { event: "read" })
  | (FileFacts & { event: "delete" })
  | { event: "prompt" | "command"; cwd: string }
  | { event: "output"; cwd: string; command: string }
  | { event: "tool"; cwd: string; server: string; tool: string }
);

export interface FileFacts {
  path: string;
  relativePath: string;
  isNew: boolean;
}

function fileOf({ path, relativePath, isNew }: FileFacts, content: string, lines: string[]): File {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const dot = name.lastIndexOf(".");
  return {
    path,
    relativePath,
    name,
    ext: dot > 0 ? name.slice(dot).toLowerCase() : "",
    content,
    // A copy. The engine makes this one in a single step, and that of `slice` line by line.
    lines: lines.toSpliced(0, 0),
    isNew,
  };
}

// A loop, since on a large file `map` and its calls would take a tenth of the detector's time.
function everyLine(lines: readonly string[]): WrittenLine[] {
  const written: WrittenLine[] = [];
  for (let at = 0, count = lines.length; at < count; at++) written[at] = { line: at + 1, text: lines[at] as string };
  return written;
}

/** A `written` of null is every line. A `removed` of null leaves the key out, as version 3 does. */
export function eventOf(facts: Facts, text: string, lines: string[] = text.split("\n")): AnyEvent {
  const base = { event: facts.event, text, lines, project: facts.project };
  const add = (more: object): AnyEvent => Object.assign(base, more) as AnyEvent;
  switch (facts.event) {
    case "write": {
      const written: WrittenLine[] = facts.written
        ? facts.written.map((line) => ({ line, text: lines[line - 1] as string }))
        : everyLine(lines);
      const removed = facts.removed?.map(([line, it]): RemovedLine => ({ line, text: it, removed: true }));
      const file = fileOf(facts, text, lines);
      return add(removed ? { file, written, removed } : { file, written });
    }
    case "read":
      return add({ file: fileOf(facts, text, lines) });
    case "delete": {
      const removed = lines.map((it, at): RemovedLine => ({ line: at + 1, text: it, removed: true }));
      return add({ file: fileOf(facts, text, lines), removed });
    }
    case "prompt":
      return add({ cwd: facts.cwd });
    case "command":
      return add({ cwd: facts.cwd, command: text });
    case "output":
      return add({ cwd: facts.cwd, command: facts.command });
    case "tool":
      return add({ cwd: facts.cwd, server: facts.server, tool: facts.tool, input: JSON.parse(text) });
  }
}
