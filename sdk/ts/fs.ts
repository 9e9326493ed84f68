// `node:fs` for detectors: reading only, answered by the host.
import { ask } from "./host";

export interface Kinded {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

export interface Stats extends Kinded {
  /** In bytes. */
  size: number;
}

export interface Dirent extends Kinded {
  name: string;
}

// The host answers a failed call with an index into this list.
const FAILURES = [
  ["ENOENT", "no such file or directory"],
  ["ENOTDIR", "not a directory"],
  ["EISDIR", "illegal operation on a directory"],
  ["EMFILE", "more than 500 file calls in one run"],
  ["EFBIG", "more than 4 MiB read in one run"],
] as const;

function failure(code: string, reason: string, call: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${reason}, ${call} '${path}'`), { code, path });
}

function answer(call: string, path: string, mayBeMissing: boolean): string | undefined {
  if (typeof path !== "string") throw new TypeError(`The path must be a string, and it is ${typeof path}.`);
  const answered = ask("fs", call, path);
  if (typeof answered === "string") return answered;
  const [code, reason] = FAILURES[Number(answered)] ?? FAILURES[0];
  if (mayBeMissing && (code === "ENOENT" || code === "ENOTDIR")) return undefined;
  throw failure(code, reason, call, path);
}

function kinded(kind: string): Kinded {
  return { isFile: () => kind === "file", isDirectory: () => kind === "folder", isSymbolicLink: () => kind === "link" };
}

interface Stat {
  (path: string, options?: { throwIfNoEntry?: true }): Stats;
  (path: string, options: { throwIfNoEntry: boolean }): Stats | undefined;
}

function statBy(call: string): Stat {
  return ((path: string, options?: { throwIfNoEntry?: boolean }): Stats | undefined => {
    const answered = answer(call, path, options?.throwIfNoEntry === false);
    if (answered === undefined) return undefined;
    const [kind, size] = JSON.parse(answered) as [string, number];
    return { size, ...kinded(kind) };
  }) as Stat;
}

/** The file's text, always as UTF-8. A relative path starts at the project root. */
export function readFileSync(path: string, _encoding?: string | { encoding?: string }): string {
  return answer("open", path, false) as string;
}

export function existsSync(path: string): boolean {
  return typeof path === "string" && answer("stat", path, true) !== undefined;
}

export const statSync: Stat = statBy("stat");
export const lstatSync: Stat = statBy("lstat");

/** The folder's entries, sorted by name. */
export function readdirSync(path: string, options: { withFileTypes: true }): Dirent[];
export function readdirSync(path: string, options?: string | { withFileTypes?: false }): string[];
export function readdirSync(path: string, options?: string | { withFileTypes?: boolean }): (string | Dirent)[] {
  const entries = JSON.parse(answer("scandir", path, false) as string) as [string, string][];
  const typed = typeof options === "object" && options?.withFileTypes;
  return entries.map(([name, kind]) => (typed ? { name, ...kinded(kind) } : name));
}

/** Always throws `EROFS`. */
type Refused = (path: string, ...rest: unknown[]) => never;

const refuse: Refused = (path) => {
  throw failure("EROFS", "a detector can only read", "write", path);
};

export const writeFileSync: Refused = refuse;
export const appendFileSync: Refused = refuse;
export const mkdirSync: Refused = refuse;
export const rmSync: Refused = refuse;
export const unlinkSync: Refused = refuse;
export const renameSync: Refused = refuse;
export const copyFileSync: Refused = refuse;

const reading = { readFileSync, existsSync, statSync, lstatSync, readdirSync };
export default { ...reading, writeFileSync, appendFileSync, mkdirSync, rmSync, unlinkSync, renameSync, copyFileSync };
