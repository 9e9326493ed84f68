import { detect, edit, read, source } from "@wellactually/detector-sdk/v3/test";
import { expect, test } from "vitest";

const CONFLICT = source`
  [server]
  <<<<<<< HEAD
  workers = 4
  =======
  workers = 8
  >>>>>>> tune-server
  port = 8080
`;

test("points at a conflict from marker to marker", () => {
  expect(detect(read("config.toml", CONFLICT))).toEqual([{ line: 2, endLine: 6 }]);
});

test("points at each conflict", () => {
  expect(detect(read("config.toml", `${CONFLICT}\n${CONFLICT}`))).toEqual([
    { line: 2, endLine: 6 },
    { line: 9, endLine: 13 },
  ]);
});

test("points at a conflict that an edit left in place", () => {
  expect(detect(edit("config.toml", CONFLICT, { written: "port = 8080" }))).toEqual([
    { line: 2, endLine: 6 },
  ]);
});

test("points at a conflict on the first line, with CRLF line ends", () => {
  const text = "<<<<<<< HEAD\r\n4\r\n=======\r\n8\r\n>>>>>>> tune-server\r\n";
  expect(detect(read("workers.txt", text))).toEqual([{ line: 1, endLine: 5 }]);
});

test.each([
  { what: "a start without an end", path: "banner.txt", text: "<<<<<<< Welcome >>>>>>>" },
  { what: "an end without a start", path: "mail.txt", text: ">>>>>>> a deeply quoted reply" },
  { what: "markers in strings", path: "merge.py", text: 'START = "<<<<<<< "\nEND = ">>>>>>> "' },
  { what: "a guide to merging", path: "docs/merging.md", text: CONFLICT },
])("says nothing about $what", ({ path, text }) => {
  expect(detect(read(path, text))).toEqual([]);
});
