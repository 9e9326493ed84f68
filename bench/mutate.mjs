// `wa mutate` on the workload's four principles.
import assert from "node:assert/strict";
import { run } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { countsInTitle, timed, workloadOf } from "./support.mjs";

/** @param {import("./support.mjs").Options} options */
export async function mutate({ binaries }) {
  const repository = workloadOf(4);
  /** @type {Set<number>} */
  const changeCounts = new Set();
  const times = await mediansInTurns(binaries, 3, (binary) => {
    const { ms, result } = timed(() => run(repository, [binary, "mutate", "--json"]));
    /** @type {{ killed: number, survived: unknown[] }[]} */
    const principles = JSON.parse(result).principles;
    assert.equal(principles.length, 4);
    let changes = 0;
    for (const { killed, survived } of principles) {
      assert(killed > 0);
      changes += killed + survived.length;
    }
    changeCounts.add(changes);
    return ms;
  });
  printFigures(`mutate: four principles, ${countsInTitle(changeCounts)} changes`, " ms", times);
}
