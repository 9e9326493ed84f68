// Generated module graphs, with esbuild as the oracle. What it refuses must fail
// `wa test --strict`, and in what it takes every module must see the same values in the same order.
// `GRAPHS` sets how many there are.
import assert from "node:assert/strict";
import path from "node:path";
import vm from "node:vm";
import esbuild from "esbuild";
import { generate } from "./graphs/generate.mjs";
import { check } from "./harness.mjs";
import { WA, run, temporaryFolder, writePrinciple } from "./support.mjs";

const GRAPHS = Number(process.env.GRAPHS ?? 400);

/** @param {string} expected */
const detector = (expected) => `import { onPrompt } from "@wellactually/sdk/v4";
import "./main.js";
const got = JSON.stringify(seen);
if (got !== ${JSON.stringify(expected)}) throw new Error(got);
onPrompt({ detect: (event) => (event.text ? [{}] : []) });`;

const TESTS = `import { expect, test } from "vitest";
import { detect, prompt } from "@wellactually/sdk/v4/test";
test("fires", () => expect(detect(prompt("a"))).toHaveLength(1));
test("quiet", () => expect(detect(prompt(""))).toEqual([]));`;

/**
 * What the modules see in esbuild's bundle, as JSON. Null when esbuild refuses them.
 * @param {string} folder
 */
async function seenInEsbuild(folder) {
  const entryPoints = [path.join(folder, "main.js")];
  const built = await esbuild
    .build({ entryPoints, bundle: true, write: false, external: ["node:*"], logLevel: "silent" })
    .catch(() => null);
  if (built === null) return null;
  return String(vm.runInNewContext(`${built.outputFiles[0].text};JSON.stringify(seen)`));
}

await check(`graphs: wa agrees with esbuild on ${GRAPHS} module graphs`, async () => {
  const root = temporaryFolder();
  /** @type {Map<string, string | null>} */
  const expected = new Map();
  for (let seed = 1; seed <= GRAPHS; seed++) {
    const folder = writePrinciple(path.join(root, `seed-${seed}`), generate(seed));
    const seen = await seenInEsbuild(folder);
    expected.set(`seed-${seed}`, seen);
    // A graph that esbuild refuses must not fail only for its values.
    const code = detector(seen ?? "").replace("if (", seen === null ? "if (false && " : "if (");
    writePrinciple(folder, { "detector.ts": code, "detector.test.ts": TESTS });
  }

  const report = JSON.parse(run(root, [WA, "test", "--strict", "--json"], { exit: [0, 1] }));
  assert.equal(report.principles.length, GRAPHS);
  const wrong = [];
  let agreed = 0;
  for (const { id, ok, diagnostics } of report.principles) {
    const seen = expected.get(id);
    /** @type {(code: string) => { message: string } | undefined} */
    const said = (code) => diagnostics.find((/** @type {any} */ found) => found.code === code);
    // A graph that wa calls unportable fails whatever its values are.
    const stopped = said("bundler-refuses") ? undefined : said("stopped");
    if (seen === null && ok) wrong.push(`${id}: esbuild refuses it, and wa does not`);
    if (seen !== null && stopped) wrong.push(`${id}: wanted ${seen}, but ${stopped.message}`);
    if (ok === (seen !== null)) agreed++;
  }
  assert.equal(wrong.length, 0, `${wrong.length} differ:\n${wrong.slice(0, 5).join("\n")}`);
  // wa may be stricter, but refusing most graphs would prove nothing.
  assert(agreed > GRAPHS * 0.95, `only ${agreed} verdicts are the same`);
  const refused = [...expected.values()].filter((seen) => seen === null).length;
  assert(refused > GRAPHS * 0.1 && refused < GRAPHS * 0.6, `esbuild refused ${refused}`);
});
