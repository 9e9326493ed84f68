// Where the tests' isolate starts: it runs each file's tests, and tells the host every step as it
// happens.
import { ask, entries, explain, type Thrown } from "../host";
import { lastDetect } from "../testing/detect";
import { collect, type Body, type Suite } from "./collect";
import { AssertionError, tally, type Diff } from "./expect";
import { planOf, type PlannedTest } from "./plan";
import { callSync, refusePromiseCallbacks, type BodyKind } from "./support";

interface Failure extends Thrown {
  diff?: Diff | undefined;
  /** The test only passed on what its last `detect()` threw. */
  isFromDetect: boolean;
}

/** A suite whose `beforeAll` hooks have run, and whose `afterAll` hooks have not. */
interface OpenSuite {
  suite: Suite;
  cleanups: Body[];
  /** What a `beforeAll` hook of this suite or an outer one threw. It fails every test inside. */
  failure: Failure | undefined;
}

/** `filter` is a regular expression for the names of the tests to run. */
export function main(filter?: string): void {
  const pattern = filter === undefined ? undefined : new RegExp(filter);
  refusePromiseCallbacks();
  for (const { name, load } of entries) {
    ask("test-file-began", name);
    let plan: PlannedTest[] = [];
    try {
      const before = tally.withoutMatcher;
      plan = planOf(collect(load), pattern);
      if (tally.withoutMatcher > before) {
        const message = `${name} has an expect(…) outside its tests that no matcher follows`;
        ask("mistake", "no-matcher", message, undefined);
      }
    } catch (thrown) {
      failFile(failureOf(thrown));
    }
    const wantsMore = runPlan(plan);
    if (!wantsMore) return;
  }
}

/** False when the host wants no more tests. */
function runPlan(plan: readonly PlannedTest[]): boolean {
  const open: OpenSuite[] = [];
  for (const planned of plan) {
    const { test, name, registryName, suites } = planned;
    if (planned.isSkipped) {
      ask("test-skipped", name, test.stack);
      continue;
    }
    closeSuitesExcept(open, suites);
    ask("test-began", name, registryName, test.stack);
    const before = { ...tally };
    openSuites(open, suites);
    const failure = open.at(-1)?.failure ?? runTest(planned);
    const ranMatcher = tally.matchers > before.matchers;
    if (!failure && ranMatcher && tally.withoutMatcher > before.withoutMatcher) {
      const message = `the test "${name}" has an expect(…) that no matcher follows`;
      ask("mistake", "no-matcher", message, test.stack);
    }
    const wantsMore = endTest(ranMatcher, failure);
    if (!wantsMore) return false;
  }
  closeSuitesExcept(open, []);
  return true;
}

function openSuites(open: OpenSuite[], suites: readonly Suite[]): void {
  for (const suite of suites.slice(open.length)) {
    const cleanups: Body[] = [];
    const failure = open.at(-1)?.failure ?? attempt(suite.hooks.beforeAll, "hook", cleanups);
    open.push({ suite, cleanups, failure });
  }
}

function closeSuitesExcept(open: OpenSuite[], kept: readonly Suite[]): void {
  for (;;) {
    const innermost = open.at(-1);
    if (!innermost || kept.includes(innermost.suite)) return;
    open.pop();
    const afterAll = innermost.suite.hooks.afterAll.toReversed();
    const failure = attempt([...afterAll, ...innermost.cleanups], "hook");
    if (failure) failFile(failure);
  }
}

function runTest({ test, suites }: PlannedTest): Failure | undefined {
  const cleanups: Body[] = [];
  const beforeEach = suites.flatMap((suite) => suite.hooks.beforeEach);
  const failure = attempt(beforeEach, "hook", cleanups) ?? attempt([test.body], "test");
  const afterEach = suites.flatMap((suite) => suite.hooks.afterEach).reverse();
  const laterFailure = attempt([...afterEach, ...cleanups], "hook");
  return failure ?? laterFailure;
}

/** Runs the bodies until one throws. A function that one returns is put in `cleanups`. */
function attempt(
  bodies: readonly Body[],
  kind: BodyKind,
  cleanups: Body[] = [],
): Failure | undefined {
  try {
    for (const body of bodies) {
      const cleanup = callSync(body, kind);
      if (typeof cleanup === "function") cleanups.unshift(cleanup as Body);
    }
    return undefined;
  } catch (thrown) {
    return failureOf(thrown);
  }
}

function failureOf(thrown: unknown): Failure {
  const isFromDetect = thrown !== undefined && thrown === lastDetect.error;
  if (!(thrown instanceof AssertionError)) return { ...explain(thrown), isFromDetect };
  return { message: thrown.message, stack: thrown.stack, diff: thrown.diff, isFromDetect };
}

/** False when the host wants no more tests. */
function endTest(ranMatcher: boolean, failure: Failure | undefined): boolean {
  if (!failure) {
    ask("test-passed", ranMatcher);
    return true;
  }
  const { message, stack, diff, isFromDetect } = failure;
  return ask("test-failed", isFromDetect, message, stack, diff?.expected, diff?.received);
}

function failFile({ message, stack }: Failure): void {
  ask("test-file-failed", message, stack);
}
