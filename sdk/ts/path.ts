// `node:path` for detectors: POSIX on every system.
import { ask } from "./host";

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

export const sep = "/";
export const delimiter = ":";

export function isAbsolute(path: string): boolean {
  return path.startsWith("/");
}

/** As in Node, except that a trailing slash is dropped. */
export function normalize(path: string): string {
  const absolute = isAbsolute(path);
  const kept: string[] = [];
  for (const part of path.split("/")) {
    if (part === "" || part === ".") continue;
    if (part !== "..") kept.push(part);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!absolute) kept.push(part);
  }
  const normalized = (absolute ? "/" : "") + kept.join("/");
  return normalized === "" ? "." : normalized;
}

export function join(...paths: string[]): string {
  return normalize(paths.filter((path) => path.length > 0).join("/"));
}

/** An absolute path. Relative ones start at the project root, or at `/` outside a project. */
export function resolve(...paths: string[]): string {
  const start = paths.findLastIndex(isAbsolute);
  return start === -1 ? join(ask("root"), ...paths) : join(...paths.slice(start));
}

/** Where the last name of the path starts and ends, trailing slashes aside. */
function lastName(path: string): [start: number, end: number] {
  let end = path.length;
  while (end > 0 && path[end - 1] === "/") end--;
  return [end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end];
}

export function dirname(path: string): string {
  const [start] = lastName(path);
  if (start <= 1) return isAbsolute(path) ? "/" : ".";
  return start === 2 && isAbsolute(path) ? "//" : path.slice(0, start - 1);
}

export function basename(path: string, suffix: string = ""): string {
  if (suffix === path) return "";
  const name = path.slice(...lastName(path));
  if (name === suffix || !name.endsWith(suffix)) return name;
  return name.slice(0, name.length - suffix.length);
}

export function extname(path: string): string {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

export function relative(from: string, to: string): string {
  const names = (path: string): string[] => resolve(path).split("/").filter(Boolean);
  const here = names(from);
  const there = names(to);
  let shared = 0;
  while (shared < here.length && here[shared] === there[shared]) shared++;
  return [...here.slice(shared).fill(".."), ...there.slice(shared)].join("/");
}

export function parse(path: string): ParsedPath {
  const [start] = lastName(path);
  const root = isAbsolute(path) ? "/" : "";
  const base = basename(path);
  const ext = extname(path);
  return {
    root,
    dir: start > 1 ? path.slice(0, start - 1) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

const members = {
  sep,
  delimiter,
  isAbsolute,
  normalize,
  join,
  resolve,
  dirname,
  basename,
  extname,
  relative,
  parse,
};
type Path = typeof members & { posix: Path };

export const posix: Path = members as Path;
posix.posix = posix;
export default posix;
