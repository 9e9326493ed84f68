import { write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";
import { conversation, result, stop, type TestEvent } from "wa:conversation/test";

const change = write("src/cart.test.ts", "x");
const UNRUN = [{ file: "src/cart.test.ts" }];
const atStop = (...events: TestEvent[]) =>
  conversation([...events, stop()], { project: "fixtures/app" }).at(-1);

test.each([
  "npm test",
  "pnpm run test",
  "npm run test:unit",
  "pnpm exec vitest run --config vitest.config.ts",
  "npx tsx --test src/*.test.ts",
  "npm test -- cart.test",
  "npx jest './src/*'",
  "npx vitest run --reporter dot 2>&1 | tail -20",
  "node_modules/.bin/jest ./src/cart.test.ts src/tax.test.ts",
  "cd lib && node --test ../../project/src/cart.test.ts",
])("counts %s as a run, even one that fails", (line) => {
  expect(atStop(change, result(line, { status: "failed" }))).toEqual([]);
});

test.each([
  "npx vitest run tax.test",
  "npx vitest run tax.spec",
  "npm test -- lib/",
  "cat src/cart.test.ts",
  "npm run build",
])("does not count %s", (line) => {
  expect(atStop(change, result(line))).toEqual(UNRUN);
});

test("names a file once, also when it changed again after its run", () => {
  expect(atStop(change, result("npm test"), change, change)).toEqual(UNRUN);
  expect(atStop(change, stop())).toEqual([]);
});

test("remembers the last 20 files", () => {
  const others = (length: number) =>
    Array.from({ length }, (_, index) => write(`${index}.test.ts`, "x"));
  expect(atStop(change, ...others(19))).toEqual(UNRUN);
  expect(atStop(change, ...others(20))).toEqual([]);
});

test("ignores other files, and a test that is gone", () => {
  expect(atStop(write("src/cart.ts", "x"), write("src/gone.test.ts", "x"))).toEqual([]);
});
