import { deleted, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test.each([
  { path: "package-lock.json", text: '{ "lockfileVersion": 3 }' },
  { path: "services/search/Cargo.lock", text: "version = 4" },
])("points at $path", ({ path, text }) => {
  expect(detect(deleted(path, text))).toEqual([{}]);
});

test("says nothing about a lockfile that held no versions", () => {
  expect(detect(deleted("yarn.lock", "\n"))).toEqual([]);
});

test("says nothing about another kind of lock", () => {
  expect(detect(deleted("tmp/server.lock", "4127"))).toEqual([]);
});
