import { detect, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test("fires when no list can be read", () => {
  expect(detect(write("build.log", "Compiled"))).toEqual([{}]);
});

test("is quiet when one condition is false, though the other is unknown", () => {
  expect(detect(write("build.log", "\n"))).toEqual([]);
});
