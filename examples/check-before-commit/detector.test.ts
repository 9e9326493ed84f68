import { command, deleted, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";
import { conversation, result } from "wa:conversation/test";

const change = write("src/a.ts", "x");
const commit = command("git add -A && git -C . commit -m done");
const STOPPED = [{ match: "git -C . commit -m done" }];
const piped = (text: string) => result("npm run check 2>&1 | tail -20", { text });

test.each([
  { name: "a change", events: [change] },
  { name: "a deleted file", events: [deleted("src/a.ts", "x")] },
  { name: "a change since the check", events: [result("npm run check"), change] },
  { name: "a failed check", events: [result("npm run check", { status: "failed" })] },
  { name: "another command", events: [change, result("echo npm run check")] },
  { name: "a type error behind a pipe", events: [piped("a.ts(1,1): error TS2304")] },
  { name: "a count of errors", events: [piped("Found 20 errors.")] },
  { name: "a count of failures", events: [piped("Tests  1 failed | 9 passed")] },
  { name: "a failed file", events: [piped("FAIL src/a.test.ts")] },
  { name: "a crash", events: [piped("Error: Cannot find module")] },
  { name: "an error of npm", events: [piped("npm ERR! code 1")] },
  { name: "a failure in node:test", events: [piped("# fail 2")] },
  { name: "a check in the background", events: [result("npm run check", { status: "unknown" })] },
  { name: "hidden output", events: [result("npm run check > log; echo $?", { text: "1" })] },
  {
    name: "a failure that prints no known word",
    events: [result("npm run check", { status: "failed", text: "Style issues found." })],
  },
  {
    name: "an error with no status",
    events: [result("npm run check", { status: "unknown", text: "npm error code 1" })],
  },
])("stops a commit after $name", ({ events }) => {
  expect(conversation([...events, commit]).at(-1)).toEqual(STOPPED);
});

test.each([
  { name: "no change", events: [result("ls missing", { status: "failed" })] },
  { name: "a change to the docs", events: [write("README.md", "x")] },
  { name: "a check", events: [change, result("cd app && npm run check", { text: "an error" })] },
  { name: "a clean pipe", events: [change, piped("0 errors, 0 failed: errorCodes.ts, onerror")] },
])("allows a commit after $name", ({ events }) => {
  expect(conversation([...events, commit]).at(-1)).toEqual([]);
});

test.each([
  { line: "npm run check && git add -A && git commit", count: 0 },
  { line: "npm run check; git commit", count: 1 },
  { line: "npm run check | tail && git commit", count: 1 },
  { line: "git status", count: 0 },
])("finds $count in $line", ({ line, count }) => {
  expect(conversation([change, command(line)])[1]).toHaveLength(count);
});
