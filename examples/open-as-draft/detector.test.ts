import { command, detect, tool } from "@wellactually/sdk/v5/test";
import { describe, expect, test } from "vitest";

describe("a tool call", () => {
  test.each([
    { what: "is left out", input: { title: "Cache the prices" } },
    { what: "is false", input: { title: "Cache the prices", draft: false } },
  ])("is caught when draft $what", ({ input }) => {
    expect(detect(tool("github", "create_pull_request", input))).toEqual([{}]);
  });

  test("is left alone for a draft", () => {
    expect(
      detect(tool("github", "create_pull_request", { title: "Cache the prices", draft: true })),
    ).toEqual([]);
  });

  test("is left alone for another tool", () => {
    expect(detect(tool("github", "list_pull_requests"))).toEqual([]);
  });
});

describe("a command", () => {
  test.each([
    { text: "gh pr create --fill" },
    { text: "git branch -d old && gh pr create --fill" },
    { text: "gh pr create --fill && npm run deploy -- --draft-only" },
    { text: `A="" B='' gh pr create --title "Add a --draft option" --body 'Or -d for short'` },
  ])("is caught as $text", ({ text }) => {
    expect(detect(command(text))).toEqual([{ match: "gh pr create" }]);
  });

  test.each([
    { text: "gh pr create --fill --draft" },
    { text: "gh pr create -d --fill" },
    { text: "gh pr list" },
    { text: "git push # then gh pr create" },
  ])("is left alone as $text", ({ text }) => {
    expect(detect(command(text))).toEqual([]);
  });
});
