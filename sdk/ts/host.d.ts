// The protocol between an isolate and its host, as the isolate sees it. This module has no source:
// the bundle's linker supplies it. The host's side is runtime/src/protocol/, and a test there reads
// the overloads of `ask` to check that the two agree.
import type { Finding } from "./types";

/** JSON text that stands for a `T`. */
export type Json<T> = string & { readonly parsed: T };

export function fromJson<T>(json: Json<T>): T;

/** The files to run, by their names in the principle. */
export const entries: readonly { name: string; load: () => void }[];

export interface Thrown {
  message: string;
  stack: string | undefined;
}

/** The message and the stack of anything that was thrown. */
export function explain(thrown: unknown): Thrown;

/** Whole numbers joined by commas. */
export type Numbers = string;

/** The engine's stack trace, from which the host finds the author's line. */
export type Stack = string | undefined;

export type EntryKind = "file" | "folder" | "link" | "other";

export interface FileStats {
  kind: EntryKind;
  size: number;
}

export interface FolderEntry {
  name: string;
  kind: EntryKind;
}

/** A failed file call. It is a list so that no file's content can be taken for one. */
export type FileError = [
  code: "ENOENT" | "ENOTDIR" | "EISDIR" | "EMFILE" | "EFBIG",
  reason: string,
];

/** `shared` has the parts of the message that the registry's message has too. */
export type Detected = { findings: Finding[] } | { error: { message: string; shared: string[] } };

/** The mistakes that a test can make and still run. */
export type TestMistake =
  | "handler-field"
  | "refused-path"
  | "empty-written"
  | "simpler-matcher"
  | "other-words"
  | "row-without-json"
  | "unknown-option"
  | "missing-piece"
  | "empty-suite"
  | "no-matcher";

/** The parts of vitest that the registry lacks, grouped by what to write instead. */
export type VitestFeature =
  "to-match" | "list-rows" | "comparison" | "partial-match" | "hook" | "other";

// `ask` waits for the host's answer. Only primitives cross: of any other value the host learns
// just the kind. An `unknown` parameter is the author's own value, which the host checks.

// From any isolate.
export function ask(request: "log", message: string, stack: Stack): void;
export function ask(request: "threw", message: string, stack: Stack): void;
export function ask(request: "hits", counts: Numbers): void;
/** The folder at which relative paths start. */
export function ask(request: "root"): string;
export function ask(request: "fs", call: "open", path: string): string | FileError;
export function ask(
  request: "fs",
  call: "stat" | "lstat",
  path: string,
): Json<FileStats> | FileError;
export function ask(request: "fs", call: "scandir", path: string): Json<FolderEntry[]> | FileError;

// From a detector's isolate.
export function ask(request: "handler", index: number): void;
/** The answer says whether the host wants more findings. `otherKeys` has one key a line. */
export function ask(
  request: "finding",
  line: unknown,
  endLine: unknown,
  removed: unknown,
  matched: unknown,
  file: unknown,
  depth: unknown,
  otherKeys: string,
): boolean;
/** The handler's generator ended by returning an object, which nobody reads. */
export function ask(request: "returned"): void;
/** The answer says whether the host wants more findings. */
export function ask(request: "not-a-finding", value: unknown, isList: boolean): boolean;
/** The answer is the memory's stored value, if it has one. */
export function ask(
  request: "memory-declared",
  name: string,
  stack: Stack,
): Json<unknown> | undefined;
export function ask(request: "memory-changed", name: string, json: string): void;
export function ask(request: "memory-not-json", name: string, what: string): void;

// From the tests' isolate.
export function ask(request: "test-file-began", name: string): void;
export function ask(request: "test-file-failed", message: string, stack: Stack): void;
export function ask(request: "test-file-empty"): void;
export function ask(request: "test-began", name: string, registryName: string, stack: Stack): void;
export function ask(request: "test-skipped", name: string, stack: Stack): void;
export function ask(request: "test-passed", ranMatcher: boolean): void;
/** The answer says whether the host wants more tests. */
export function ask(
  request: "test-failed",
  isFromDetect: boolean,
  message: string,
  stack: Stack,
  expected: string | undefined,
  received: string | undefined,
): boolean;
export function ask(request: "mistake", mistake: TestMistake, message: string, stack: Stack): void;
/** A matcher or the test API is about to throw. */
export function ask(request: "throwing", message: string, stack: Stack): void;
export function ask(request: "only", stack: Stack): void;
export function ask(
  request: "unportable",
  feature: VitestFeature,
  name: string,
  stack: Stack,
): void;
export function ask(
  request: "ambiguous-edit",
  option: string,
  piece: string,
  line: number,
  stack: Stack,
): void;
/** Until it ends, the calls of `detect` share one memory, which starts as this JSON object. */
export function ask(request: "conversation-began", memory: string): void;
export function ask(request: "conversation-ended"): void;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "write",
  path: string,
  isNew: boolean,
  written: Numbers,
  removed: Numbers,
  removedText: string,
): Json<Detected>;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "read" | "delete",
  path: string,
): Json<Detected>;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "prompt" | "command" | "stop",
): Json<Detected>;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "output",
  command: string,
): Json<Detected>;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "result",
  command: string,
  status: "succeeded" | "failed" | "unknown",
): Json<Detected>;
export function ask(
  request: "detect",
  project: unknown,
  text: unknown,
  detail: "tool",
  server: string,
  tool: string,
): Json<Detected>;
