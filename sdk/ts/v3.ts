// Version 3 of the detector API. An entry only re-exports, so that a bundle links
// just the modules in use.
export { EVENTS_V3 as EVENTS } from "./event-names";
export type { EventNameV3 as EventName } from "./event-names";
export { findUp } from "./find-up";
export { matchesGlob, matchesGlobs } from "./globs";
export { mentioned } from "./mentioned";
export { findWord, lineAt } from "./text";
export {
  onCommand,
  onOutput,
  onPrompt,
  onReadV3 as onRead,
  onWriteV3 as onWrite,
} from "./handlers";
export type {
  CommandEvent,
  Depth,
  File,
  FileOptions,
  OutputEvent,
  PromptEvent,
  ReadEvent,
  TextFinding,
  WrittenLine,
} from "./types";
export type {
  FileEventV3 as FileEvent,
  FindingV3 as Finding,
  FindingsV3 as Findings,
  WriteEventV3 as WriteEvent,
} from "./types";
