// Version 5 of the detector API: version 4, plus calls of MCP tools.
export { EVENTS_V5 as EVENTS } from "./event-names";
export type { EventNameV5 as EventName } from "./event-names";
export { onTool } from "./handlers";
export type { ToolEvent } from "./types";
export * from "./v4";
