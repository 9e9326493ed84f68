import { detect, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const CODE = __CODE__;
const COMMENT = __COMMENT__;

test("points at code that fits the pattern", () => {
  const [first] = detect(write("__FILE__", CODE));
  expect(first?.line).toBe(1);
});

test("says nothing about a comment", () => {
  expect(detect(write("__FILE__", COMMENT))).toEqual([]);
});

test("says nothing about documentation", () => {
  expect(detect(write("docs/example.md", CODE))).toEqual([]);
});
