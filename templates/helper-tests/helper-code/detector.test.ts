import { detect, edit, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test.each([
  { path: "a.ts", text: "const a = `${retry(load)}`; // limit" },
  { path: "a.tsx", text: "<p>Don't {retry(/limit\\)/)}</p>" },
  { path: "a.dart", text: "var a = '${retry(r'limit')}';" },
  { path: "a.py", text: 'a = f"{retry(load):#x}" # limit' },
  { path: "a.rs", text: "fn a<'a>() { retry(r#\"limit\"# /* /* */ limit */) }" },
  { path: "a.go", text: "retry(`limit`)" },
  { path: "a.java", text: 'retry("""limit""");' },
  { path: "a.kt", text: 'val a = "$b ${retry("limit")}"' },
  { path: "a.swift", text: 'let a = "\\(retry(#"limit"#))"' },
  { path: "a.cpp", text: "retry(1'000, R\"(limit)\");" },
  {
    path: "a.sh",
    text: "cat > release-notes.txt <<EOF\nThe limit of this release is $(retry('limit')) requests a minute.\nEOF",
    line: 2,
  },
  { path: "a.yml", text: "description: |\n  Calls retry(load) once.\nsummary: it's retry(load) # limit", line: 3 },
])("fires in $path", ({ path, text, line = 1 }) => {
  expect(detect(write(path, text))).toEqual([{ line }]);
});

test("names every line of the call", () => {
  expect(detect(write("a.ts", 'start();\nretry(\n  load(")"),\n);\n'))).toEqual([{ line: 2, endLine: 4 }]);
});

test("is quiet about a limit, a comment, a string, a cut-off call and an old line", () => {
  expect(detect(write("a.ts", 'retry(load(), { limit: 3 });\n// retry(a)\n"retry(b)";\nretry(c'))).toEqual([]);
  expect(detect(edit("a.ts", "retry(a);\nnext();", { written: "next();" }))).toEqual([]);
});

test("reads 200 KB within the time limit", () => {
  const part = [
    "/** Loads one page, and says so when it has to try again. */",
    "export async function loadPage(client: Client, cursor: string | undefined): Promise<Page> {",
    '  const response = await client.get("/pages", { cursor, size: PAGE_SIZE });',
    "  if (!response.ok) throw new Error(`The server answered ${response.status}.`);",
    "  const items = response.body.items.filter((item) => item.isVisible && item.size > 0);",
    "  return { items, next: response.body.next, total: items.length + response.body.skipped };",
    "}\n\n",
  ].join("\n");
  const text = `${part.repeat(450)}retry(load);`;
  // The text file is not scanned, so the difference between the two times is that of `codeOnly`.
  expect(detect(write("a.ts", text))).toEqual([{ line: 3601 }]);
  expect(detect(write("a.txt", text))).toEqual([{ line: 3601 }]);
});
