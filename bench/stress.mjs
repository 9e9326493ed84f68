// `wa stress` on the workload's four principles.
import assert from "node:assert/strict";
import { run } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { countsInTitle, timed, workloadOf } from "./support.mjs";

/** @param {import("./support.mjs").Options} options */
export async function stress({ binaries }) {
  const repository = workloadOf(4);
  /** @type {Set<number>} */
  const problemCounts = new Set();
  const times = await mediansInTurns(binaries, 3, (binary) => {
    // The workload's detectors are not hardened, so problems are found.
    const { ms, result } = timed(() => run(repository, [binary, "stress", "--json"], { exit: 1 }));
    /** @type {{ errors: string[], problems: unknown[] }[]} */
    const principles = JSON.parse(result).principles;
    assert.equal(principles.length, 4);
    let found = 0;
    for (const { errors, problems } of principles) {
      assert.deepEqual(errors, []);
      found += problems.length;
    }
    problemCounts.add(found);
    return ms;
  });
  const title = `stress: four principles, ${countsInTitle(problemCounts)} problems found`;
  printFigures(title, " ms", times);
}
