import { detect, prompt } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test.each([
  { text: "Fix the flaky test in checkout.", match: "flaky test" },
  { text: "Flaky tests keep blocking the release.", match: "Flaky tests" },
  { text: "The login test is flaky again.", match: "test is flaky" },
  { text: "Find out why the tests are flaky.", match: "tests are flaky" },
  { text: "The upload spec fails intermittently on CI.", match: "fails intermittently" },
])("points at $match", ({ text, match }) => {
  expect(detect(prompt(text))).toEqual([{ match, depth: "pointer" }]);
});

test("says nothing when something else is flaky", () => {
  expect(detect(prompt("Add a test for uploads on a flaky network."))).toEqual([]);
});
