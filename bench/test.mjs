// `wa test` against vitest, esbuild and QuickJS in WebAssembly. Every run is a new process.
import assert from "node:assert/strict";
import path from "node:path";
import { BASELINE, install, run, vitest, WA } from "../checks/support.mjs";
import { figure, grow, median, peakMemory, row, timed } from "./support.mjs";

const TESTS = new Map([
  [1, 10],
  [80, 780],
  [800, 7800],
]);

/** @typedef {{ cwd: string, command: string[], count: number }} Contender */

/** @type {(count: number) => [wa: Contender, baseline: Contender]} */
const contenders = (count) => {
  const cwd = grow(count);
  return [
    { cwd, count, command: [WA, "test"] },
    { cwd, count, command: vitest(path.join(BASELINE, "vitest.config.js"), cwd) },
  ];
};

/** @param {Contender} contender */
function time({ cwd, command, count }) {
  const { ms, result } = timed(() => run(cwd, command));
  assert.match(result, new RegExp(`Tests\\s+${TESTS.get(count)} passed`));
  return ms;
}

/**
 * Taking turns spreads the machine's noise over both.
 * @param {Contender[]} both
 * @param {number} count
 */
function mediansInTurns(both, count = 5) {
  const turns = Array.from({ length: count }, () => both.map(time));
  return both.map((_, at) => median(turns.map((it) => it[at])));
}

/** @type {(measure: string, unit: string, figures: number[]) => void} */
const compare = (measure, unit, [ours, theirs]) =>
  row(measure, figure(ours, unit), figure(theirs, unit), figure(theirs / ours, "x"));

export async function test() {
  install(BASELINE);
  const eighty = contenders(80);
  compare("test: 80 principles, 780 tests", " ms", mediansInTurns(eighty));
  compare("test: one principle", " ms", mediansInTurns(contenders(1)));
  const peaks = [];
  for (const { cwd, command } of eighty) peaks.push(await peakMemory(cwd, command));
  compare("test: peak memory at 80", " MB", peaks);
  const [at800, at80] = mediansInTurns([contenders(800)[0], eighty[0]], 3);
  row("test: 800 principles", figure(at800, " ms"));
  row("test: 800 principles against 80", figure(at800 / at80, "x"));
}
