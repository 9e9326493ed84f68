// `wa stress` on the workload's four principles.
import assert from "node:assert/strict";
import { run, WA } from "../checks/support.mjs";
import { figure, grow, median, row, timed } from "./support.mjs";

export function stress() {
  const repository = grow(4);
  // The workload's detectors are not hardened, so problems are found.
  const runs = Array.from({ length: 3 }, () => timed(() => run(repository, [WA, "stress", "--json"], { exit: 1 })));
  /** @type {{ errors: string[], problems: unknown[] }[]} */
  const principles = JSON.parse(runs[0].result).principles;
  assert.equal(principles.filter((it) => it.errors.length === 0).length, 4);
  const found = principles.flatMap((it) => it.problems).length;
  row(`stress: four principles, ${found} problems found`, figure(median(runs.map((it) => it.ms)), " ms"));
}
