import { deleted, detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const PATH = "db/migrations/0007_orders.sql";
const BEFORE = source`
  -- One row for each checkout.

  CREATE TABLE orders (
    id bigint PRIMARY KEY,
    note varchar(80)
  );
`;

test("points at the old text of a changed line", () => {
  const after = BEFORE.replace("varchar(80)", "text");
  const event = edit(PATH, after, {
    written: "note text",
    removed: "note varchar(80)",
    before: BEFORE,
  });
  expect(detect(event)).toEqual([{ line: 5, removed: true }]);
});

test("points at the first statement of a deleted migration", () => {
  expect(detect(deleted(PATH, BEFORE))).toEqual([{ line: 3, removed: true }]);
});

test("says nothing about a reworded comment", () => {
  const after = BEFORE.replace("checkout", "purchase");
  expect(
    detect(edit(PATH, after, { written: "purchase", removed: "checkout", before: BEFORE })),
  ).toEqual([]);
});

test("says nothing about a new migration", () => {
  expect(detect(write(PATH, BEFORE, { isNew: true }))).toEqual([]);
});

test("says nothing about other SQL", () => {
  expect(detect(deleted("db/scratch/orders.sql", BEFORE))).toEqual([]);
});
