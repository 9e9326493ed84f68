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

export type OnText<Event, Found> = <Item extends Found = never>(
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
  /** Set by `memory()`, so that a detector without memory carries none of that code. */
  afterHandler?: () => void;
}

export const registered: Registered = { handlers: [], phase: "loading" };

/** Makes the function, called `name`, that registers a handler for this kind of event. */
export function on(event: EventKind, name: string): (options: object) => void {
  const hasFile = event === "write" || event === "read" || event === "delete";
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
export const onWrite: OnFile<T.WriteEvent, T.Finding> = on("write", "onWrite");
/** Runs after the agent read a file. */
export const onRead: OnFile<T.ReadEvent, T.Finding> = on("read", "onRead");
/** Runs after the agent deleted a file. */
export const onDelete: OnFile<T.DeleteEvent, T.Finding> = on("delete", "onDelete");
/** Runs on a message to the agent, or its brief to a subagent. */
export const onPrompt: OnText<T.PromptEvent, T.TextFinding> = on("prompt", "onPrompt");
/** Runs before a shell command. */
export const onCommand: OnText<T.CommandEvent, T.TextFinding> = on("command", "onCommand");
/** Runs on what a shell command printed. */
export const onOutput: OnText<T.OutputEvent, T.FindingV3> = on("output", "onOutput");
/** Runs before a call of an MCP tool. */
export const onTool: OnText<T.ToolEvent, T.TextFinding> = on("tool", "onTool");

/** Runs after the agent wrote or edited a file. */
export const onWriteV3: OnFile<T.WriteEventV3, T.FindingV3> = onWrite as never;
/** Runs after the agent read a file. */
export const onReadV3: OnFile<T.ReadEvent, T.FindingV3> = onRead as never;
