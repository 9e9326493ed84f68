// `wa mutate` on the workload's four principles.
import assert from "node:assert/strict";
import { waJson } from "../checks/support.mjs";
import { figure, grow, median, row, timed } from "./support.mjs";

export function mutate() {
  const repository = grow(4);
  const runs = Array.from({ length: 3 }, () => timed(() => waJson(repository, "mutate")));
  /** @type {{ killed: number, survived: unknown[] }[]} */
  const principles = runs[0].result.principles;
  assert.equal(principles.filter((it) => it.killed > 0).length, 4);
  const changes = principles.reduce((sum, it) => sum + it.killed + it.survived.length, 0);
  row(`mutate: four principles, ${changes} changes`, figure(median(runs.map((it) => it.ms)), " ms"));
}
