// The events and findings of every API version. Each `vN.ts` exports the ones that it has.

/** The file that an event is about. Paths use forward slashes. */
export interface File {
  /** The absolute path. */
  path: string;
  /** The path from the project root. Globs are matched against it. */
  relativePath: string;
  name: string;
  /** Lower case, with its dot. Empty for `.gitignore` or `Makefile`. */
  ext: string;
  content: string;
  /** The same list as the event's `lines`. */
  lines: string[];
  /** True only on a write that made the file. */
  isNew: boolean;
}

/** A line that the agent wrote. It can be yielded as it is. */
export interface WrittenLine {
  line: number;
  text: string;
}

/** A line that the agent removed, numbered as before the change. It can be yielded as it is. */
export interface RemovedLine extends WrittenLine {
  removed: true;
}

export interface BaseEvent {
  text: string;
  /** `text` split at `\n`. A `\r` stays on its line. */
  lines: string[];
  /** The project root, or null outside a project. */
  project: string | null;
}

export interface WriteEventV3 extends BaseEvent {
  event: "write";
  file: File;
  /** The lines of this change. Judge these, not the whole file. */
  written: WrittenLine[];
}

export interface WriteEvent extends WriteEventV3 {
  /** Empty when the earlier text is unknown, as for a new file. */
  removed: RemovedLine[];
}

export interface ReadEvent extends BaseEvent {
  event: "read";
  file: File;
}

export interface DeleteEvent extends BaseEvent {
  event: "delete";
  /** The file as it was. */
  file: File;
  removed: RemovedLine[];
}

export interface PromptEvent extends BaseEvent {
  event: "prompt";
  cwd: string;
}

export interface CommandEvent extends BaseEvent {
  event: "command";
  cwd: string;
  /** The command line that is about to run: the same as `text`. */
  command: string;
}

export interface OutputEvent extends BaseEvent {
  event: "output";
  cwd: string;
  /** The command that printed `text`. */
  command: string;
}

export interface ToolEvent extends BaseEvent {
  event: "tool";
  cwd: string;
  server: string;
  tool: string;
  /** The call's arguments. `text` holds them as JSON, indented by two. */
  input: Record<string, unknown>;
}

/** `"unknown"` when the agent does not say, or the command still runs in the background. */
export type CommandStatus = "succeeded" | "failed" | "unknown";

export interface ResultEvent extends BaseEvent {
  event: "result";
  cwd: string;
  /** The command that ended. `text` is what it printed, and may be empty. */
  command: string;
  status: CommandStatus;
}

/** `text` is the agent's last message, and may be empty. */
export interface StopEvent extends BaseEvent {
  event: "stop";
  cwd: string;
}

export type FileEventV3 = WriteEventV3 | ReadEvent;
export type FileEvent = WriteEvent | ReadEvent | DeleteEvent;
export type AnyEvent =
  FileEvent | PromptEvent | CommandEvent | OutputEvent | ToolEvent | ResultEvent | StopEvent;

/** How much of the advice the agent gets: all of it, or with `"pointer"` the summary alone. */
export type Depth = "pointer" | "full";

/** A finding on an event that has no lines to point at. */
export interface TextFinding {
  /** Text that occurs word for word in the event, on one line, of at most 300 characters. */
  match?: string | undefined;
  /** Another file, which exists or is named in the event. */
  file?: string | undefined;
  /** `"pointer"` shows the summary alone. */
  depth?: Depth | undefined;
}

export interface FindingV3 extends TextFinding {
  /** Counted from 1. Leave it out to point at the file itself. */
  line?: number | undefined;
  /** The last line of a range. Needs `line`. */
  endLine?: number | undefined;
}

export interface Finding extends FindingV3 {
  /** `line` and `endLine` name lines of `event.removed`. */
  removed?: boolean | undefined;
}

/** What `detect` gives: a generator, any other iterable, or nothing. */
export type Findings<Found = Finding> = Iterable<Found> | void;
export type FindingsV3<Found = FindingV3> = Findings<Found>;

/** The options of a handler whose event has no file. */
export interface TextOptions<Event, Found> {
  /** It is called as a plain function, so it has no `this`. */
  detect: (this: void, event: Event) => Findings<Found>;
}

/** The options of a handler whose event has a file. */
export interface FileOptions<Event, Found> extends TextOptions<Event, Found> {
  /** The files to run on. A pattern that starts with `!` leaves files out. */
  globs?: readonly string[] | null | undefined;
}
