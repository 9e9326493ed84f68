import { write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";
import { conversation, result, stop } from "wa:conversation/test";

// conversation() runs its events with one memory, and returns the findings of each.
test("sends the agent back once after a change", () => {
  const [, first, second] = conversation([write("src/a.js", "x"), stop(), stop()]);
  expect(first).toEqual([{}]);
  expect(second).toEqual([]);
});

test("says nothing when no code changed", () => {
  const [, atStop] = conversation([write("README.md", "x"), stop()]);
  expect(atStop).toEqual([]);
});

test.each([
  { run: result("npm test"), findings: [] },
  { run: result("cd app && npm test 2>&1"), findings: [] },
  { run: result("npm test", { status: "failed" }), findings: [{}] },
  { run: result("npm test | tail"), findings: [{}] },
  { run: result("echo npm test"), findings: [{}] },
])("after $run.command $run.status", ({ run, findings }) => {
  const [, , atStop] = conversation([write("src/a.ts", "x"), run, stop()]);
  expect(atStop).toEqual(findings);
});
