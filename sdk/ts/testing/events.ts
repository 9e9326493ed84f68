// The events that a test can make.
import { fileOf } from "../events";
import type * as T from "../types";
import { locateChange, type EditChange } from "./locate";
import { checkOptions, raised } from "./mistakes";
import { checkPath, withHandlerFields } from "./record";
import type { EventRecord, RecordedFile, RecordOf } from "./record";

const project = "/project";

export function checked(value: string, name: string): string {
  if (typeof value !== "string") {
    throw raised(new TypeError(`The ${name} must be a string, and it is ${typeof value}.`));
  }
  return value;
}

export function record<Event extends T.AnyEvent>(
  event: Event["event"],
  text: string,
  rest: Partial<EventRecord>,
): RecordOf<Event> {
  checked(text, "event's text");
  const cwd = rest.file ? null : project;
  const whole = { event, text, project, file: null, command: null, tool: null, cwd, ...rest };
  return withHandlerFields(whole) as RecordOf<Event>;
}

/** A file of which no line is written or removed yet. */
function fileAt(path: string, content: string, isNew: boolean = false): RecordedFile {
  const relativePath = checked(path, "path")
    .replaceAll("\\", "/")
    .replace(/^\.?\/+/, "");
  checkPath(relativePath);
  const fields = { path: `${project}/${relativePath}`, relativePath, isNew };
  const file = fileOf(fields, content, checked(content, "content").split("\n"));
  return Object.assign(file, { written: [], removed: [] });
}

function everyLine(file: T.File): T.WrittenLine[] {
  return file.lines.map((text, index) => ({ line: index + 1, text }));
}

/** The agent wrote every line of a file. */
export function write(
  path: string,
  content: string,
  options: { isNew?: boolean } = {},
): RecordOf<T.WriteEvent> {
  checkOptions("write", options, ["isNew"]);
  const file = fileAt(path, content, options.isNew === true);
  file.written = everyLine(file);
  return record<T.WriteEvent>("write", content, { file });
}

/** The agent changed part of a file. `content` is the file afterwards. */
export function edit(path: string, content: string, change: EditChange): RecordOf<T.WriteEvent> {
  checkOptions("edit", change, ["written", "removed", "before"]);
  const file = fileAt(path, content);
  Object.assign(file, locateChange(file, change ?? {}));
  return record<T.WriteEvent>("write", content, { file });
}

/** The agent read a file. */
export function read(path: string, content: string): RecordOf<T.ReadEvent> {
  return record<T.ReadEvent>("read", content, { file: fileAt(path, content) });
}

/** The agent deleted a file that held `content`. */
export function deleted(path: string, content: string): RecordOf<T.DeleteEvent> {
  const file = fileAt(path, content);
  file.removed = everyLine(file);
  return record<T.DeleteEvent>("delete", content, { file });
}

/** The agent was sent a message. */
export function prompt(text: string): RecordOf<T.PromptEvent> {
  return record<T.PromptEvent>("prompt", text, {});
}

/** The agent is about to run a command. */
export function command(text: string): RecordOf<T.CommandEvent> {
  return record<T.CommandEvent>("command", text, { command: text });
}

/** A command printed `text`. */
export function output(commandLine: string, text: string): RecordOf<T.OutputEvent> {
  return record<T.OutputEvent>("output", text, { command: checked(commandLine, "command") });
}

/** The agent is about to call an MCP tool. Only version 5 detectors run on it. */
export function tool(server: string, name: string, input: object = {}): RecordOf<T.ToolEvent> {
  const names = { server: checked(server, "server"), name: checked(name, "tool's name") };
  const text = checked(JSON.stringify(input, null, 2), "input as JSON");
  return record<T.ToolEvent>("tool", text, { tool: { ...names, input: JSON.parse(text) } });
}
