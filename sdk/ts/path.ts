// `node:path` for detectors: POSIX on every system, except that a path such as `C:/x` is absolute.
// That is how events name files on Windows.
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

/** The `C:` of `C:/x`, or nothing. What follows a drive is an absolute POSIX path. */
function driveOf(path: string): string {
  return path[1] === ":" && /^[A-Za-z]:\//.test(path) ? path.slice(0, 2) : "";
}

export function isAbsolute(path: string): boolean {
  return path.startsWith("/") || driveOf(path) !== "";
}

/** As in Node, except that a trailing slash is dropped. */
export function normalize(path: string): string {
  const absolute = isAbsolute(path);
  const drive = driveOf(path);
  const kept: string[] = [];
  for (const part of path.slice(drive.length).split("/")) {
    if (part === "" || part === ".") continue;
    if (part !== "..") kept.push(part);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!absolute) kept.push(part);
  }
  const normalized = (absolute ? `${drive}/` : "") + kept.join("/");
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
  const drive = driveOf(path);
  if (drive) return drive + dirname(path.slice(drive.length));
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
  const drive = driveOf(path);
  if (drive) {
    const parsed = parse(path.slice(drive.length));
    return { ...parsed, root: drive + parsed.root, dir: drive + parsed.dir };
  }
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

export const posix = {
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

// As in the plugin, the default export has no `posix` of its own.
export default posix;
