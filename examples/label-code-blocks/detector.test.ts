import { detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const GUIDE = source`
  \`\`\`sh
  make build
  \`\`\`
  It prints:
  \`\`\`
  Built 3 targets
  \`\`\`
`;

test("points at the whole block that has no language", () => {
  expect(detect(write("docs/guide.md", GUIDE))).toEqual([{ line: 5, endLine: 7 }]);
});

test.each([
  { what: "tildes", text: "~~~~\nok\n~~~~\nDone.", endLine: 3 },
  { what: "CRLF line ends", text: "```\r\nok\r\n```\r\n", endLine: 3 },
  { what: "an indented block", text: "  ```\n  ok\n  ```\nDone.", endLine: 3 },
  { what: "a shorter fence inside", text: "````\n```\nok\n```\n````\nDone.", endLine: 5 },
  { what: "a labelled fence inside", text: "```\n```sh\n```\nDone.", endLine: 3 },
  { what: "a block that is never closed", text: "```\nok", endLine: 2 },
])("finds the end with $what", ({ text, endLine }) => {
  expect(detect(write("README.md", text))).toEqual([{ line: 1, endLine }]);
});

test.each([
  { prose: "```make``` builds it." },
  { prose: "``Make builds it,'' they say." },
  { prose: "~~Ant~~ Make builds it." },
  { prose: "Fence it with ~~~" },
])("does not take $prose for a fence", ({ prose }) => {
  expect(detect(write("README.md", `${prose}\n~~~\nmake\n~~~`))).toEqual([{ line: 2, endLine: 4 }]);
});

test("leaves alone an edit inside an old block", () => {
  expect(detect(edit("docs/guide.md", GUIDE, { written: "Built 3 targets" }))).toEqual([]);
});

test("says nothing outside Markdown", () => {
  expect(detect(write("docs/guide.txt", GUIDE))).toEqual([]);
});
