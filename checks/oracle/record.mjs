// Turns what a test hands to `detect` into what a handler gets.

/** @import { DetectorEvent, EventRecord } from "./types.js" */

/** @param {EventRecord} record */
export function handlerEvent({ event: kind, text, project, file, command, tool, cwd }) {
  /** @type {DetectorEvent} */
  const event = { event: kind, text, lines: text.split("\n"), project };
  if (cwd !== null) event.cwd = cwd;
  if (command !== null) event.command = command;
  if (tool) Object.assign(event, { server: tool.server, tool: tool.name, input: tool.input });
  if (file) {
    const { written, removed, ...rest } = file;
    event.file = rest;
    if (kind === "write") event.written = written;
    if (kind !== "read") event.removed = removed.map((line) => ({ ...line, removed: true }));
  }
  return event;
}
