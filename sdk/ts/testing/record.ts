// The host's record of an event, which is what `write()` and the other calls return.
import type * as T from "../types";
import { warn } from "./mistakes";

/** Replace `written` or `removed` to choose exact lines. */
export interface RecordedFile extends T.File {
  written: T.WrittenLine[];
  removed: T.WrittenLine[];
}

export interface RecordedTool {
  server: string;
  name: string;
  input: Record<string, unknown>;
}

export interface EventRecord {
  event: T.AnyEvent["event"];
  text: string;
  project: string;
  file: RecordedFile | null;
  /** The command line of a command or an output. */
  command: string | null;
  tool: RecordedTool | null;
  /** Null on file events. */
  cwd: string | null;
}

/** A record that also has the fields of `Event`. Those that only a handler has are unportable. */
export type RecordOf<Event> = EventRecord &
  Omit<Event, "file" | "tool"> &
  (Event extends { file: T.File } ? { file: RecordedFile } : unknown) &
  (Event extends { tool: string } ? { tool: RecordedTool } : unknown);

/** The fields that only a handler's event has, each with where a record keeps the same. */
export const HANDLER_FIELDS = {
  lines: 'text.split("\\n")',
  written: "file.written",
  removed: "file.removed",
  server: "tool.server",
  input: "tool.input",
};

export type HandlerField = keyof typeof HANDLER_FIELDS;

export function warnOfField(field: HandlerField): void {
  const instead = HANDLER_FIELDS[field];
  warn("handler-field", `a test's event has no ${field} in the registry: use ${instead}`);
}

/** Lets `field` be read and set on `record`, without being one of its keys. */
function lend<Value>(
  record: EventRecord,
  field: HandlerField,
  read: () => Value,
  change: (value: Value) => void,
): void {
  Object.defineProperty(record, field, {
    get(): Value {
      warnOfField(field);
      return read();
    },
    set(value: Value): void {
      warnOfField(field);
      change(value);
    },
  });
}

/** Adds the fields that a handler's event of this kind has. */
export function withHandlerFields(record: EventRecord): EventRecord {
  const { event, file, tool } = record;
  let lines: string[] | undefined;
  lend(
    record,
    "lines",
    () => (lines ??= record.text.split("\n")),
    (value) => (lines = value),
  );
  if (file && event === "write") {
    lend(
      record,
      "written",
      () => file.written,
      (value) => (file.written = value),
    );
  }
  if (file && event !== "read") {
    lend(
      record,
      "removed",
      () => markedAsRemoved(file.removed),
      (value) => (file.removed = value),
    );
  }
  if (tool) {
    lend(
      record,
      "server",
      () => tool.server,
      (value) => (tool.server = value),
    );
    lend(
      record,
      "input",
      () => tool.input,
      (value) => (tool.input = value),
    );
  }
  return new Proxy(record, { has: hasField });
}

/** Answers `key in record`, which is false in the registry for a field that is only lent. */
function hasField(record: EventRecord, key: string | symbol): boolean {
  const has = key in record;
  if (has && Object.hasOwn(HANDLER_FIELDS, key)) warnOfField(key as HandlerField);
  return has;
}

/** The list stays the same one, so that a test can still change it in place. */
function markedAsRemoved(lines: T.WrittenLine[]): T.WrittenLine[] {
  for (const line of lines) Object.assign(line, { removed: true });
  return lines;
}

const refusedPaths = new Set<string>();

/** Warns once of each path that the registry refuses. */
export function checkPath(path: string): void {
  const isRefused = path === "" || path.split("/").includes("..");
  if (!isRefused || refusedPaths.has(path)) return;
  refusedPaths.add(path);
  warn("refused-path", `the registry refuses the path ${JSON.stringify(path)}`);
}
