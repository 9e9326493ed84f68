// Registering handlers, and the types that keep their findings exact.
import type { EventKind } from "./event-names";
import type * as T from "./types";

// Methods are left out, so that a match of the syntax helper may be yielded whole.
type KeysOf<Union> = Union extends unknown
  ? { [Key in keyof Union]-?: Union[Key] extends Function ? never : Key }[keyof Union]
  : never;
// A written or removed line may be yielded whole, so `text` passes wherever `line` does.
type Allowed<Found> = keyof Found | ("line" extends keyof Found ? "text" : never);
// The first test lets `any` pass.
type Stray<Item, Found> = 0 extends 1 & Item ? never : Exclude<KeysOf<Item>, Allowed<Found>>;

// TypeScript does not look for excess keys in what a generator yields, so this does.
type Exact<Item, Found> = [Stray<Item, Found>] extends [never]
  ? unknown
  : { "is not a key of this event's findings": Stray<Item, Found> };

type OnText<Event, Found> = <Item extends Found = never>(
  options: T.TextOptions<Event, Item> & NoInfer<Exact<Item, Found>>,
) => void;

type OnFile<Event, Found> = <Item extends Found = never>(
  options: T.FileOptions<Event, Item> & NoInfer<Exact<Item, Found>>,
) => void;

export interface Handler {
  event: EventKind;
  globs: readonly string[];
  detect: (event: unknown) => unknown;
  options: object;
  /** Where the handler was registered. It is only taken while the build lists the handlers. */
  stack: string | undefined;
}

interface Registered {
  handlers: Handler[];
  /** The detector's top level runs while "listing" or "loading", and its handlers afterwards. */
  phase: "listing" | "loading" | "running";
}

export const registered: Registered = { handlers: [], phase: "loading" };

/** For each kind of event, the function that registers a handler, and whether that takes globs. */
const REGISTRARS: Record<EventKind, { name: string; hasFile: boolean }> = {
  write: { name: "onWrite", hasFile: true },
  read: { name: "onRead", hasFile: true },
  delete: { name: "onDelete", hasFile: true },
  prompt: { name: "onPrompt", hasFile: false },
  command: { name: "onCommand", hasFile: false },
  output: { name: "onOutput", hasFile: false },
  tool: { name: "onTool", hasFile: false },
};

function on(event: EventKind): (options: object) => void {
  const { name, hasFile } = REGISTRARS[event];
  return (options) => {
    if (registered.phase === "running") {
      throw new Error(
        `${name}() was called while a handler ran. ` +
          "Register handlers at the top level of the detector.",
      );
    }
    const given = (options ?? {}) as Partial<Handler>;
    const { detect } = given;
    const globs = given.globs ?? [];
    if (typeof detect !== "function") {
      throw new TypeError(
        `${name}() needs a detect function, as in ${name}({ *detect(event) { … } }).`,
      );
    }
    if (!hasFile && !(Array.isArray(globs) && globs.length === 0)) {
      throw new TypeError(`${name}() takes no globs, because its event has no file. Remove them.`);
    }
    if (!(Array.isArray(globs) && Array.from(globs).every(isPattern))) {
      throw new TypeError(
        `The globs of ${name}() must be a list of non-empty patterns, such as ["**/*.ts"].`,
      );
    }
    const stack = registered.phase === "listing" ? new Error().stack : undefined;
    registered.handlers.push({ event, globs, detect, options, stack });
  };
}

function isPattern(glob: unknown): boolean {
  return typeof glob === "string" && glob.trim() !== "" && glob !== "!";
}

/** Runs after the agent wrote or edited a file. */
export const onWrite: OnFile<T.WriteEvent, T.Finding> = on("write");
/** Runs after the agent read a file. */
export const onRead: OnFile<T.ReadEvent, T.Finding> = on("read");
/** Runs after the agent deleted a file. */
export const onDelete: OnFile<T.DeleteEvent, T.Finding> = on("delete");
/** Runs on a message to the agent, or its brief to a subagent. */
export const onPrompt: OnText<T.PromptEvent, T.TextFinding> = on("prompt");
/** Runs before a shell command. */
export const onCommand: OnText<T.CommandEvent, T.TextFinding> = on("command");
/** Runs on what a shell command printed. */
export const onOutput: OnText<T.OutputEvent, T.FindingV3> = on("output");
/** Runs before a call of an MCP tool. */
export const onTool: OnText<T.ToolEvent, T.TextFinding> = on("tool");

/** Runs after the agent wrote or edited a file. */
export const onWriteV3: OnFile<T.WriteEventV3, T.FindingV3> = onWrite as never;
/** Runs after the agent read a file. */
export const onReadV3: OnFile<T.ReadEvent, T.FindingV3> = onRead as never;
