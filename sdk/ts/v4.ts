// Version 4 of the detector API: version 3, plus deletes and removed lines.
export { EVENTS_V4 as EVENTS } from "./event-names";
export type { EventNameV4 as EventName } from "./event-names";
export { onCommand, onDelete, onOutput, onPrompt, onRead, onWrite } from "./handlers";
export type { DeleteEvent, FileEvent, Finding, Findings, RemovedLine, WriteEvent } from "./types";
export * from "./v3";
