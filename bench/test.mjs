// `wa test` against another `wa`, or against the baseline, which is vitest on checks/oracle. Every
// run is a new process.
import assert from "node:assert/strict";
import path from "node:path";
import { CHECKS, install, run, vitest } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { peakMemory } from "./memory.mjs";
import { patternWorkloadOf, timed, withEmptyCache } from "./support.mjs";
import { WITHOUT_EXTRA_CERTIFICATES, workloadOf } from "./support.mjs";

/**
 * How many tests a workload has, by its number of principles.
 * @type {Record<number, number>}
 */
const TEST_COUNTS = { 1: 10, 80: 780, 800: 7800 };
const CACHES = ["empty", "full"];

/** @typedef {{ cwd: string, command: string[], tests: number, cache?: string }} Candidate */

/** @param {Candidate} candidate */
function time({ cwd, command, tests, cache }) {
  const env = { ...WITHOUT_EXTRA_CERTIFICATES, ...(cache === "empty" ? withEmptyCache() : {}) };
  const { ms, result } = timed(() => run(cwd, command, { env }));
  assert.match(result, new RegExp(`Tests\\s+${tests} passed`));
  return ms;
}

/**
 * Each binary with an empty cache, and then each with a full one.
 * @type {(binaries: string[], cwd: string) => Candidate[]}
 */
function withBothCaches(binaries, cwd) {
  // This run fills the cache.
  const [printed] = binaries.map((binary) => run(cwd, [binary, "test"]));
  const tests = Number(/Tests\s+(\d+) passed/.exec(printed)?.[1]);
  return CACHES.flatMap((cache) =>
    binaries.map((binary) => ({ cwd, command: [binary, "test"], tests, cache })),
  );
}

/** @type {(cwd: string, tests: number) => Candidate} */
function baseline(cwd, tests) {
  install(CHECKS);
  return { cwd, command: vitest(path.join(CHECKS, "oracle/vitest.config.mjs"), cwd), tests };
}

/**
 * Prints the times of a workload beside the other binary's, or else beside the baseline's.
 * @type {(binaries: string[], principles: number, title: string) => Promise<Candidate[]>}
 */
async function againstRival(binaries, principles, title) {
  const cwd = workloadOf(principles);
  const all = withBothCaches(binaries, cwd);
  assert.equal(all[0].tests, TEST_COUNTS[principles]);
  const isAlone = binaries.length === 1;
  if (isAlone) all.push(baseline(cwd, TEST_COUNTS[principles]));
  // The baseline takes seconds a run. Two binaries are quick, and so close that they need more.
  const times = await mediansInTurns(all, isAlone ? 5 : 11, time);
  for (const [index, cache] of CACHES.entries()) {
    const pair = isAlone ? [times[index], times[2]] : times.slice(2 * index, 2 * index + 2);
    printFigures(`test: ${title}, ${cache} cache`, " ms", pair);
  }
  return all;
}

/**
 * Prints the times of the principles in `cwd`, and how many times the workload's they are.
 * @type {(binaries: string[], workload: Candidate[], title: string, cwd: string) => Promise<void>}
 */
async function againstWorkload(binaries, workload, title, cwd) {
  const all = withBothCaches(binaries, cwd);
  const times = await mediansInTurns([...all, ...workload.slice(0, all.length)], 3, time);
  for (const [index, cache] of CACHES.entries()) {
    const positions = binaries.map((_, binary) => index * binaries.length + binary);
    const own = positions.map((position) => times[position]);
    printFigures(`test: ${title}, ${all[0].tests} tests, ${cache} cache`, " ms", own);
    const ratios = positions.map((position) => times[position] / times[all.length + position]);
    printFigures("  against the 80 of the workload", "x", ratios);
  }
}

/** @param {import("./support.mjs").Options} options */
export async function test({ binaries }) {
  const eighty = await againstRival(binaries, 80, "80 principles, 780 tests");
  await againstRival(binaries, 1, "one principle");
  const peaks = await mediansInTurns(eighty.slice(-2), 1, ({ cwd, command }) =>
    peakMemory(cwd, command),
  );
  printFigures("test: peak memory at 80, full cache", " MB", peaks);

  await againstWorkload(binaries, eighty, "800 principles", workloadOf(800));
  for (const helper of /** @type {const} */ (["shared", "copied"])) {
    const title = `80 patterns, helper ${helper}`;
    await againstWorkload(binaries, eighty, title, patternWorkloadOf(80, helper));
  }
}
