// What a large event costs of a detector's 100 ms before its own code runs.
import assert from "node:assert/strict";
import path from "node:path";
import { run, temporaryFolder, writeFiles, writePrinciple } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { generatedSource } from "./support.mjs";

/** @param {import("./support.mjs").Options} options */
export async function handover({ binaries }) {
  const principle = writePrinciple(path.join(temporaryFolder(), "empty"), {
    "detector.ts": 'import { onWrite } from "@wellactually/sdk/v4";\nonWrite({ *detect() {} });\n',
  });
  const before = generatedSource(370_000);
  const project = writeFiles(temporaryFolder(), {
    "written.ts": generatedSource(170_000),
    "before.ts": before,
    "edited.ts": before.replace("load1000(", "open1000("),
  });
  /** @param {string[]} args */
  const detectorTimes = (...args) =>
    mediansInTurns(binaries, 21, (binary) => {
      const report = JSON.parse(run(project, [binary, "try", "--json", "-p", principle, ...args]));
      const [result] = report.events[0].results;
      assert.equal(result.verdict, "quiet");
      return result.ms;
    });
  printFigures("handover: a written file of 170 KB", " ms", await detectorTimes("written.ts"));
  const edited = await detectorTimes("edited.ts", "--before", "before.ts");
  printFigures("handover: one edited line of 370 KB", " ms", edited);
}
