// Where the tests' isolate starts: it runs each file's tree, and tells the host every step as it happens.
import { ask, entries, explain } from "../host";
import { collect, type Body, type Suite, type Test } from "./collect";
import { AssertionError, tally } from "./expect";
import { callSync } from "./support";

/** A test with the suites around it, outermost first. */
interface Planned {
  test: Test;
  suites: Suite[];
  names: string[];
  skip: boolean;
}

/** `filter` is a regular expression for the names of the tests to run. */
export function main(filter?: string): void {
  const pattern = filter === undefined ? undefined : new RegExp(filter);
  for (const { name, load } of entries) {
    ask("file", name);
    let plan: Planned[] = [];
    const broken = attempt([() => void (plan = planOf(collect(load), [], pattern, false))]);
    if (broken) ask("broken", ...broken);
    if (!runAll(plan)) return;
  }
}

function hasOnly(node: Test | Suite): boolean {
  return node.mode === "only" || ("children" in node && node.children.some(hasOnly));
}

function planOf(suite: Suite, outer: Suite[], pattern: RegExp | undefined, skipped: boolean): Planned[] {
  const suites = [...outer, suite];
  const narrowed = suite.children.some(hasOnly);
  return suite.children.flatMap((node) => {
    if (node.mode === "only") ask("only", node.stack);
    const skip = skipped || node.mode === "skip" || node.mode === "todo" || (narrowed && !hasOnly(node));
    if ("children" in node) return planOf(node, suites, pattern, skip);
    const names = [...suites.slice(1), node].map((it) => it.name);
    const chosen = !pattern || pattern.test(names.join(" ")) || pattern.test(names.join(" > "));
    return [{ test: node, suites, names, skip: skip || !chosen }];
  });
}

type Failure = [message: string, stack: string, expected?: string, received?: string];

/** Runs the bodies until one throws. A function that one returns is put in `cleanups`. */
function attempt(bodies: readonly Body[], kind: string = "hook", cleanups: Body[] = []): Failure | undefined {
  try {
    for (const body of bodies) {
      const cleanup = callSync(body, kind);
      if (typeof cleanup === "function") cleanups.unshift(cleanup as Body);
    }
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof AssertionError)) return explain(thrown);
    const failure: Failure = [thrown.message, thrown.stack ?? ""];
    return thrown.diff ? [failure[0], failure[1], ...thrown.diff] : failure;
  }
}

/** False when the host wants no more tests. */
function runAll(plan: readonly Planned[]): boolean {
  const open: { suite: Suite; cleanups: Body[]; failure: Failure | undefined }[] = [];
  const closeOutside = (suites: readonly Suite[]): void => {
    for (let last = open.at(-1); last && !suites.includes(last.suite); last = open.at(-1)) {
      open.pop();
      const failure = attempt([...last.suite.hooks.afterAll.toReversed(), ...last.cleanups]);
      if (failure) ask("broken", ...failure);
    }
  };
  for (const { test, suites, names, skip } of plan) {
    if (skip) {
      ask("skipped", names.join(" > "), test.stack);
      continue;
    }
    closeOutside(suites);
    ask("begin", names.join(" > "), test.stack);
    const expectsBefore = tally.expects;
    for (const suite of suites.slice(open.length)) {
      const cleanups: Body[] = [];
      open.push({ suite, cleanups, failure: open.at(-1)?.failure ?? attempt(suite.hooks.beforeAll, "hook", cleanups) });
    }
    const failure = open.at(-1)?.failure ?? runOne(test, suites);
    if (ask("end", tally.expects > expectsBefore, ...(failure ?? [])) !== true) return false;
  }
  closeOutside([]);
  return true;
}

function runOne(test: Test, suites: readonly Suite[]): Failure | undefined {
  const cleanups: Body[] = [];
  const failure =
    attempt(
      suites.flatMap((it) => it.hooks.beforeEach),
      "hook",
      cleanups,
    ) ?? attempt([test.body], "test");
  const afterwards = attempt([...suites.flatMap((it) => it.hooks.afterEach).reverse(), ...cleanups]);
  return failure ?? afterwards;
}
