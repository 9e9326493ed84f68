// Glob matching in time linear in the path: a pattern becomes a list of steps, and all the steps
// that the path could have reached are followed at once. runtime/src/globs.rs matches on the host,
// and a property test keeps the two alike.

interface Step {
  /** The one character that the step takes, or `IN_NAME`, `ANY` or `NONE`. */
  takes: string;
  /** Where to go after taking a character. */
  next: number;
  /** Where to go without taking one. */
  skips: number[];
}

/** Any character but a slash. */
const IN_NAME = "in-name";
const ANY = "any";
const NONE = "none";

/** Whether `path` matches one pattern of `**`, `*`, `?` and `{a,b}`. */
export function matchesGlob(path: string, pattern: string): boolean {
  const steps = compile(pattern);
  let states = reach(steps, [0]);
  for (const character of path) {
    const moved: number[] = [];
    for (const state of states) {
      const step = steps[state];
      if (!step) continue;
      const { takes } = step;
      if (takes === character || takes === ANY || (takes === IN_NAME && character !== "/")) {
        moved.push(step.next);
      }
    }
    if (moved.length === 0) return false;
    states = reach(steps, moved);
  }
  return states.has(steps.length);
}

/**
 * Whether a handler with these globs selects `path`: some pattern matches it, and no `!` pattern
 * does.
 */
export function matchesGlobs(path: string, globs: readonly string[]): boolean {
  const selecting = globs.filter((glob) => !glob.startsWith("!"));
  if (selecting.length > 0 && !selecting.some((glob) => matchesGlob(path, glob))) return false;
  return !globs.some((glob) => glob.startsWith("!") && matchesGlob(path, glob.slice(1)));
}

/** The states `from`, and all that they lead to without taking a character. */
function reach(steps: readonly Step[], from: readonly number[]): Set<number> {
  const states = new Set(from);
  for (const state of states) {
    for (const skip of steps[state]?.skips ?? []) states.add(skip);
  }
  return states;
}

function compile(pattern: string): Step[] {
  const rooted = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
  const steps: Step[] = [];
  // For each open brace, its step and those of its commas. They stay literal unless it is closed.
  const open: number[][] = [];
  for (const [token] of rooted.matchAll(/\*\*\/|\*\*|[^]/gu)) {
    const at = steps.length;
    const marks = token === "}" ? open.pop() : undefined;
    if (marks) {
      // The brace leads to the start of each choice, and the comma after a choice leads to the end.
      const starts = marks.map((mark) => mark + 1);
      for (const [index, mark] of marks.entries()) {
        steps[mark] = { takes: NONE, next: at, skips: index === 0 ? starts : [at] };
      }
      steps.push({ takes: NONE, next: at, skips: [at + 1] });
    } else if (token === "**/") {
      // Either nothing, or anything up to a slash.
      steps.push({ takes: NONE, next: at, skips: [at + 1, at + 3] });
      steps.push({ takes: ANY, next: at + 1, skips: [at + 2] });
      steps.push({ takes: "/", next: at + 3, skips: [] });
    } else if (token === "**" || token === "*") {
      steps.push({ takes: token === "*" ? IN_NAME : ANY, next: at, skips: [at + 1] });
    } else {
      if (token === "{") open.push([at]);
      if (token === ",") open.at(-1)?.push(at);
      steps.push({ takes: token === "?" ? IN_NAME : token, next: at + 1, skips: [] });
    }
  }
  return steps;
}
