// The kinds of event that each version of the API has.
import type { AnyEvent } from "./types";

export const EVENTS_V3 = ["write", "read", "prompt", "command", "output"] as const;
export const EVENTS_V4 = ["write", "read", "delete", "prompt", "command", "output"] as const;
export const EVENTS_V5 = [...EVENTS_V4, "tool"] as const;

export type EventNameV3 = (typeof EVENTS_V3)[number];
export type EventNameV4 = (typeof EVENTS_V4)[number];
export type EventNameV5 = (typeof EVENTS_V5)[number];

/** Does not compile for a kind that neither the newest list nor `wa:conversation` has. */
type Listed<Kind extends EventNameV5 | "result" | "stop"> = Kind;

export type EventKind = Listed<AnyEvent["event"]>;
