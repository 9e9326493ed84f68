import { detect, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test("fires when no list can be read", () => {
  expect(detect(write(".env", "PORT=80"))).toEqual([{}]);
});

test("is quiet when one condition is false, though the other is unknown", () => {
  expect(detect(write(".env", "# Nothing yet"))).toEqual([]);
});
