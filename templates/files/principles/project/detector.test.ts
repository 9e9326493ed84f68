import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

// project names a folder of this principle.
// The detector sees its files, and nothing of the real disk.
test.each([
  { text: "npm install zod", project: "fixtures/pnpm", match: "npm install" },
  { text: "git pull && npm i", project: "fixtures/yarn", match: "npm i" },
  { text: `A="" B='' npm install "zod" 'yaml'`, project: "fixtures/yarn", match: "npm install" },
])("points at $match in $project", ({ text, project, match }) => {
  expect(detect(command(text), { project })).toEqual([{ match, file: "package.json" }]);
});

test.each([
  { text: "npm install zod", project: "fixtures/npm" },
  { text: "pnpm install", project: "fixtures/pnpm" },
  { text: "npm info zod", project: "fixtures/pnpm" },
  { text: `echo "no npm i" 'no npm i' # no npm i`, project: "fixtures/pnpm" },
])("says nothing about $text in $project", ({ text, project }) => {
  expect(detect(command(text), { project })).toEqual([]);
});

test("says nothing without a package.json", () => {
  expect(detect(command("npm install zod"))).toEqual([]);
});
