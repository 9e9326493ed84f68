// What a large event costs of a detector's 100 ms before its own code runs.
import assert from "node:assert/strict";
import path from "node:path";
import { temporaryFolder, waJson, writeFiles, writePrinciple } from "../checks/support.mjs";
import { figure, generatedSource, medianOf, row } from "./support.mjs";

export function handover() {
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
  const ms = (...args) =>
    medianOf(21, () => {
      const [result] = waJson(project, "try", "-p", principle, ...args).events[0].results;
      assert.equal(result.verdict, "quiet");
      return result.ms;
    });
  row("handover: a written file of 170 KB", figure(ms("written.ts"), " ms"));
  row("handover: one edited line of 370 KB", figure(ms("edited.ts", "--before", "before.ts"), " ms"));
}
