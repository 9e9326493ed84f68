// Generates lines with pipes, redirections and `cd`, in which bash runs each `rec N` exactly once.
import { seededPicker, singleQuoted } from "./nest.mjs";

/** A line changes its folder at most this often, so it stays inside a tree of twice the depth. */
export const MAX_MOVES = 3;

const MOVES = ["cd a", "cd ./b/", "cd ..", "cd -- a/../b", "pushd b", "builtin cd a", "eval cd b"];

/** @type {((list: string) => string)[]} */
const COMPOUNDS = [
  (list) => `( ${list} )`,
  (list) => `{ ${list}; }`,
  (list) => `if ((1)); then ${list}; fi`,
  (list) => `for i in 1; do ${list}; done`,
  (list) => `for i in 1; { ${list}; }`,
  (list) => `while ((1)); do ${list}; break &> /dev/null; done`,
  (list) => `case a in b|a) ${list};; esac`,
  (list) => `case a in a) ${list}\nesac`,
  (list) => `bash -c ${singleQuoted(list)}`,
  (list) => `eval ${singleQuoted(list)}`,
];

/**
 * The same `count` lines each time. Their redirections name the files in `folder`.
 * @type {(count: number, folder: string) => string[]}
 */
export function streamLines(count, folder) {
  const pick = seededPicker();
  const redirects = [
    ...Array(12).fill(""),
    ..." > @/x, >>@/y, 2> @/y, &> @/x, &>> @/y, >& @/x, >| @/y, < @/x, <<< a".split(","),
    ..." 2>&1, >&2, > @/x 2>&1, 2>&1 > @/x, 3>@/y 1>&3".split(","),
  ].map((redirect) => redirect.replaceAll("@", folder));
  let calls = 0;
  let moves = 0;

  /** @type {(depth: number) => string} */
  const stage = (depth) => {
    const kind = pick(["call", "call", "call", "move", "env", "inner", "compound", "compound"]);
    if (kind === "compound" && depth > 0) return pick(COMPOUNDS)(list(depth - 1)) + pick(redirects);
    if (kind === "inner" && depth > 0) return `rec ${calls++} "$( ${list(depth - 1)} )"`;
    // A builtin is not recorded, so it must pass nothing on to a pipe.
    if (kind === "move" && moves++ < MAX_MOVES) return `${pick(MOVES)} &> /dev/null`;
    const wrapper = kind === "env" && moves++ < MAX_MOVES ? "env -C a " : "";
    return `${wrapper}rec ${calls++}${pick(redirects)}`;
  };
  /** @type {(depth: number) => string} */
  const list = (depth) => {
    let text = stage(depth);
    for (let more = pick([0, 1, 1, 2, 3]); more > 0; more--) {
      text += pick([" | ", " | ", " |& ", " |\n", " && ", "; ", "\n"]) + stage(depth);
    }
    return text;
  };

  return Array.from({ length: count }, () => {
    calls = moves = 0;
    return `${list(2)}${pick(["; ", " && ", " && ", " & wait; "])}rec ${calls}`;
  });
}
