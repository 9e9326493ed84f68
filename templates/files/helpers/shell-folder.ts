// Follows the working folder through `cd`, `pushd` and `popd`.

export interface Folder {
  /** From the folder in which the line starts, or absolute. Undefined if it cannot be known. */
  path: string | undefined;
  /** Where `cd -` leads. */
  previous?: string | undefined;
  /** Where `popd` leads. */
  below?: Folder | undefined;
}

export const START: Folder = { path: "." };

/** No system has longer paths, and the bound keeps the time linear. */
const MAX_PATH_LENGTH = 4096;
const EXPANDS = /[$`*?]/;

/** The folder after `words`, whose program is `cd`, `pushd` or `popd`. It is taken to succeed. */
export function folderAfter(folder: Folder, words: string[]): Folder {
  const [program] = words;
  const target = words.find((word, index) => index > 0 && !/^-(?:-|[LPe@]+)$/.test(word));
  const previous = folder.path;
  if (program === "cd") {
    const path = target === "-" ? folder.previous : joined(previous, target ?? "~");
    return { path, previous, below: folder.below };
  }
  // `+1`, `-1` and `-n` rearrange the stack, which is not followed.
  if (target !== undefined && /^[-+]/.test(target)) return { path: undefined, previous };
  if (target !== undefined) return { path: joined(previous, target), previous, below: folder };
  const { path, below } = folder.below ?? { path: undefined };
  return { path, previous, below: program === "popd" ? below : { path: previous, below } };
}

/** Where `target` leads from `from`, without any `.` or `..` that can be resolved. */
export function joined(from: string | undefined, target: string): string | undefined {
  if (EXPANDS.test(target)) return undefined;
  let path = target[0] === "/" ? "/" : target[0] === "~" ? "." : from;
  for (const part of target.split("/")) {
    if (path === undefined || path.length > MAX_PATH_LENGTH) return undefined;
    if (part === "" || part === ".") continue;
    const slash = path.lastIndexOf("/");
    const last = path.slice(slash + 1);
    if (part === ".." && last !== ".." && last !== "." && path !== "~") {
      path = slash < 0 ? "." : path.slice(0, Math.max(slash, 1));
    } else {
      path = path === "." ? part : path === "/" ? `/${part}` : `${path}/${part}`;
    }
  }
  return path;
}
