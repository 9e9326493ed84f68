// `wa stress` on each of the workload's four principles. Each runs alone, since principles in one
// run share the cores.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { run } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { countsInTitle, timed, workloadOf } from "./support.mjs";

/** @param {import("./support.mjs").Options} options */
export async function stress({ binaries }) {
  const repository = workloadOf(4);
  for (const id of fs.readdirSync(path.join(repository, "principles")).sort()) {
    /** @type {Set<number>} */
    const problemCounts = new Set();
    const times = await mediansInTurns(binaries, 3, (binary) => {
      // The workload's detectors are not hardened, so most have a problem.
      const command = [binary, "stress", id, "--json"];
      const { ms, result } = timed(() => run(repository, command, { exit: [0, 1] }));
      /** @type {{ errors: string[], problems: unknown[] }[]} */
      const principles = JSON.parse(result).principles;
      assert.equal(principles.length, 1);
      assert.deepEqual(principles[0].errors, []);
      problemCounts.add(principles[0].problems.length);
      return ms;
    });
    printFigures(`stress: ${id}, problems: ${countsInTitle(problemCounts)}`, " ms", times);
  }
}
