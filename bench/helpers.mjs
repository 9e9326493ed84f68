// What the helpers of `wa add` cost of a detector's 100 ms on large input.
import assert from "node:assert/strict";
import path from "node:path";
import { copyOf, ROOT, run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";

const TURNS = 21;
const SOURCE_LENGTH = 200_000;
const LINE_LENGTH = 64_000;

/** Real code, as the repository's files that git finds by these patterns. */
const SOURCES = {
  ".rs": ["*.rs"],
  ".ts": ["*.ts"],
  ".mjs": ["*.mjs"],
  ".sh": ["scripts/*", ".ci/*"],
};
const REPEATED_COMMANDS = [
  "a",
  "git add 'a b.ts' && ",
  "true && ",
  "a b;",
  "a;",
  "$(a)",
  "sh -c a;",
];

/** @type {(text: string, length: number) => string} */
const repeatedTo = (text, length) => text.repeat(Math.ceil(length / text.length)).slice(0, length);

/** @typedef {{ binary: string, principle: string }} Candidate */

/**
 * For each binary, the test suite's principle that uses a helper, with that binary's copy of it.
 * @param {string[]} binaries
 * @param {string} helper
 * @returns {Candidate[]}
 */
function contendersUsing(binaries, helper) {
  return binaries.map((binary) => {
    const principle = path.join(copyOf("cli/tests/fixtures/helpers"), `helper-${helper}`);
    run(principle, [binary, "add", helper]);
    return { binary, principle };
  });
}

/**
 * The detector's time in one `wa try`. A run that is stopped at the limit counts as endless.
 * @param {Candidate} candidate
 * @param {string} cwd
 * @param {string[]} args
 * @returns {number}
 */
function detectorMs({ binary, principle }, cwd, args) {
  const report = run(cwd, [binary, "try", "--json", "-p", principle, ...args], { exit: [0, 1] });
  const [result] = JSON.parse(report).events[0].results;
  if (result.verdict !== "unknown") return result.ms;
  assert.match(result.error, /time limit/);
  return Infinity;
}

/** @param {string[]} binaries */
async function codeOnly(binaries) {
  const candidates = contendersUsing(binaries, "code");
  for (const [ext, patterns] of Object.entries(SOURCES)) {
    const printEveryLine = ["git", "grep", "-h", "--no-line-number", "--no-color", ""];
    const sources = run(ROOT, [...printEveryLine, "--", ...patterns]);
    // The detector works on each `retry(` that it sees, and in a .txt file it would see more.
    const text = repeatedTo(sources.replaceAll("retry(", "again("), SOURCE_LENGTH);
    const project = writeFiles(temporaryFolder(), { [`a${ext}`]: text, "a.txt": text });
    const scanTimes = await mediansInTurns(candidates, TURNS, (candidate) => {
      // A .txt file is not scanned, so it costs everything but the scan. The two runs follow each
      // other, so that a change in the machine's speed hits both.
      const withScan = detectorMs(candidate, project, [`a${ext}`]);
      return withScan - detectorMs(candidate, project, ["a.txt"]);
    });
    printFigures(`helpers: codeOnly on 200 KB of ${ext}`, " ms", scanTimes);
  }
}

/** @param {string[]} binaries */
async function commands(binaries) {
  const candidates = contendersUsing(binaries, "shell");
  for (const piece of REPEATED_COMMANDS) {
    const event = { event: "command", text: repeatedTo(piece, LINE_LENGTH) };
    const project = writeFiles(temporaryFolder(), { "events.jsonl": JSON.stringify(event) });
    const times = await mediansInTurns(candidates, TURNS, (candidate) =>
      detectorMs(candidate, project, ["--events", "events.jsonl"]),
    );
    printFigures(`helpers: commands on 64 KB of "${piece}"`, " ms", times);
  }
}

/** @param {import("./support.mjs").Options} options */
export async function helpers({ binaries }) {
  await codeOnly(binaries);
  await commands(binaries);
}
