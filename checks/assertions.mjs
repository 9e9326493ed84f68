// `wa` decides an assertion as vitest does, or is stricter. Both run the same generated tests.
import assert from "node:assert/strict";
import path from "node:path";
import { assertions, PRELUDE } from "./assertions/generate.mjs";
import { check } from "./harness.mjs";
import { CHECKS, readText, run, temporaryFolder, vitest, WA, writePrinciple } from "./support.mjs";

const SEED = Number(process.env.SEED ?? 1);
const COUNT = 3000;

const codes = assertions(SEED, COUNT);
const tests = codes.map((code, index) => `test("${index}", () => { ${code}; });`);
const folder = writePrinciple(path.join(temporaryFolder(), "assertions"), {
  "detector.js": 'import { onPrompt } from "@wellactually/sdk/v4";\nonPrompt({ detect() {} });\n',
  "detector.test.js": ['import { expect, test } from "vitest";', PRELUDE, ...tests].join("\n"),
});

/** For each assertion, whether it passes. */
function passesInWa() {
  /** @type {import("./support.mjs").TestReport} */
  const report = JSON.parse(run(folder, [WA, "test", "--json"], { exit: 1 }));
  return report.principles[0].tests.map((test) => test.status === "passed");
}

/** For each assertion, whether it passes. */
function passesInVitest() {
  const file = path.join(temporaryFolder(), "report.json");
  const command = vitest(path.join(CHECKS, "oracle/vitest.config.mjs"), folder);
  run(folder, [...command, "--reporter=json", `--outputFile=${file}`], { exit: 1 });
  /** @type {{ status: string }[]} */
  const results = JSON.parse(readText(file)).testResults[0].assertionResults;
  return results.map((result) => result.status === "passed");
}

const inWa = passesInWa();
const inVitest = passesInVitest();
const passing = inVitest.filter(Boolean).length;

await check(`assertions: both ran ${COUNT} of seed ${SEED}; vitest passes ${passing}`, () => {
  assert.deepEqual([inWa.length, inVitest.length], [COUNT, COUNT]);
  assert(passing > COUNT / 4 && passing < (COUNT * 3) / 4, "too one-sided to show agreement");
});

await check("assertions: wa passes none that vitest fails", () => {
  const lenient = codes.filter((_, index) => inWa[index] && !inVitest[index]);
  assert.equal(lenient.length, 0, lenient.slice(0, 20).join("\n"));
});

// `wa` refuses a few that make no sense, such as `expect(1).not.toContain(2)`. This check keeps it
// from passing the one above by failing everything.
const stricter = codes.filter((_, index) => !inWa[index] && inVitest[index]);
await check(`assertions: wa fails only ${stricter.length} that vitest passes`, () => {
  assert(stricter.length < passing / 20, stricter.slice(0, 40).join("\n"));
});
