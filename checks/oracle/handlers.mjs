// Which handlers an event reaches.
import { matchesGlobs } from "./globs.mjs";

/** @import { DetectorEvent, Handler } from "./types.js" */

/**
 * @param {Handler} handler
 * @param {DetectorEvent} event
 */
export function takesEvent(handler, event) {
  if (handler.event !== event.event) return false;
  return !event.file || matchesGlobs(event.file.relativePath, handler.globs);
}
