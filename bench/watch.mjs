// From a save to the result, for one principle among 80, and the watcher's memory over many rounds.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { ENVIRONMENT, readText } from "../checks/support.mjs";
import { median, percentile, printFigures, samplesInTurns } from "./compare.mjs";
import { memoryOf } from "./memory.mjs";
import { workloadOf } from "./support.mjs";

const ROUNDS = 1000;
const SAVED = "no-swallowed-errors-2";
const PATIENCE_MS = 30_000;

/** `wa test --watch` on a workload of its own. */
class Watcher {
  saves = 0;
  memoryAfterTenRounds = NaN;

  /** @param {string} binary */
  constructor(binary) {
    const cwd = workloadOf(80);
    this.detector = path.join(cwd, "principles", SAVED, "detector.ts");
    this.source = readText(this.detector);
    this.child = spawn(binary, ["test", "--watch", "--json"], {
      cwd,
      env: ENVIRONMENT,
      stdio: ["ignore", "pipe", "inherit"],
    });
    process.on("exit", () => this.stop());
    this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
  }

  /** The ids of the principles that ran. */
  async nextRound() {
    const patience = setTimeout(() => this.stop(), PATIENCE_MS);
    const { done, value } = await this.lines.next();
    clearTimeout(patience);
    assert(!done, `the watcher ended, or printed no round for ${PATIENCE_MS} ms`);
    /** @type {import("../checks/support.mjs").TestReport} */
    const round = JSON.parse(value);
    assert(round.ok, `a round failed: ${value}`);
    return round.principles.map((principle) => principle.id);
  }

  /** Changes one detector, and returns the milliseconds until its result. */
  async timeSave() {
    this.saves++;
    const start = performance.now();
    fs.writeFileSync(this.detector, `${this.source}export const round = ${this.saves};\n`);
    const ran = await this.nextRound();
    const ms = performance.now() - start;
    assert.deepEqual(ran, [SAVED]);
    if (this.saves === 10) this.memoryAfterTenRounds = this.memory();
    return ms;
  }

  memory() {
    return memoryOf(this.child.pid, "VmRSS");
  }

  stop() {
    this.child.kill();
  }
}

/** @param {import("./support.mjs").Options} options */
export async function watch({ binaries }) {
  const watchers = binaries.map((binary) => new Watcher(binary));
  try {
    for (const watcher of watchers) assert.equal((await watcher.nextRound()).length, 80);
    const samples = await samplesInTurns(watchers, ROUNDS, (watcher) => watcher.timeSave());
    const slowTimes = samples.map((times) => percentile(times, 0.95));
    const earlyMemory = watchers.map((watcher) => watcher.memoryAfterTenRounds);
    const lateMemory = watchers.map((watcher) => watcher.memory());
    printFigures("watch: save to result, one principle among 80", " ms", samples.map(median));
    printFigures("watch: the same, 95th percentile", " ms", slowTimes);
    printFigures("watch: resident memory after 10 rounds", " MB", earlyMemory);
    printFigures("watch: resident memory after 1,000 rounds", " MB", lateMemory);
  } finally {
    for (const watcher of watchers) watcher.stop();
  }
}
