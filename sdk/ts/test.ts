// The test API, the same for every version.
export { detect } from "./testing/detect";
export { command, deleted, edit, output, prompt, read, tool, write } from "./testing/events";
export { source } from "./testing/source";
export type { DetectOptions } from "./testing/detect";
export type { EditChange } from "./testing/locate";
export { describe, test, test as it } from "./vitest/collect";
export { expect } from "./vitest/expect";
