import { detect, read, source } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test("points at the marker in the header", () => {
  const text = source`
    // Copyright the shop authors.
    // Code generated from order.proto. DO NOT EDIT.
    package order
  `;
  expect(detect(read("order/order.pb.go", text))).toEqual([
    { line: 2, match: "DO NOT EDIT", depth: "pointer" },
  ]);
});

test("speaks once about a file with two markers", () => {
  const text = "# @generated\n# DO NOT EDIT";
  expect(detect(read("schema.py", text))).toEqual([
    { line: 1, match: "@generated", depth: "pointer" },
  ]);
});

test("says nothing about a generator, which has the marker further down", () => {
  const text = source`
    import sys

    def main():
        out = sys.stdout
        out.reconfigure(newline="\n")
        out.write("# @generated\n")
  `;
  expect(detect(read("tools/generate.py", text))).toEqual([]);
});
