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
  /** The command line of a command, an output or a result. */
  command: string | null;
  /** Only a result has it. */
  status?: T.CommandStatus;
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

type Alias = PropertyDescriptor & ThisType<EventRecord>;

/** A property that stands for a part of a record, and warns when it is used. */
function alias<Value>(
  field: HandlerField,
  read: (record: EventRecord) => Value,
  change: (record: EventRecord, value: Value) => void,
): Alias {
  return {
    get(): Value {
      warnOfField(field);
      return read(this);
    },
    set(value: Value): void {
      warnOfField(field);
      change(this, value);
    },
  };
}

const linesByRecord = new WeakMap<EventRecord, string[]>();

function linesOf(record: EventRecord): string[] {
  if (!linesByRecord.has(record)) linesByRecord.set(record, record.text.split("\n"));
  return linesByRecord.get(record) as string[];
}

const fileOf = (record: EventRecord): RecordedFile => record.file as RecordedFile;
const toolOf = (record: EventRecord): RecordedTool => record.tool as RecordedTool;

// All records share these, since making functions for each would double the cost of `write()`.
const lines = alias("lines", linesOf, (record, value) => linesByRecord.set(record, value));
const written = alias(
  "written",
  (record) => fileOf(record).written,
  (record, value) => (fileOf(record).written = value),
);
const removed = alias(
  "removed",
  (record) => markedAsRemoved(fileOf(record).removed),
  (record, value) => (fileOf(record).removed = value),
);
const server = alias(
  "server",
  (record) => toolOf(record).server,
  (record, value) => (toolOf(record).server = value),
);
const input = alias(
  "input",
  (record) => toolOf(record).input,
  (record, value) => (toolOf(record).input = value),
);

const ALIASES: Record<EventRecord["event"], PropertyDescriptorMap> = {
  write: { lines, written, removed },
  read: { lines },
  delete: { lines, removed },
  prompt: { lines },
  command: { lines },
  output: { lines },
  tool: { lines, server, input },
  result: { lines },
  stop: { lines },
};
const WATCHING_IN: ProxyHandler<EventRecord> = { has: hasField };

/** Adds the fields that a handler's event of this kind has, without making them keys. */
export function withHandlerFields(record: EventRecord): EventRecord {
  Object.defineProperties(record, ALIASES[record.event]);
  return new Proxy(record, WATCHING_IN);
}

/** Answers `key in record`, which is false in the registry for a field that is only an alias. */
function hasField(record: EventRecord, key: string | symbol): boolean {
  const has = key in record;
  if (has && Object.hasOwn(HANDLER_FIELDS, key)) warnOfField(key as HandlerField);
  return has;
}

/** The list stays the same one, so that a test can still change it in place. */
function markedAsRemoved(list: T.WrittenLine[]): T.WrittenLine[] {
  for (const line of list) Object.assign(line, { removed: true });
  return list;
}

const refusedPaths = new Set<string>();

/** Warns once of each path that the registry refuses. */
export function checkPath(path: string): void {
  const isRefused = path === "" || path.split("/").includes("..");
  if (!isRefused || refusedPaths.has(path)) return;
  refusedPaths.add(path);
  warn("refused-path", `the registry refuses the path ${JSON.stringify(path)}`);
}
