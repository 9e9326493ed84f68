import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const LINE = __LINE__;
const MATCH = __MATCH__;

test("points at the command", () => {
  expect(detect(command(LINE))).toEqual([{ match: MATCH }]);
});

test("finds it among other commands", () => {
  expect(detect(command(`true && ${LINE}`))).toEqual([{ match: MATCH }]);
});

test.each([
__QUIET__
])("says nothing about $what", ({ line }) => {
  expect(detect(command(line))).toEqual([]);
});
