import { detect, tool } from "@wellactually/sdk/v5/test";
import { expect, test } from "vitest";

test.each([
  { sql: "DELETE FROM orders", match: "DELETE" },
  { sql: "update users set whereabouts = 'nowhere'", match: "update" },
  { sql: "DELETE FROM carts WHERE id = 7; UPDATE stock SET held = 0", match: "UPDATE" },
])("points at $sql", ({ sql, match }) => {
  expect(detect(tool("postgres", "execute_sql", { sql }))).toEqual([{ match }]);
});

test.each([{ name: "query" }, { name: "run_sql" }])("reads the query of $name", ({ name }) => {
  expect(detect(tool("sqlite", name, { query: "DELETE FROM orders" }))).toEqual([
    { match: "DELETE" },
  ]);
});

test.each([
  { what: "a condition", name: "execute_sql", input: { sql: "DELETE FROM orders\nWHERE id = 7" } },
  { what: "a SELECT", name: "execute_sql", input: { sql: "SELECT updated_at FROM orders" } },
  { what: "a query that is no text", name: "query", input: { query: { status: "open" } } },
  { what: "another tool", name: "search_docs", input: { query: "delete a table" } },
])("says nothing about $what", ({ name, input }) => {
  expect(detect(tool("postgres", name, input))).toEqual([]);
});
