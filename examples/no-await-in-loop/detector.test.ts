import { detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const LOADER = source`
  export async function loadAll(ids: string[]) {
    const session = await connect();
    for (const id of ids) {
      users.push(await session.load(id));
    }
  }
`;

test("points at the await in the loop", () => {
  expect(detect(write("src/load.ts", LOADER))).toEqual([{ line: 4, match: "await" }]);
});

test("leaves alone an old loop", () => {
  expect(detect(edit("src/load.ts", LOADER, { written: "await connect()" }))).toEqual([]);
});

test.each([
  { code: "while (await hasMore()) count++;" },
  { code: "for (const id of ids) if (id) await load(id);" },
  { code: "for await (const page of pages) for (const id of page) await load(id);" },
])("fires on $code", ({ code }) => {
  expect(detect(write("load.js", code))).toHaveLength(1);
});

test.each([
  { code: "for (const id of await list()) print(id);" },
  { code: "for (const id of ids) jobs.push(async () => await load(id));" },
  { code: "for await (const page of pages) await save(page);" },
  { code: "for (const id of ids) load(id); // Do not await this." },
])("stays quiet on $code", ({ code }) => {
  expect(detect(write("load.js", code))).toEqual([]);
});

test.each([{ path: "dist/load.min.js" }, { path: "Load.kt" }])("leaves out $path", ({ path }) => {
  expect(detect(write(path, LOADER))).toEqual([]);
});
