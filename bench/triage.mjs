// Every finding of a large probe, the replay of answers, and the test for a large edit.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { run, temporaryFolder, writeFiles, writePrinciple } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { peakMemory } from "./memory.mjs";
import { generatedSource, timed } from "./support.mjs";

const DETECTOR = `import { onWrite } from "@wellactually/sdk/v4";
onWrite({
  globs: ["**/*.ts"],
  *detect(event) {
    for (const { line, text } of event.written) if (text.includes("debugger")) yield { line };
  },
});
`;
const TESTS = `import { detect, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";
test("fires", () => expect(detect(write("a.ts", "debugger;"))).toHaveLength(1));
test("stays quiet", () => expect(detect(write("a.ts", "ok();"))).toEqual([]));
`;

const newPrinciple = () =>
  writePrinciple(path.join(temporaryFolder(), "no-debugger"), {
    "detector.ts": DETECTOR,
    "detector.test.ts": TESTS,
  });

/** 100,000 files with 100,000 findings, on few enough files that the rule is not too broad. */
function wideTree() {
  const tree = temporaryFolder();
  for (let part = 0; part < 100; part++) {
    const folder = writeFiles(path.join(tree, `part-${part}`), {
      "file-0.ts": `debugger;\n${generatedSource(300, part)}debugger;\n`,
      "file-1.ts": generatedSource(300, part),
    });
    for (let number = 2; number < 1000; number++) {
      const original = path.join(folder, `file-${number % 2}.ts`);
      fs.linkSync(original, path.join(folder, `file-${number}.ts`));
    }
  }
  return tree;
}

/** @param {string} binary */
async function everyFinding(binary) {
  const principle = newPrinciple();
  const probe = [binary, "probe", wideTree(), "--all"];
  assert.equal(run(principle, probe).match(/: no-debugger: debugger;$/gm)?.length, 100_000);
  const files = ["--json", "--sarif", "../all.sarif", "--html", "../all.html"];
  for (const [name, flags] of Object.entries({ "as text": [], "with JSON, SARIF, page": files })) {
    const peak = await peakMemory(principle, [...probe, ...flags]);
    printFigures(`triage: peak memory of 100,000 findings, ${name}`, " MB", [peak]);
  }
}

/** @param {string} binary */
async function replay(binary) {
  const [plain, answered] = [newPrinciple(), newPrinciple()];
  const tree = temporaryFolder();
  const answers = [];
  for (let number = 0; number < 200; number++) {
    writeFiles(tree, { [`file-${number}.ts`]: `debugger;\n${generatedSource(25_000, number)}` });
    answers.push("--right", `file-${number}.ts:1`);
  }
  run(answered, [binary, "triage", tree, ...answers]);
  assert.match(run(answered, [binary, "test"]), /200 answers/);
  const [without, withAnswers] = await mediansInTurns(
    [plain, answered],
    7,
    (folder) => timed(() => run(folder, [binary, "test"])).ms,
  );
  printFigures("triage: what 200 answers on 25 KB files add", " ms", [withAnswers - without]);
}

/** @param {string} binary */
async function asTest(binary) {
  const principle = newPrinciple();
  // With shorter lines, the detector itself would come near its time limit.
  const text = `debugger;\n${"go();\n".repeat(50_000)}`;
  const folder = writeFiles(temporaryFolder(), { "old.txt": "x\n", "a.ts": text });
  const command = [binary, "try", "a.ts", "--before", "old.txt", "-p", principle, "--as-test"];
  const times = await mediansInTurns([binary], 5, () => timed(() => run(folder, command)).ms);
  printFigures("triage: --as-test on a 300 KB edit of 50,000 lines", " ms", times);
}

/** @param {import("./support.mjs").Options} options */
export async function triage({ binaries: [binary] }) {
  await everyFinding(binary);
  await replay(binary);
  await asTest(binary);
}
