// Registering handlers, and the types that keep their findings exact.
import type * as T from "./types";

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
// A written or removed line may be yielded whole, so `text` passes wherever `line` does.
type Allowed<Found> = keyof Found | ("line" extends keyof Found ? "text" : never);
// The first test lets `any` pass.
type Stray<Item, Found> = 0 extends 1 & Item ? never : Exclude<KeysOf<Item>, Allowed<Found>>;

// TypeScript does not look for excess keys in what a generator yields, so this does.
type Exact<Item, Found> = [Stray<Item, Found>] extends [never]
  ? unknown
  : { "is not a key of this event's findings": Stray<Item, Found> };

type OnText<Event, Found> = <Item extends Found = never>(
  options: { detect: (event: Event) => Iterable<Item> | void } & NoInfer<Exact<Item, Found>>,
) => void;

type OnFile<Event, Found> = <Item extends Found = never>(
  options: {
    /** The files to run on. A pattern that starts with `!` leaves files out. */
    globs?: readonly string[];
    detect: (event: Event) => Iterable<Item> | void;
  } & NoInfer<Exact<Item, Found>>,
) => void;

export interface Handler {
  event: string;
  globs: readonly string[];
  detect: (event: unknown) => unknown;
  options: object;
  /** Where it was registered. Only taken while the build lists the handlers. */
  stack: string | undefined;
}

export const registry: { handlers: Handler[]; phase: "listing" | "loading" | "running" } = {
  handlers: [],
  phase: "loading",
};

function on(event: string, name: string, hasFile: boolean): (options: object) => void {
  return (options) => {
    if (registry.phase === "running") {
      throw new Error(`${name}() was called while a handler ran. Register handlers at the top level of the detector.`);
    }
    const { globs, detect } = (options ?? {}) as Partial<Handler>;
    if (typeof detect !== "function") {
      throw new TypeError(`${name}() needs a detect function, as in ${name}({ *detect(event) { … } }).`);
    }
    if (globs !== undefined && !hasFile) {
      throw new TypeError(`${name}() takes no globs, because its event has no file. Remove them.`);
    }
    if (globs !== undefined && !(Array.isArray(globs) && Array.from(globs).every(isPattern))) {
      throw new TypeError(`The globs of ${name}() must be a list of non-empty patterns, such as ["**/*.ts"].`);
    }
    const stack = registry.phase === "listing" ? new Error().stack : undefined;
    registry.handlers.push({ event, globs: globs ?? [], detect, options, stack });
  };
}

function isPattern(glob: unknown): boolean {
  return typeof glob === "string" && glob.trim() !== "" && glob !== "!";
}

/** Runs after the agent wrote or edited a file. */
export const onWrite: OnFile<T.WriteEvent, T.Finding> = on("write", "onWrite", true);
/** Runs after the agent read a file. */
export const onRead: OnFile<T.ReadEvent, T.Finding> = on("read", "onRead", true);
/** Runs after the agent deleted a file. */
export const onDelete: OnFile<T.DeleteEvent, T.Finding> = on("delete", "onDelete", true);
/** Runs on a message to the agent, or its brief to a subagent. */
export const onPrompt: OnText<T.PromptEvent, T.TextFinding> = on("prompt", "onPrompt", false);
/** Runs before a shell command. */
export const onCommand: OnText<T.CommandEvent, T.TextFinding> = on("command", "onCommand", false);
/** Runs on what a shell command printed. */
export const onOutput: OnText<T.OutputEvent, T.FindingV3> = on("output", "onOutput", false);
/** Runs before a call of an MCP tool. */
export const onTool: OnText<T.ToolEvent, T.TextFinding> = on("tool", "onTool", false);

/** Runs after the agent wrote or edited a file. */
export const onWriteV3: OnFile<T.WriteEventV3, T.FindingV3> = onWrite as never;
/** Runs after the agent read a file. */
export const onReadV3: OnFile<T.ReadEvent, T.FindingV3> = onRead as never;
