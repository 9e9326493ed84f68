// What a detector imports as `@wellactually/sdk/vN`.
export { matchesGlob, matchesGlobs } from "../globs.mjs";
export * from "./dispatch.mjs";
export * from "./search.mjs";
