// Turns a file's tree into the list of its tests, and decides which of them are skipped.
import { ask } from "../host";
import type { Suite, Test } from "./collect";

export interface PlannedTest {
  test: Test;
  /** The suites around the test, outermost first. The first is the file itself. */
  suites: Suite[];
  /** The names of the describe blocks and of the test, joined by " > ". */
  name: string;
  /** The same, as the registry names them. */
  registryName: string;
  isSkipped: boolean;
}

/** A test whose name `filter` does not match is skipped. */
export function planOf(file: Suite, filter: RegExp | undefined): PlannedTest[] {
  const plan: PlannedTest[] = [];

  function addSuite(suite: Suite, outer: readonly Suite[], isSuiteSkipped: boolean): void {
    const suites = [...outer, suite];
    if (suite.children.length === 0 && !isSuiteSkipped) warnOfEmpty(suite, outer.length === 0);
    const isNarrowed = suite.children.some(hasOnly);
    for (const node of suite.children) {
      if (node.mode === "only") ask("only", node.stack);
      const isHiddenByOnly = isNarrowed && !hasOnly(node);
      const isSkipped =
        isSuiteSkipped || isHiddenByOnly || node.mode === "skip" || node.mode === "todo";
      if ("children" in node) {
        addSuite(node, suites, isSkipped);
        continue;
      }
      const path = [...suites.slice(1), node];
      const registryName = path.map((named) => named.registryName).join(" > ");
      const names = path.map((named) => named.name);
      const name = names.join(" > ");
      // vitest matches the names joined by spaces, and wa's reports show them joined by " > ".
      const isChosen = !filter || filter.test(names.join(" ")) || filter.test(name);
      plan.push({ test: node, suites, name, registryName, isSkipped: isSkipped || !isChosen });
    }
  }

  addSuite(file, [], false);
  return plan;
}

function warnOfEmpty(suite: Suite, isFile: boolean): void {
  if (isFile) {
    ask("test-file-empty");
    return;
  }
  const message = `the describe block ${JSON.stringify(suite.name)} has no test`;
  ask("mistake", "empty-suite", message, suite.stack);
}

function hasOnly(node: Test | Suite): boolean {
  return node.mode === "only" || ("children" in node && node.children.some(hasOnly));
}
