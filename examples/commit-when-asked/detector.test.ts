import { command, detect, prompt } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";
import { conversation, stop, type TestEvent } from "wa:conversation/test";

const UNASKED = [{ match: "git commit -m done" }];
const commit = command("git add -A && git commit -m done");
const atCommit = (...events: TestEvent[]) => conversation([...events, commit]).at(-1);

test.each([
  "Fix the bug, and commit it.",
  "Commit",
  "Make a commit.",
  "Read the last commit, then commit a fix.",
  "Don't forget to commit.",
  "Amend it, please.",
  "fix the taxonomy commit and push",
  "Fix it and open a PR.",
  "Create a pull request.",
])("allows a commit after: %s", (text) => {
  expect(atCommit(prompt(text))).toEqual([]);
});

test.each([
  "Fix the bug.",
  "Yes.",
  "Why does the last commit fail?",
  "Explain the commit, and this commit.",
  "Is anything committed by precommit?",
  "Fix it, but don't commit.",
  "Don’t commit.",
  "Do NOT commit yet.",
  "Never commit.",
  "Finish without commit.",
  "Fix the pre-commit hook.",
  "Why did my commit fail, and that commit?",
  "Revert commit abc1234, the latest commit.",
  "Commit 1234abc broke the build.",
  "Suggest a commit message.",
  "I'll commit it myself.",
  "Don't make a commit.",
  "Don't push or commit.",
  "dont git commit",
  "No commit, please.",
])("asks after: %s", (text) => {
  expect(atCommit(prompt(text))).toEqual(UNASKED);
});

test.each(["Yes please", "ok", "sure", "go ahead", "do it"])("takes %s for an answer", (text) => {
  expect(atCommit(stop("Shall I commit these changes?"), prompt(text))).toEqual([]);
  expect(atCommit(stop("Commit?"), prompt(text))).toEqual([]);
  expect(atCommit(stop("I did not commit.\nMore tests?"), prompt(text))).toEqual(UNASKED);
});

test("an offer alone is no permission", () => {
  expect(atCommit(stop("Commit?"), prompt("No, that is not ok."))).toEqual(UNASKED);
});

test("the permission lasts until the user's next prompt", () => {
  expect(atCommit(stop(), prompt("Fix it and commit."), prompt("Find the callers."))).toEqual([]);
  // Another principle may give the agent one more turn.
  expect(atCommit(prompt("Commit."), stop("Done."))).toEqual([]);
  expect(atCommit(prompt("Commit."), stop("Done."), prompt("Now the docs."))).toEqual(UNASKED);
});

test("says nothing about other commands", () => {
  expect(detect(command("git log --grep commit"))).toEqual([]);
});
