// What a test imports as `@wellactually/sdk/vN/test`.
export { detect } from "./detect.mjs";
export * from "./events.mjs";
export { source } from "./source.mjs";
