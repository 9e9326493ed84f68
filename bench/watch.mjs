// From a save to the result, for one principle among 80, and the watcher's memory over many rounds.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { ENVIRONMENT, readText, WA } from "../checks/support.mjs";
import { figure, grow, median, memoryOf, percentile, row } from "./support.mjs";

const ROUNDS = 1000;
const SAVED = "no-swallowed-errors-2";

export async function watch() {
  const cwd = grow(80);
  const detector = path.join(cwd, "principles", SAVED, "detector.ts");
  const source = readText(detector);
  const watcher = spawn(WA, ["test", "--watch", "--json"], {
    cwd,
    env: ENVIRONMENT,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stop = () => watcher.kill();
  process.on("exit", stop);
  const patience = setTimeout(stop, 30_000);
  const lines = createInterface({ input: watcher.stdout })[Symbol.asyncIterator]();

  /** The ids of the principles that ran. */
  async function nextRound() {
    patience.refresh();
    const { done, value } = await lines.next();
    assert(!done, "the watcher ended, or printed no round for 30 s");
    /** @type {import("../checks/support.mjs").TestReport} */
    const round = JSON.parse(value);
    assert(round.ok, `a round failed: ${value}`);
    return round.principles.map((it) => it.id);
  }

  try {
    assert.equal((await nextRound()).length, 80);
    const times = [];
    let memoryAfterTen = NaN;
    for (let round = 1; round <= ROUNDS; round++) {
      const start = performance.now();
      fs.writeFileSync(detector, `${source}export const round = ${round};\n`);
      const ran = await nextRound();
      times.push(performance.now() - start);
      assert.deepEqual(ran, [SAVED]);
      if (round === 10) memoryAfterTen = memoryOf(watcher.pid, "VmRSS");
    }
    row("watch: save to result, one principle among 80", figure(median(times), " ms"));
    row("watch: the same, 95th percentile", figure(percentile(times, 0.95), " ms"));
    row("watch: resident memory after 10 rounds", figure(memoryAfterTen, " MB"));
    row("watch: resident memory after 1,000 rounds", figure(memoryOf(watcher.pid, "VmRSS"), " MB"));
  } finally {
    clearTimeout(patience);
    stop();
  }
}
