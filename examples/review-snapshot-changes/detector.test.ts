import { command, detect, output, prompt } from "@wellactually/sdk/v4/test";
import { describe, expect, test } from "vitest";

describe("a prompt", () => {
  test.each([
    { match: "update snapshots" },
    { match: "update the snapshots" },
    { match: "regenerate the snapshots" },
  ])("gets a pointer when it asks to $match", ({ match }) => {
    const event = prompt(`Rename the button and ${match}.`);
    expect(detect(event)).toEqual([{ match, depth: "pointer" }]);
  });

  test("is left alone when it is about other snapshots", () => {
    expect(detect(prompt("Keep the disk snapshots for a week."))).toEqual([]);
  });
});

describe("a command", () => {
  test.each([
    { text: "npx vitest run -u", match: "-u" },
    { text: "cd web && jest --updateSnapshot", match: "--updateSnapshot" },
    { text: "vitest run api; vitest run web --update", match: "--update" },
    { text: `A="" B='' jest -u "a b" 'c d'`, match: "-u" },
  ])("is caught with $match", ({ text, match }) => {
    expect(detect(command(text))).toEqual([{ match }]);
  });

  test.each([
    { text: "npx vitest run" },
    { text: "npx jest && git add -u" },
    { text: "sudo -u builder jest --ci" },
    { text: "git push my_jest -u" },
    { text: `jest -t "no -u here" 'no -u here' # no -u here` },
  ])("is left alone as $text", ({ text }) => {
    expect(detect(command(text))).toEqual([]);
  });
});

describe("an output", () => {
  test.each([
    { summary: " › 1 snapshot updated." },
    { summary: " › 3 snapshots updated." },
    { summary: "  Snapshots  12 updated" },
  ])("is caught at $summary", ({ summary }) => {
    expect(detect(output("npm run test:refresh", `Running the tests\n${summary}`))).toEqual([
      { line: 2 },
    ]);
  });

  test("is left alone when the snapshots only passed", () => {
    expect(detect(output("npm test", "Snapshots:   12 passed, 12 total"))).toEqual([]);
  });
});
