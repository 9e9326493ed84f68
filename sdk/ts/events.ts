// Builds the event objects. Tests and detectors share this code, so both see one shape.
import type { EventKind } from "./event-names";
import type { AnyEvent, CommandStatus, File, RemovedLine, WrittenLine } from "./types";

/** What an event is made of, apart from its text. */
export type EventFields = {
  [Kind in EventKind]: { event: Kind; project: string | null } & FieldsByKind[Kind];
}[EventKind];

/** `Detail` in runtime/src/event.rs. */
interface FieldsByKind {
  write: WriteFields;
  read: FileFields;
  delete: FileFields;
  prompt: { cwd: string };
  command: { cwd: string };
  output: { cwd: string; command: string };
  tool: { cwd: string; server: string; tool: string };
  result: { cwd: string; command: string; status: CommandStatus };
  stop: { cwd: string };
}

export interface FileFields {
  path: string;
  relativePath: string;
  isNew: boolean;
}

export type NumberedLine = [line: number, text: string];

interface WriteFields extends FileFields {
  /** Null stands for every line. */
  written: number[] | null;
  /** Absent for version 3, whose events have no such key. */
  removed?: NumberedLine[];
}

export function eventOf(
  fields: EventFields,
  text: string,
  lines: string[] = text.split("\n"),
): AnyEvent {
  const common = { event: fields.event, text, lines, project: fields.project };
  return Object.assign(common, keysOfKind(fields, text, lines)) as AnyEvent;
}

/** The keys that this kind of event has besides the common ones. */
function keysOfKind(fields: EventFields, text: string, lines: string[]): object {
  switch (fields.event) {
    case "write": {
      const file = fileOf(fields, text, lines);
      const written = fields.written ? someLines(lines, fields.written) : everyLine(lines);
      if (!fields.removed) return { file, written };
      const removed = fields.removed.map(removedLine);
      return { file, written, removed };
    }
    case "read":
      return { file: fileOf(fields, text, lines) };
    case "delete":
      return { file: fileOf(fields, text, lines), removed: everyLineRemoved(lines) };
    case "prompt":
    case "stop":
      return { cwd: fields.cwd };
    case "command":
      return { cwd: fields.cwd, command: text };
    case "output":
      return { cwd: fields.cwd, command: fields.command };
    case "result":
      return { cwd: fields.cwd, command: fields.command, status: fields.status };
    case "tool":
      return { cwd: fields.cwd, server: fields.server, tool: fields.tool, input: JSON.parse(text) };
  }
}

export function fileOf(fields: FileFields, content: string, lines: string[]): File {
  const { path, relativePath, isNew } = fields;
  const name = path.slice(path.lastIndexOf("/") + 1);
  const dot = name.lastIndexOf(".");
  return {
    path,
    relativePath,
    name,
    ext: dot > 0 ? name.slice(dot).toLowerCase() : "",
    content,
    lines,
    isNew,
  };
}

function someLines(lines: readonly string[], numbers: readonly number[]): WrittenLine[] {
  return numbers.map((line) => ({ line, text: lines[line - 1] as string }));
}

// On a large file, `map` and its calls would take a tenth of the detector's time.
function everyLine(lines: readonly string[]): WrittenLine[] {
  const written: WrittenLine[] = [];
  for (let index = 0, count = lines.length; index < count; index++) {
    written[index] = { line: index + 1, text: lines[index] as string };
  }
  return written;
}

function everyLineRemoved(lines: readonly string[]): RemovedLine[] {
  return lines.map((text, index) => ({ line: index + 1, text, removed: true }));
}

function removedLine([line, text]: NumberedLine): RemovedLine {
  return { line, text, removed: true };
}
