// The test API, the same for every version.
export { detect } from "./testing/detect";
export { command, deleted, edit, output, prompt, read, tool, write } from "./testing/events";
export { source } from "./testing/source";
