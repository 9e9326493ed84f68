// `wa test` against another `wa`, or against the baseline, which is vitest on checks/oracle. Every
// run is a new process.
import assert from "node:assert/strict";
import path from "node:path";
import { CHECKS, install, run, vitest } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { peakMemory } from "./memory.mjs";
import { timed, WITHOUT_EXTRA_CERTIFICATES, workloadOf } from "./support.mjs";

/**
 * How many tests a workload has, by its number of principles.
 * @type {Record<number, number>}
 */
const TEST_COUNTS = { 1: 10, 80: 780, 800: 7800 };

/** @typedef {{ cwd: string, command: string[], tests: number }} Contender */

/**
 * Two contenders on one workload: both binaries, or the only one and the baseline.
 * @param {string[]} binaries
 * @param {number} principles
 * @returns {Contender[]}
 */
function contenders(binaries, principles) {
  const cwd = workloadOf(principles);
  const commands = binaries.map((binary) => [binary, "test"]);
  if (binaries.length === 1) {
    install(CHECKS);
    commands.push(vitest(path.join(CHECKS, "oracle/vitest.config.mjs"), cwd));
  }
  return commands.map((command) => ({ cwd, command, tests: TEST_COUNTS[principles] }));
}

/** @param {Contender} contender */
function time({ cwd, command, tests }) {
  const { ms, result } = timed(() => run(cwd, command, { env: WITHOUT_EXTRA_CERTIFICATES }));
  assert.match(result, new RegExp(`Tests\\s+${tests} passed`));
  return ms;
}

/** @param {import("./support.mjs").Options} options */
export async function test({ binaries }) {
  // The baseline takes seconds a run. Two binaries are quick, and so close that they need more.
  const turns = binaries.length === 1 ? 5 : 21;
  const eighty = contenders(binaries, 80);
  printFigures("test: 80 principles, 780 tests", " ms", await mediansInTurns(eighty, turns, time));
  const one = contenders(binaries, 1);
  printFigures("test: one principle", " ms", await mediansInTurns(one, turns, time));
  const peaks = await mediansInTurns(eighty, 1, ({ cwd, command }) => peakMemory(cwd, command));
  printFigures("test: peak memory at 80", " MB", peaks);

  // The baseline is left out of these.
  const count = binaries.length;
  const bothSizes = [...contenders(binaries, 800).slice(0, count), ...eighty.slice(0, count)];
  const times = await mediansInTurns(bothSizes, 3, time);
  const at800 = times.slice(0, count);
  const at80 = times.slice(count);
  printFigures("test: 800 principles", " ms", at800);
  printFigures(
    "test: 800 principles against 80",
    "x",
    at800.map((ms, index) => ms / at80[index]),
  );
}
