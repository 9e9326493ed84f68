import { detect, output, source } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const CRASH = source`
  Starting the server
  OSError: [Errno 98] Address already in use
`;

test("points at the line with the error", () => {
  expect(detect(output("python serve.py 2>&1 | grep -v DEBUG", CRASH))).toEqual([{ line: 2 }]);
});

test("knows Docker's wording", () => {
  const text = "Bind for 0.0.0.0:5432 failed: port is already allocated";
  expect(detect(output("docker compose up", text))).toEqual([{ line: 1 }]);
});

test("says nothing about a server that started", () => {
  expect(detect(output("python serve.py", "Listening on port 8000"))).toEqual([]);
});

test.each([
  { command: "cat old.log" },
  { command: "grep -B1 Errno old.log" },
])("says nothing when $command quotes the error", ({ command }) => {
  expect(detect(output(command, CRASH))).toEqual([]);
});
