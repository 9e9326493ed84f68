import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const app = { project: "fixtures/app" };

test.each([
  { line: "npm run lint", match: "npm run lint" },
  { line: "pnpm run test:e2e", match: "pnpm run test:e2e" },
  { line: "npm run b", match: "npm run b" },
  { line: "npm run constructor", match: "npm run constructor" },
  { line: "npm run lint  && npm run build", match: "npm run lint" },
  { line: "npm run lint\r\nls", match: "npm run lint" },
  { line: "npm run lint -- --fix", match: "npm run lint" },
  { line: "npm run lint 2>&1 | tail", match: "npm run lint" },
  { line: "npm run lint > lint.log", match: "npm run lint" },
])("fires on $line", ({ line, match }) => {
  expect(detect(command(line), app)).toEqual([{ match }]);
});

test.each([
  { line: "npm run build" },
  { line: "npm run test:unit" },
  { line: "npm install" },
  { line: "npm run --silent" },
  { line: "npm run lint --workspace docs" },
  { line: "npm run lint --if-present" },
  { line: "cd docs && npm run lint" },
])("is quiet on $line", ({ line }) => {
  expect(detect(command(line), app)).toEqual([]);
});

test("is quiet on a name too long to be a script's", () => {
  expect(detect(command(`npm run ${"a".repeat(400)}`), app)).toEqual([]);
});

test("fires when the project declares no scripts", () => {
  expect(detect(command("npm run build"), { project: "fixtures/no-scripts" })).toEqual([
    { match: "npm run build" },
  ]);
});

test("is quiet when package.json cannot be parsed", () => {
  expect(detect(command("npm run lint"), { project: "fixtures/broken" })).toEqual([]);
});

test("is quiet without a package.json", () => {
  expect(detect(command("npm run lint"))).toEqual([]);
});
