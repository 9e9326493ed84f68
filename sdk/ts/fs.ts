// `node:fs` for detectors: reading only, answered by the host.
import { ask, fromJson, type EntryKind, type FileError } from "./host";

export interface EntryTests {
  isFile(): boolean;
  isDirectory(): boolean;
  /** Always false, because links are followed. */
  isSymbolicLink(): boolean;
}

export interface Stats extends EntryTests {
  /** In bytes. */
  size: number;
}

export interface Dirent extends EntryTests {
  name: string;
}

interface Stat {
  (path: string, options?: { throwIfNoEntry?: true }): Stats;
  (path: string, options: { throwIfNoEntry: boolean }): Stats | undefined;
}

function checked(path: string): string {
  if (typeof path !== "string") {
    throw new TypeError(`The path must be a string, and it is ${typeof path}.`);
  }
  return path;
}

/** An error as Node makes it, in which `call` is the system call that failed. */
function nodeError(
  [code, reason]: [code: string, reason: string],
  call: string,
  path: string,
): Error {
  return Object.assign(new Error(`${code}: ${reason}, ${call} '${path}'`), { code, path });
}

function isMissing([code]: FileError): boolean {
  return code === "ENOENT" || code === "ENOTDIR";
}

function testsFor(kind: EntryKind): EntryTests {
  return {
    isFile: () => kind === "file",
    isDirectory: () => kind === "folder",
    isSymbolicLink: () => false,
  };
}

function statBy(call: "stat" | "lstat"): Stat {
  function stat(path: string, options?: { throwIfNoEntry?: boolean }): Stats | undefined {
    const answer = ask("fs", call, checked(path));
    if (typeof answer === "string") {
      const { kind, size } = fromJson(answer);
      return { size, ...testsFor(kind) };
    }
    if (options?.throwIfNoEntry === false && isMissing(answer)) return undefined;
    throw nodeError(answer, call, path);
  }
  return stat as Stat;
}

/** The file's text, always as UTF-8. A relative path starts at the project root. */
export function readFileSync(path: string, _encoding?: string | { encoding?: string }): string {
  const answer = ask("fs", "open", checked(path));
  if (typeof answer !== "string") throw nodeError(answer, "open", path);
  return answer;
}

export function existsSync(path: string): boolean {
  if (typeof path !== "string") return false;
  const answer = ask("fs", "stat", path);
  if (typeof answer === "string") return true;
  if (isMissing(answer)) return false;
  throw nodeError(answer, "stat", path);
}

export const statSync: Stat = statBy("stat");
export const lstatSync: Stat = statBy("lstat");

/** The folder's entries, sorted by name. */
export function readdirSync(path: string, options: { withFileTypes: true }): Dirent[];
export function readdirSync(path: string, options?: string | { withFileTypes?: false }): string[];
export function readdirSync(
  path: string,
  options?: string | { withFileTypes?: boolean },
): (string | Dirent)[] {
  const answer = ask("fs", "scandir", checked(path));
  if (typeof answer !== "string") throw nodeError(answer, "scandir", path);
  const entries = fromJson(answer);
  if (typeof options === "object" && options?.withFileTypes) {
    return entries.map(({ name, kind }) => ({ name, ...testsFor(kind) }));
  }
  return entries.map((entry) => entry.name);
}

/** Always throws `EROFS`. */
type Refused = (path: string, ...rest: unknown[]) => never;

const refuse: Refused = (path) => {
  throw nodeError(["EROFS", "a detector can only read"], "write", path);
};

export const writeFileSync: Refused = refuse;
export const appendFileSync: Refused = refuse;
export const mkdirSync: Refused = refuse;
export const rmSync: Refused = refuse;
export const unlinkSync: Refused = refuse;
export const renameSync: Refused = refuse;
export const copyFileSync: Refused = refuse;

export default {
  readFileSync,
  existsSync,
  statSync,
  lstatSync,
  readdirSync,
  writeFileSync,
  appendFileSync,
  mkdirSync,
  rmSync,
  unlinkSync,
  renameSync,
  copyFileSync,
};
