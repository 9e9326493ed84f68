import { deleted, detect, edit, write } from "@wellactually/sdk/v4/test";
import { describe, expect, test } from "vitest";

const HANDBOOK = { project: "fixtures/handbook" };

describe("a written link", () => {
  test.each([
    { text: "See the [setup](docs/setup.md).", match: "docs/setup.md" },
    { text: "See [the flags](usage.md#flags).", match: "usage.md" },
    { text: '![The layers](layers.svg "Layers")', match: "layers.svg" },
    { text: "See [`make`](setup.md), and then [usage](usage.md).", match: "usage.md" },
  ])("is reported in $text", ({ text, match }) => {
    expect(detect(write("docs/faq.md", `# FAQ\n${text}`), HANDBOOK)).toEqual([{ line: 2, match }]);
  });

  test.each([
    { what: "a file beside the page", text: "[Setup](setup.md#known-problems)" },
    { what: "a file above the page", text: "[Home](../README.md)" },
    { what: "a folder", text: "[All pages](../docs)" },
    { what: "an address", text: "[Status](https://example.com/status)" },
    { what: "a route of the site", text: "[Prices](/prices)" },
    { what: "a heading of the page", text: "[Top](#faq)" },
    { what: "inline code", text: "Look up `name`, then call `handlers[name](event)`." },
    { what: "a code block", text: "```js\nhandlers[name](event);\n```" },
  ])("is fine as $what", ({ text }) => {
    expect(detect(write("docs/faq.md", text), HANDBOOK)).toEqual([]);
  });

  test("is not the agent's when it was already there", () => {
    expect(
      detect(edit("docs/faq.md", "# FAQ\n[Usage](usage.md)", { written: "# FAQ" }), HANDBOOK),
    ).toEqual([]);
  });

  test("is only looked for in Markdown", () => {
    expect(detect(write("src/main.js", "handlers[name](event);"), HANDBOOK)).toEqual([]);
  });

  test("is checked as the 50th", () => {
    const text = "[Setup](setup.md)\n".repeat(49) + "[Usage](usage.md)";
    expect(detect(write("docs/faq.md", text), HANDBOOK)).toEqual([{ line: 50, match: "usage.md" }]);
  });

  test("is not checked after the first 50", () => {
    const text = "[Setup](setup.md)\n".repeat(50) + "[Usage](usage.md)";
    expect(detect(write("docs/faq.md", text), HANDBOOK)).toEqual([]);
  });
});

describe("a deleted file", () => {
  test.each([{ path: "docs/setup.md" }, { path: "docs/release notes.md" }])(
    "points at the README that links to $path",
    ({ path }) => {
      expect(detect(deleted(path, "# A page"), HANDBOOK)).toEqual([{ file: "README.md" }]);
    },
  );

  test("is fine when the README has no link to it", () => {
    expect(detect(deleted("drafts/setup.md", "# Setup"), HANDBOOK)).toEqual([]);
  });

  test("is fine without a README", () => {
    expect(detect(deleted("docs/setup.md", "# Setup"))).toEqual([]);
  });
});
