// Puts command lines inside other constructs, which run them exactly once.

export const LAST = "rec last";

/** @type {(text: string) => string} */
export const singleQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @type {(text: string) => string} */
const doubleQuoted = (text) => `"${text.replace(/[\\"$`]/g, "\\$&")}"`;

/**
 * Each ends the line with a line end, since its last line may close a heredoc.
 * @type {((line: string, depth: number) => string)[]}
 */
const PLACES = [
  (line) => `(\n${line}\n)`,
  (line) => `((:; ${line}\n) && :)`,
  (line) => `time { ${line}\n}`,
  (line) => `if ${line}\nthen :; fi`,
  (line) => `for outer in b; do ${line}\ndone`,
  (line) => `case a in a) ${line}\n;; esac`,
  (line, depth) => `inner${depth}() { ${line}\n}; inner${depth}`,
  (line) => `: $(:; ${line}\n)`,
  (line) => `: "\${unset:-$(:; ${line}\n)}"`,
  (line) => `cat <(:; ${line}\n)`,
  (line) => `: \`${line.replace(/[\\$`]/g, "\\$&")}\n\``,
  (line) => `eval ${singleQuoted(line)}`,
  (line) => `nice bash -c ${doubleQuoted(line)}`,
  (line) => `env -S 'bash -c' ${singleQuoted(line)}`,
  (line) => `(trap ${doubleQuoted(line)} EXIT)`,
  (line, depth) => `bash <<'END${depth}'\n{ ${line}\n}\nEND${depth}`,
];

/**
 * Picks at random, and the same each time.
 * @returns {<T>(choices: T[]) => T}
 */
export function seededPicker() {
  let state = 1;
  return (choices) => {
    state = (state * 48_271) % 2_147_483_647;
    return choices[state % choices.length];
  };
}

/**
 * The same `count` lines each time. Each has an `inner` one a level or two down, and then LAST.
 * @type {(lines: string[], count: number) => { inner: string, line: string }[]}
 */
export function nestedLines(lines, count) {
  const pick = seededPicker();
  // bash parses a compound command whole, before a `shopt` in it takes effect.
  const nestable = lines.filter((line) => !line.startsWith("shopt"));
  const nested = [];
  while (nested.length < count) {
    const inner = pick(nestable);
    let line = inner;
    for (let depth = pick([1, 2]); depth > 0; depth--) line = pick(PLACES)(line, depth);
    nested.push({ inner, line: `${line}\n${LAST}` });
  }
  return nested;
}
