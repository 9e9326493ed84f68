// The kinds of event that each version of the API has.
import type { AnyEvent } from "./types";

export const EVENTS_V3 = ["write", "read", "prompt", "command", "output"] as const;
export const EVENTS_V4 = ["write", "read", "delete", "prompt", "command", "output"] as const;
export const EVENTS_V5 = [...EVENTS_V4, "tool"] as const;

/** Does not compile for a kind that the newest list lacks. */
type Listed<Kind extends (typeof EVENTS_V5)[number]> = Kind;

export type EventKind = Listed<AnyEvent["event"]>;
