// What a test imports as `@wellactually/sdk/vN/test`.
export { describe, expect, it, test } from "vitest";
export { detect } from "./detect.mjs";
export * from "./events.mjs";
export { source } from "./source.mjs";
