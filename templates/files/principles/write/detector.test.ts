import { detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

// source`…` removes the indentation, so line 1 is the first line of code.
const CART = source`
  export function withItem(cart: Cart, item: Item): Cart {
    const copy = JSON.parse(JSON.stringify(cart));
    copy.items.push(item);
    return copy;
  }
`;

test("points at a copy through JSON", () => {
  expect(detect(write("src/cart.ts", CART))).toEqual([
    { line: 2, match: "JSON.parse(JSON.stringify(" },
  ]);
});

test("points at a copy between strings", () => {
  const text = `save("", '', JSON.parse(JSON.stringify(cart)), "a", 'b');`;
  expect(detect(write("src/cart.ts", text))).toHaveLength(1);
});

test("leaves alone a line that was already there", () => {
  // edit() takes the file as it is afterwards, and the part that the agent wrote.
  expect(detect(edit("src/cart.ts", CART, { written: "copy.items.push(item);" }))).toEqual([]);
});

test.each([
  { what: "structuredClone", path: "src/cart.ts", text: "const copy = structuredClone(cart);" },
  {
    what: "a comment",
    path: "src/cart.ts",
    text: "  // JSON.parse(JSON.stringify(cart)) would lose the dates.",
  },
  {
    what: "strings",
    path: "src/cart.ts",
    text: `ban("no JSON.parse(JSON.stringify(x))", 'no JSON.parse(JSON.stringify(y))');`,
  },
  { what: "vendored code", path: "vendor/cart.ts", text: CART },
  { what: "documentation", path: "docs/cart.md", text: CART },
])("says nothing about $what", ({ path, text }) => {
  expect(detect(write(path, text))).toEqual([]);
});
