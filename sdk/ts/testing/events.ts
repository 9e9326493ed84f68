// The events that a test can make.
import { eventOf, type Facts, type FileFacts, type NumberedLine } from "../events";
import type * as T from "../types";
import { locate, type Pieces } from "./locate";

const project = "/project";

export interface Change {
  /** Text that the edit put in, as it stands in the content. */
  written?: Pieces;
  /** Text that the edit took out, as it stands in `before`. */
  removed?: Pieces;
  /** The file before the edit. */
  before?: string;
}

function checked(value: string, name: string): string {
  if (typeof value !== "string") {
    throw new TypeError(`The ${name} must be a string, and it is ${typeof value}.`);
  }
  return value;
}

function make<Event extends T.AnyEvent>(facts: Facts, text: string): Event {
  return eventOf(facts, checked(text, "event's text")) as Event;
}

function fileAt(path: string, isNew: boolean = false): FileFacts & { project: string } {
  const relativePath = checked(path, "path")
    .replaceAll("\\", "/")
    .replace(/^\.?\/+/, "");
  return { project, path: `${project}/${relativePath}`, relativePath, isNew };
}

/** The agent wrote every line of a file. */
export function write(
  path: string,
  content: string,
  options: { isNew?: boolean } = {},
): T.WriteEvent {
  const file = fileAt(path, options.isNew === true);
  return make({ event: "write", ...file, written: null, removed: [] }, content);
}

/** The agent changed part of a file. `content` is the file afterwards. */
export function edit(path: string, content: string, change: Change): T.WriteEvent {
  const { written: writtenPieces, removed: removedPieces, before } = change ?? {};
  if (before === undefined && removedPieces !== undefined && removedPieces.length > 0) {
    throw new Error(
      "edit(): to locate the removed text, pass the file as it was before the edit as before.",
    );
  }
  const written = locate(checked(content, "content"), writtenPieces, "written");
  const linesBefore = before?.split("\n") ?? [];
  const removed: NumberedLine[] = [];
  for (const line of locate(before ?? "", removedPieces, "removed")) {
    removed.push([line, linesBefore[line - 1] ?? ""]);
  }
  if (written.length + removed.length === 0) {
    throw new Error(
      "edit(): nothing was written or removed. " +
        "Pass { written } or { removed, before }, or use write().",
    );
  }
  return make({ event: "write", ...fileAt(path), written, removed }, content);
}

/** The agent read a file. */
export function read(path: string, content: string): T.ReadEvent {
  return make({ event: "read", ...fileAt(path) }, content);
}

/** The agent deleted a file that held `content`. */
export function deleted(path: string, content: string): T.DeleteEvent {
  return make({ event: "delete", ...fileAt(path) }, content);
}

/** The agent was sent a message. */
export function prompt(text: string): T.PromptEvent {
  return make({ event: "prompt", project, cwd: project }, text);
}

/** The agent is about to run a command. */
export function command(text: string): T.CommandEvent {
  return make({ event: "command", project, cwd: project }, text);
}

/** A command printed `text`. */
export function output(commandLine: string, text: string): T.OutputEvent {
  checked(commandLine, "command");
  return make({ event: "output", project, cwd: project, command: commandLine }, text);
}

/** The agent is about to call an MCP tool. Only version 5 detectors run on it. */
export function tool(server: string, name: string, input: object = {}): T.ToolEvent {
  const names = { server: checked(server, "server"), tool: checked(name, "tool's name") };
  const text = JSON.stringify(input, null, 2);
  return make({ event: "tool", project, cwd: project, ...names }, text);
}
