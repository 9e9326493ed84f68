// Turns a file's tree into the list of its tests, and decides which of them are skipped.
import { ask } from "../host";
import type { Suite, Test } from "./collect";

export interface PlannedTest {
  test: Test;
  /** The suites around the test, outermost first. The first is the file itself. */
  suites: Suite[];
  /** The names of the describe blocks and of the test, joined by " > ". */
  name: string;
  isSkipped: boolean;
}

/** A test whose name `filter` does not match is skipped. */
export function planOf(file: Suite, filter: RegExp | undefined): PlannedTest[] {
  const plan: PlannedTest[] = [];

  function addSuite(suite: Suite, outer: readonly Suite[], isSuiteSkipped: boolean): void {
    const suites = [...outer, suite];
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
      const names = [...suites.slice(1), node].map((named) => named.name);
      const name = names.join(" > ");
      // vitest matches the names joined by spaces, and wa's reports show them joined by " > ".
      const isChosen = !filter || filter.test(names.join(" ")) || filter.test(name);
      plan.push({ test: node, suites, name, isSkipped: isSkipped || !isChosen });
    }
  }

  addSuite(file, [], false);
  return plan;
}

function hasOnly(node: Test | Suite): boolean {
  return node.mode === "only" || ("children" in node && node.children.some(hasOnly));
}
