// `wa:conversation`: rules that depend on what happened earlier. It works beside every version of
// the API, and only in `wa`.
export { onResult, onStop } from "./conversation/handlers";
export { memory } from "./conversation/memory";
export type { Memory } from "./conversation/memory";
export type { CommandStatus, ResultEvent, StopEvent } from "./types";
